"""Reads the stored originals again, with today's readers and rubrics."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import DatabaseError, transaction
from django.db.models import F
from django.forms.models import model_to_dict

from evaluations import evaluators, signals
from evaluations.core.errors import Problem, Refusal
from evaluations.core.files import Folder
from evaluations.core.report import Report
from evaluations.ingest.discovery.artifacts import session_item, skill_item
from evaluations.ingest.discovery.judged import judged_run, labels_of
from evaluations.ingest.discovery.reports import read_file
from evaluations.ingest.items import FoundRun, Moment, is_ahead, problem_from
from evaluations.ingest.pipeline import settle
from evaluations.ingest.storage import originals
from evaluations.ingest.storage.derive import refresh
from evaluations.judges import rules
from evaluations.models import Original, Project, Revision, Run, Snapshot, TimeSource
from evaluations.readers.sessions import read_session
from evaluations.rubrics import RubricSet, rubric_of


@dataclass
class Reread:
    updated: int = 0
    unchanged: int = 0
    problems: list[Problem] = field(default_factory=list)


def reread(project: Project, tick: Callable[[], None] = lambda: None) -> Reread:
    """Read a project's originals again. What cannot be read again is reported, and stays as it was."""
    result = Reread()
    snapshots = Snapshot.objects.filter(artifact__project=project).exclude(artifact__kind__in=evaluators.EXAMINED_KINDS)
    for pk in list(snapshots.values_list("pk", flat=True)):
        for snapshot in Snapshot.objects.filter(pk=pk).select_related("artifact"):
            with _reported(snapshot.name, result):
                _reread_snapshot(snapshot)
        tick()
    for pk in list(project.runs.values_list("pk", flat=True)):
        for revision in Revision.objects.filter(run_id=pk, run__revision=F("pk")):
            with _reported(revision.name, result):
                changed = _reread_run(project, revision)
                result.updated += changed
                result.unchanged += not changed
        tick()
    settle(project)
    return result


@contextmanager
def _reported(name: str, result: Reread) -> Iterator[None]:
    try:
        yield
    except (OSError, DatabaseError):
        raise
    except Exception as error:
        problem = Problem(name, f"{problem_from(name, error).message} It stays as it was.")
        if problem not in result.problems:  # A version's missing file stops its rules run too.
            result.problems.append(problem)


def folder_of(snapshot: Snapshot) -> Folder:
    """Return the snapshot's files: content for those that were kept, names and sizes for the rest."""
    kept = {original.path: original for original in snapshot.originals.all()}
    if missing := [path for path, original in kept.items() if not originals.exists(original)]:
        raise Refusal(f"The stored copy of {missing[0]} is missing.")
    files = {path: originals.as_file(original) for path, original in kept.items()}
    return Folder.of(snapshot.details.get("folder", snapshot.name), snapshot.manifest, files)


def _reread_snapshot(snapshot: Snapshot) -> None:
    if "transcript" in snapshot.details:  # Only its figures were kept.
        return
    folder, artifact = folder_of(snapshot), snapshot.artifact
    is_session = artifact.kind == "session"
    item = session_item(folder, "", read_session(folder)) if is_session else skill_item(folder, "", artifact.key)
    if item.problems and not any(finding["code"] == "unreadable" for finding in snapshot.findings):
        raise Refusal(f"{item.problems[0].path}: {item.problems[0].message}")
    if artifact_found := item.artifact:
        fields = {name: getattr(artifact_found, name) for name in ("digest", "metrics", "findings")}
        Snapshot.objects.filter(pk=snapshot.pk).update(
            **fields | {"details": snapshot.details | artifact_found.details}
        )


def _judge_again(revision: Revision) -> FoundRun:
    """Rules are applied afresh. What a model, a person or a trial said stands, but for its arithmetic."""
    report, snapshot = revision.report, revision.snapshot
    if report.judge == rules.NAME and snapshot and snapshot.artifact.kind not in evaluators.EXAMINED_KINDS:
        path = report.details.get("path") or snapshot.artifact.key  # A namesake's key is not its path.
        report = rules.judge(evaluators.gather(snapshot.artifact.kind, folder_of(snapshot), path))
    return judged_run(report, "", Moment(revision.occurred_at, revision.time_source))


def _find(revision: Revision) -> FoundRun:
    original = revision.originals.get(role=Original.Role.REPORT)
    item = read_file(
        originals.as_file(original),
        Folder(),
        original.path,
        named=True,
        rubrics=RubricSet([rubric_of(revision.report)]),
    )
    same = [run for run in item.runs if run.digest == revision.digest]
    for run in item.runs:
        if run.position == revision.position and run.report.rubric == revision.content["rubric"]:
            same.append(run)
    if not same:
        raise Refusal(f"{original.path}: {item.problems[0].message if item.problems else 'It no longer holds it.'}")
    return same[0]


def _read_again(revision: Revision) -> tuple[Report, dict[str, object]]:
    parsed_run = _judge_again(revision) if revision.origin == Revision.Origin.JUDGED else _find(revision)
    report = parsed_run.report
    changes: dict[str, object] = {"digest": parsed_run.digest}
    if report.name and revision.snapshot_id is None:
        changes |= {"name": parsed_run.name, "subject": parsed_run.subject}
    if (
        report.date
        and not is_ahead(report.date)
        and revision.time_source not in (TimeSource.GIVEN, TimeSource.DATABASE)
    ):
        changes |= {"occurred_at": report.date, "time_source": TimeSource.REPORT}
    return report, changes


def _reread_run(project: Project, revision: Revision) -> bool:
    # A run from an export has no original, and a case has a masked one. Only their arithmetic is done again.
    is_final = revision.is_imported or revision.report.source
    report, changes = (revision.report, {}) if is_final else _read_again(revision)
    with transaction.atomic():
        project.lock()
        if not Revision.objects.filter(pk=revision.pk).update(content=report.to_json(), **changes):
            return False
        run = Run.objects.get(pk=revision.run_id)
        before = model_to_dict(run)
        refresh(run)
        for key, value in labels_of(report).items():
            run.labels.filter(key=key, value=labels_of(revision.report).get(key)).update(value=value)
        changed = before != model_to_dict(run) or report != revision.report
        if changed:
            signals.runs_stored.send(Run, project=project, runs=[run])
    return changed
