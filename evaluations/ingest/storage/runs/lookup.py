"""Loads the stored runs that a batch of reports may belong to, in a few queries however large the batch."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any

from django.db.models import F, Q

from evaluations.core.files import File
from evaluations.core.report import REPORTED
from evaluations.ingest.exports.keys import keys_of
from evaluations.ingest.storage.runs.decide import find_by_key
from evaluations.ingest.storage.runs.facts import (
    Clue,
    Incoming,
    RevisionFacts,
    StoredRevision,
    StoredRun,
    export_clues,
    undated_digest,
)
from evaluations.ingest.storage.unchanged import labels_for
from evaluations.models import Label, Original, Project, Revision, Run
from evaluations.models.common import chunks

_REVISION_COLUMNS = [field.name for field in fields(RevisionFacts) if field.name not in ("screenshots", "upload_case")]
_RUN_COLUMNS = ("id", "rubric", "judge", "occurred_at", "time_source", "artifact_id", "snapshot_id")


def describe(revision: Revision, file: File, originals: list[Original]) -> Incoming:
    """Return the facts about an unsaved revision, which came in `file` and would keep `originals`."""
    upload, snapshot, report = revision.upload, revision.snapshot, revision.report
    is_story = upload.project.rubric(report.rubric).grades == "story"
    return Incoming(
        **{column: getattr(revision, column) for column in _REVISION_COLUMNS},
        screenshots={original.path for original in originals if original.role == Original.Role.SCREENSHOT},
        upload_case=upload.case,
        report=report,
        file=file,
        artifact_id=snapshot.artifact_id if snapshot else None,
        is_session=snapshot is not None and snapshot.artifact.kind == "session",
        has_session_id=snapshot is not None and bool(snapshot.details.get("session_id")),
        is_trial=bool(report.source) or (is_story and report.judge == REPORTED),
        given_labels=labels_for(upload, revision, is_new=False),
    )


def look_up(project: Project, reports: Sequence[Incoming]) -> list[list[StoredRun]]:
    """Return, for each report, the stored runs that it may belong to, in the order of their ids."""
    clues_by_report = [report.search_clues() for report in reports]
    dated = [(report, clues) for report, clues in zip(reports, clues_by_report, strict=True) if report.may_mend_a_date]
    # Rejected dates are rare, and a second digest of every report is costly.
    if dated and Revision.objects.filter(undated_digest__isnull=False).exists():
        for report, clues in dated:
            clues.add(("undated_digest", undated_digest(report.report)))

    runs = find_runs(project, set().union(*clues_by_report))
    ids_by_clue = defaultdict(set)
    for run in runs.values():
        for clue in run.clues():
            ids_by_clue[clue].add(run.id)
    candidates = []
    for clues in clues_by_report:
        ids = {run_id for clue in clues for run_id in ids_by_clue.get(clue, ())}
        candidates.append([runs[run_id] for run_id in sorted(ids)])
    return candidates


def run_with_key(project: Project, key: str) -> Run | None:
    """Return the run that has this key in exports."""
    run = find_by_key(key, list(find_runs(project, export_clues(key)).values()))
    return Run.objects.get(pk=run.id) if run else None


def find_runs(project: Project, clues: Collection[Clue]) -> dict[int, StoredRun]:
    """Return the project's runs that these clues lead to, by id and in that order."""
    values: dict[str, list[Any]] = defaultdict(list)
    for kind, value in clues:
        values[kind].append(value)

    same_report = Q()
    for column in values.keys() & {"digest", "narrative_digest", "undated_digest", "export_key"}:
        same_report |= Q(**{f"{column}__in": values[column]})
    if "uploaded_digest" in values:
        same_report |= Q(digest__in=values["uploaded_digest"], export_key=None)
    if "file" in values:
        hashes, positions, _ = zip(*values["file"], strict=True)
        same_report |= Q(file_sha256__in=set(hashes), position__in=set(positions))
    rows = list(Revision.objects.filter(same_report).values_list("run", "run__project"))
    for link in values.keys() & {"artifact", "snapshot"}:
        ids, judges = zip(*values[link], strict=True)
        rows += Run.objects.filter(**{f"{link}__in": ids}, judge__in=judges).values_list("pk", "project")

    # The project is checked here: in SQL it would tempt the database to go through all of the project's runs.
    run_ids = sorted({run_id for run_id, project_id in rows if project_id == project.pk})
    runs: dict[int, StoredRun] = {}
    for chunk in chunks(run_ids):
        runs |= load_runs(chunk, with_keys="export_key" in values)
    return runs


def load_runs(ids: list[int], *, with_keys: bool = False) -> dict[int, StoredRun]:
    """Return the facts about these runs, by id and in that order."""
    runs = {}
    for row in Run.objects.filter(pk__in=ids).order_by("pk").values(*_RUN_COLUMNS):
        runs[row["id"]] = StoredRun(**row)
    for run_id, key, value in Label.objects.filter(run__in=ids).order_by().values_list("run", "key", "value"):
        runs[run_id].labels[key] = value
    for run_id, key in keys_of(ids).items() if with_keys else ():
        runs[run_id].key = key

    revisions = {}
    columns = ("id", "run_id", "content", "repeat", *_REVISION_COLUMNS)
    of_upload = {"upload_labels": F("upload__labels"), "upload_case": F("upload__case")}
    for row in Revision.objects.filter(run__in=ids).order_by("pk").values(*columns, **of_upload):
        revisions[row["id"]] = revision = StoredRevision(**row)
        runs[revision.run_id].revisions.append(revision)
    originals = Original.objects.filter(revision__run__in=ids).values_list("revision", "role", "path", "size")
    for revision_id, role, path, size in originals:
        if role == Original.Role.SCREENSHOT:
            revisions[revision_id].screenshots.add(path)
        elif role == Original.Role.REPORT:
            revisions[revision_id].file_size = size
    return runs
