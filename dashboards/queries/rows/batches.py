"""The cases of one version of a suite, which lists show as one row until it is opened."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Avg, Count, FloatField, Min, Q, QuerySet, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from evaluations.models import Project, Run
from evaluations.rubrics import INCOMPLETE

COSTS = ("cost_usd", "duration_seconds", "total_tokens")


@dataclass(frozen=True)
class Tally:
    runs: int = 0
    mean: float | None = None
    failed: int = 0
    unscored: int = 0
    audited: int = 0
    costs: dict[str, float] | None = None  # The sum of each of COSTS that any of the runs has.

    @property
    def passed(self) -> int:
        return self.runs - self.failed - self.unscored

    @property
    def costs_each(self) -> dict[str, float]:
        return {name: total / self.runs for name, total in (self.costs or {}).items()}


@dataclass(frozen=True)
class Batch:
    first: Run
    tested: Tally
    baseline: Tally

    @property
    def runs(self) -> int:
        return self.tested.runs + self.baseline.runs

    @property
    def audited(self) -> int:
        return self.tested.audited + self.baseline.audited

    @property
    def version(self) -> str:
        labels = self.first.label_map
        return labels.get("version") or labels.get("commit", "")


def folded(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Return the runs with only the first of each batch."""
    firsts = runs.exclude(batch="").order_by().values("batch").annotate(first=Min("pk")).values("first")
    return runs.filter(Q(batch="") | Q(pk__in=firsts))


def with_batches(rows: Iterable[Run], among: QuerySet[Run]) -> list[tuple[Run, Batch | None]]:
    """Pair each of some `folded` runs with the batch that it stands for, if that has other runs."""
    rows = list(rows)
    by_key = batches_of(rows, among)
    return [(run, batch if (batch := by_key.get(run.batch)) and batch.runs > 1 else None) for run in rows]


def batches_of(firsts: Collection[Run], among: QuerySet[Run]) -> dict[str, Batch]:
    firsts = [run for run in firsts if run.batch]
    if not firsts:
        return {}
    failing = {band for run in firsts for band in run.rules.failing_bands}
    groups = among.exclude(batch="").filter(batch__in={run.batch for run in firsts}).order_by()
    rows = groups.values("batch", "is_baseline").annotate(
        runs=Count("pk"),
        mean=Avg("overall"),
        failed=Count("pk", filter=Q(band__in=failing)),
        unscored=Count("pk", filter=Q(band=INCOMPLETE)),
        audited=Count("pk", filter=~Q(audit_codes="")),
        **{name: Sum(Cast(KT(f"numbers__{name}"), FloatField())) for name in COSTS},
    )
    tallies = {}
    for row in rows:
        costs = {name: row[name] for name in COSTS if row[name] is not None}  # type: ignore[literal-required]
        counts = (row["runs"], row["mean"], row["failed"], row["unscored"], row["audited"])
        tallies[row["batch"], row["is_baseline"]] = Tally(*counts, costs)
    return {
        run.batch: Batch(run, tallies.get((run.batch, False), Tally()), tallies.get((run.batch, True), Tally()))
        for run in firsts
    }


def in_latest_versions(project: Project, rubric: str) -> Q:
    """Match the runs of each suite's latest version. As on the Versions page, that is the one that began last."""
    runs = project.runs.filter(rubric=rubric, excluded=False, is_baseline=False).order_by()
    latest: dict[str, tuple[datetime, int, str]] = {}
    for suite, batch, started, first in runs.values_list("subject", "batch").annotate(Min("occurred_at"), Min("pk")):
        latest[suite] = max(latest.get(suite, (started, first, batch)), (started, first, batch))
    return Q(rubric=rubric, batch__in=[batch for _, _, batch in latest.values()], excluded=False, is_baseline=False)
