"""The runs of one thing under one rubric, which lists show as one row with its judges side by side."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import Avg, Case, Exists, F, Max, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from dashboards.queries.rows import batches
from evaluations.core.report import REPORTED
from evaluations.models import Run
from evaluations.rubrics import BUILT_IN

# A session is one thing however it grew. Each version of anything else is another text.
_OF_SESSIONS = [key for key, rubric in BUILT_IN.items() if rubric.grades == "session"]
_THING = Case(When(rubric__in=_OF_SESSIONS, then="artifact"), default="snapshot", output_field=Run._meta.pk)
_ALONE = Q(snapshot=None) | Q(artifact=None) | ~Q(batch="")


@dataclass(frozen=True)
class Row:
    lead: Run  # The reported run, or else the latest. It gives the row its name, its time and its link.
    runs: list[Run]  # The lead, and then the latest first.
    batch: batches.Batch | None = None

    @property
    def is_excluded(self) -> bool:
        return all(run.excluded for run in self.runs)

    @property
    def version_key(self) -> str:
        return "version" if "version" in self.lead.label_map else "commit"

    @property
    def version(self) -> str:
        return self.lead.label_map.get(self.version_key, "")

    @property
    def labels(self) -> list[tuple[str, str]]:
        """Return the labels that describe the thing, but for its version."""
        return [pair for pair in self.lead.label_map.items() if pair[0] not in (self.version_key, "rules_version")]


def leads(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Return one run of each thing."""
    things = runs.exclude(_ALONE).order_by().values("rubric", thing=_THING)
    chosen = things.annotate(lead=Coalesce(Max("pk", filter=Q(judge=REPORTED)), Max("pk"))).values("lead")
    return runs.filter(_ALONE | Q(pk__in=chosen))


def with_fellows(shown: Iterable[Run], among: QuerySet[Run]) -> list[Row]:
    """Return a row for each of some `leads`, with the other runs of its thing."""
    shown = list(shown)
    # Filtering `among` by artifact would have SQLite walk the whole project.
    candidates = Run.objects.filter(artifact__in={run.artifact_id for run in shown} - {None})
    candidates = candidates.filter(Q(rubric__in=_OF_SESSIONS) | Q(snapshot__in={run.snapshot_id for run in shown}))
    by_thing = defaultdict(list)
    for run in among.filter(pk__in=candidates.values("pk")).defer("weights").order_by("-pk"):
        by_thing[_thing(run)].append(run)
    return [Row(lead, [lead, *(run for run in by_thing[_thing(lead)] if run != lead)]) for lead in shown]


def with_batches(rows: list[Row], among: QuerySet[Run]) -> list[Row]:
    """Make the first case of each version of a suite stand for all of its cases `among` some runs."""
    paired = batches.with_batches([row.lead for row in rows], among)
    return [Row(row.lead, row.runs, batch) for row, (_, batch) in zip(rows, paired, strict=True)]


def _thing(run: Run) -> tuple[str, int | None]:
    if not (run.snapshot_id and run.artifact_id) or run.batch:
        return "", run.pk
    return run.rubric, run.artifact_id if run.rubric in _OF_SESSIONS else run.snapshot_id


def judges_of(rows: Collection[Row]) -> list[str]:
    judges = {run.judge for row in rows for run in row.runs}
    return sorted(judges, key=lambda judge: (judge != REPORTED, judge != "rules", judge))


def whole(runs: QuerySet[Run], among: QuerySet[Run]) -> QuerySet[Run]:
    """Return the runs, and those `among` others that share a row with one."""
    joined = runs.exclude(_ALONE)
    of_sessions = Q(rubric__in=_OF_SESSIONS, artifact__in=joined.filter(rubric__in=_OF_SESSIONS).values("artifact"))
    of_texts = Q(
        Exists(joined.filter(snapshot=OuterRef("snapshot"), rubric=OuterRef("rubric"))), snapshot__isnull=False
    )
    return among.filter(Q(pk__in=runs.values("pk")) | of_sessions | of_texts)


def by_score(shown: QuerySet[Run], judge: str, *, descending: bool, is_folded: bool) -> QuerySet[Run]:
    """Order `leads` by the overall that one judge gave, or with none named, their own. A batch goes by its mean."""
    fellows = Run.objects.filter(artifact=OuterRef("artifact"), rubric=OuterRef("rubric"), judge=judge)
    fellows = fellows.filter(Q(rubric__in=_OF_SESSIONS) | Q(snapshot=OuterRef("snapshot"))).order_by("-pk")
    cases = Run.objects.exclude(batch="").filter(
        project=OuterRef("project"), batch=OuterRef("batch"), is_baseline=False
    )
    mean = Subquery(cases.order_by().values("batch").annotate(mean=Avg("overall")).values("mean"))
    own = Case(When(~Q(batch=""), then=mean), default=F("overall")) if is_folded else F("overall")
    score = own
    if judge:
        score = Case(When(judge=judge, then=own), When(~_ALONE, then=Subquery(fellows.values("overall")[:1])))
    if descending:
        return shown.order_by(score.desc(nulls_last=True), "-pk")
    return shown.order_by(score.asc(nulls_last=True), "pk")


def to_compare(rows: list[Row]) -> list[Run]:
    """Return the runs to set side by side: one thing's judges, or several things as one judge scored them."""
    if len(rows) == 1:
        return rows[0].runs
    for judge in judges_of(rows):
        runs = [next((run for run in row.runs if run.judge == judge), None) for row in rows]
        if None not in runs:
            return [run for run in runs if run]
    return [row.lead for row in rows]
