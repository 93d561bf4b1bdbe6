"""What a gate's uploads held that no run stands for: unread files, ungraded artifacts, and what was left out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from dashboards.gate.scopes import Choice, Scope
from evaluations.core.errors import Problem
from evaluations.ingest.exports.imported import unpacked
from evaluations.models import ReceiptLine, Run

Outcome = ReceiptLine.Outcome
_NAMED = 20


@dataclass(frozen=True)
class LeftOut:
    reason: str
    count: int
    names: list[str]  # The first few.


def _lines(scope: Scope) -> QuerySet[ReceiptLine]:
    return ReceiptLine.objects.filter(upload__in=scope.parts).order_by("pk")


def unread(scope: Scope) -> list[Problem]:
    """Return the files that could not be read, but for those that a later part of the build sent again."""
    lines = _lines(scope)
    sent_again = lines.filter(path=OuterRef("path"), upload__gt=OuterRef("upload"))
    rows = lines.filter(is_unread=True)
    if len(scope.parts) > 1:
        rows = rows.exclude(Exists(sent_again))
    return [Problem(path or title, text) for path, title, text in rows.values_list("path", "upload__title", "message")]


def ungraded(scope: Scope, graded: set[int | None]) -> list[str]:
    """Return the paths of the artifacts whose ids are not among the `graded`."""
    lines = _lines(scope).exclude(artifact=None).exclude(outcome=Outcome.GONE)
    lines = lines.exclude(pk__in=_transcripts(scope).values("pk"))
    paths = {pk: path or name for pk, path, name in lines.values_list("artifact", "path", "artifact__name")}
    return [path for pk, path in paths.items() if pk not in graded]


def _transcripts(scope: Scope) -> QuerySet[ReceiptLine]:
    return _lines(scope).filter(kind="session", snapshot__details__transcript__isnull=False)


def sent_earlier_revisions(scope: Scope, runs: list[Run]) -> Iterator[Run]:
    """Yield, graded as the upload sent it, each of these runs that has since been revised."""
    lines = _lines(scope).filter(kind="run")
    current = lines.filter(Q(revision=None) | Q(revision=F("run__revision"))).exclude(run=None).values("run")
    by_id = {run.pk: run for run in runs}
    for line in lines.exclude(run__in=current).select_related("revision__snapshot"):
        if line.revision and line.run_id in by_id:
            measured = line.revision.snapshot.metrics if line.revision.snapshot else {}
            run = Run.objects.select_related("project").get(pk=by_id.pop(line.run_id).pk)
            grade = run.rules.grade(*unpacked(line.revision.report, measured))
            run.overall, run.band, run.reason, run.partial = grade.overall, grade.band, grade.reason, grade.partial
            run.audit = [vars(finding) for finding in grade.audit]
            yield run


def left_out(scope: Scope, choice: Choice, others: list[tuple[str, str]]) -> list[LeftOut]:
    # `others` are further pairs of a reason and a name.
    names = defaultdict(list)
    for reason, name in [*_runs_left_out(scope, choice), *others, *_files_left_out(scope)]:
        names[reason].append(name)
    for upload in scope.evaluations:
        reason = "Evaluations, gradings and transcripts are no builds. To gate one, choose its upload by id."
        names[reason].append(f"upload {upload.pk}: {upload.title}")
    return [LeftOut(reason, len(listed), listed[:_NAMED]) for reason, listed in names.items()]


def _runs_left_out(scope: Scope, choice: Choice) -> Iterator[tuple[str, str]]:
    rows = scope.held.exclude(pk__in=scope.runs.values("pk")).order_by("pk")
    for name, excluded, is_gone in rows.values_list("name", "excluded", "artifact__is_gone"):
        if excluded:
            yield "An editor has excluded the run.", name
        elif is_gone:
            yield "Its repo no longer holds the skill.", name
        elif choice.filters:
            yield "The run is of another rubric, judge, subject or case than was asked for.", name
        else:
            yield "The run is a grading from a page or the API. To gate it, ask for its judge.", name


def _files_left_out(scope: Scope) -> Iterator[tuple[str, str]]:
    lines = _lines(scope)
    for path in lines.filter(kind="run", run=None).values_list("path", flat=True):
        yield "The run has been deleted.", path
    for path in _transcripts(scope).values_list("path", flat=True):
        yield "A transcript has figures, and no score.", path
    for path in lines.filter(outcome=Outcome.GONE).values_list("path", flat=True):
        yield "Its repo no longer holds the skill.", path
    for path in lines.filter(outcome=Outcome.SKIPPED, is_unread=False).values_list("path", flat=True):
        yield "The file was passed over as no report of this build. The receipt says why.", path
