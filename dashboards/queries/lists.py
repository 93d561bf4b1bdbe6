"""What the lists of runs, artifacts, uploads and people hold, and in what order. Pages and the API share it."""

from collections import defaultdict
from datetime import date
from typing import Any

from django.db.models import (
    BooleanField,
    Count,
    Exists,
    ExpressionWrapper,
    F,
    Max,
    Min,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Window,
)
from django.db.models.functions import Coalesce, Lower, RowNumber
from django.utils import timezone

from dashboards import times
from dashboards.queries.filters import Series
from dashboards.queries.finding.matching import QUESTION, in_any, words_in
from evaluations.core.report import REPORTED
from evaluations.evaluators import EXAMINED_KINDS
from evaluations.models import Artifact, Label, Original, Project, ReceiptLine, RubricVersion, Run, TimeSource, Upload
from evaluations.rubrics import BUILT_IN
from evaluations.text.phrasing import first_few

_MOST_CHANGES = 2000
STORED = (ReceiptLine.Outcome.CREATED, ReceiptLine.Outcome.UPDATED, ReceiptLine.Outcome.UNCHANGED)
SORTS: dict[str, F | Lower] = {
    "name": Lower("name"),
    "time": F("occurred_at"),
    "overall": F("overall"),
    "rubric": F("rubric"),
}


def sorted_runs(runs: QuerySet[Run], sort: str) -> QuerySet[Run]:
    column = SORTS[sort.removeprefix("-")]
    if sort.startswith("-"):
        return runs.order_by(column.desc(nulls_last=True), "-pk")
    return runs.order_by(column.asc(nulls_last=True), "pk")


def originals_of(run: Run) -> QuerySet[Original]:
    owners = Q(revision=run.revision_id)
    if run.artifact and run.snapshot_id and run.artifact.kind in ("session", "output"):
        owners |= Q(snapshot=run.snapshot_id)
    elif run.snapshot_id and run.rules.grades == "story":
        owners |= Q(snapshot=run.snapshot_id, path="contract.md")
    return Original.objects.filter(owners).select_related("project").order_by("-role", "path", "pk")


def searched(project: Project, kind: str, words: str) -> QuerySet[Artifact]:
    artifacts = project.artifacts.filter(kind=kind).select_related("snapshot").defer("snapshot__manifest")
    for word in words_in(words):
        artifacts = artifacts.filter(in_any(word, "name", "key" if kind == "skill" else QUESTION))
    return artifacts


def sessions(project: Project, words: str, *, unreported: bool) -> QuerySet[Artifact]:
    """Latest first, each with its `time`, which an editor may have corrected."""
    edited = Run.objects.filter(artifact=OuterRef("pk"), time_source=TimeSource.EDITED).values("occurred_at")[:1]
    timed = searched(project, "session", words).annotate(time=Coalesce(Subquery(edited), "snapshot__occurred_at"))
    ordered = timed.order_by("-time", "-pk")
    return ordered.exclude(runs__judge=REPORTED) if unreported else ordered


def skills(project: Project, words: str, runs: QuerySet[Run]) -> QuerySet[Artifact]:
    """Return the skills, best first, each with the id of the run that counts as `latest`."""
    # A run on the current version counts before any other, whatever their dates.
    is_current = ExpressionWrapper(Q(snapshot=F("artifact__snapshot")), BooleanField())
    # Filtering `runs` itself would have SQLite walk the whole series for each skill.
    is_chosen = Exists(runs.filter(pk=OuterRef("pk")))
    skill_runs = Run.objects.filter(is_chosen, artifact=OuterRef("pk"), artifact__is_gone=False)
    latest = skill_runs.order_by(is_current.desc(nulls_last=True), "-occurred_at", "-pk")
    ranked = searched(project, "skill", words).annotate(
        latest=Subquery(latest.values("pk")[:1]),
        overall=Subquery(latest.values("overall")[:1]),
        partial=Subquery(latest.values("partial")[:1]),
    )
    return ranked.order_by(F("partial").asc(nulls_last=True), F("overall").desc(nulls_last=True), "key")


def current_skill_runs(project: Project) -> QuerySet[Run]:
    """Return the runs on each skill's current version. Of a skill whose files were never sent, each judge's last."""
    rubrics = [key for key, rubric in project.rubrics.items() if rubric.grades == "skill"]
    runs = project.runs.filter(rubric__in=rubrics, excluded=False)
    current = project.artifacts.filter(kind="skill", is_gone=False).values("snapshot")
    last = runs.filter(artifact=None).values("judge", "subject").annotate(last=Max("pk")).values("last")
    return runs.filter(Q(snapshot__in=current) | Q(pk__in=last))


def standing_runs(series: Series, runs: QuerySet[Run]) -> QuerySet[Run]:
    """Return the runs that a mean may pool. Of several skills that is each one's current run, however old."""
    if series.rubric.grades != "skill" or runs.values("subject").distinct()[:2].count() < 2:
        return runs
    of_stored = skills(series.project, "", runs).order_by().filter(**{"latest__isnull": False}).values(*["latest"])
    latest = Window(RowNumber(), partition_by="subject", order_by=("-occurred_at", "-pk"))
    of_others = runs.filter(artifact=None).annotate(place=latest).filter(place=1).values("pk")
    return runs.filter(Q(pk__in=of_stored) | Q(pk__in=of_others))


def with_latest(artifacts: QuerySet[Artifact]) -> QuerySet[Artifact]:
    latest = Run.objects.filter(artifact=OuterRef("pk")).order_by("-occurred_at", "-pk").values("pk")[:1]
    return artifacts.annotate(latest=Subquery(latest))


def examined(project: Project) -> QuerySet[Artifact]:
    return with_latest(project.artifacts.filter(kind__in=EXAMINED_KINDS)).order_by("-snapshot_id", "-pk")


def cases(project: Project) -> QuerySet[Run, Any]:
    """Return each case's `title`, its number of `runs` and its `last_run` time, latest first."""
    by_case = project.runs.exclude(case_key="").values("case_key")
    described = by_case.annotate(title=Min("case"), runs=Count("pk"), last_run=Max("occurred_at"))
    return described.order_by("-last_run", "case_key")


def ungraded_sessions(project: Project) -> int:
    """Count the sessions that could have a score and have none. A transcript alone never has one."""
    return (
        project.artifacts.filter(kind="session", runs=None).exclude(snapshot__details__transcript__isnull=False).count()
    )


def _rubric_changes(project: Project, rubric: str) -> list[tuple[date, str]]:
    """Return the day of the first run of each of a rubric's versions, but for the earliest."""
    labels = Label.objects.filter(key=RubricVersion.LABEL, run__project=project, run__rubric=rubric)
    starts = labels.values_list("value").annotate(first=Min("run__occurred_at")).order_by("first")
    return [(times.day_of(first), f"Rubric version {number}") for number, first in starts[1:]]


def pins(project: Project, rubric: str = "") -> list[tuple[date, str]]:
    """Return what is pinned on the charts: people's notes, and the days when agents, commands or the rubric changed."""
    by_day: dict[date, list[str]] = defaultdict(list)
    for change in project.file_changes.order_by("-occurred_at", "-pk")[:_MOST_CHANGES]:
        name = change.path.rpartition("/")[2]
        by_day[timezone.localdate(change.occurred_at)].append(f"{name} {change.action} in {change.commit[:7]}")
    changes = [(day, first_few(texts, 3, 80)) for day, texts in by_day.items()]
    changes += _rubric_changes(project, rubric) if rubric and rubric not in BUILT_IN else []
    return [*project.notes.values_list("day", "text"), *changes]


def uploads(project: Project) -> QuerySet[Upload]:
    return project.uploads.select_related("job", "user").order_by("-pk")
