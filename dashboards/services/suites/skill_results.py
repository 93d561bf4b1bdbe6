"""How a skill behaves: its results by iteration, and what it adds over no skill."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import QuerySet

from dashboards.queries.filters import Series, all_series
from dashboards.queries.rows import batches
from dashboards.versions.sides import Side, having
from evaluations.models import Artifact, Run

_MOST_ITERATIONS = 30
_NO_SKILL = "without_skill"


@dataclass(frozen=True)
class Gain:
    """The latest iteration, paired case by case with the latest one that ran those cases with no skill."""

    sentence: str
    verdict: str
    version: str
    baseline_version: str
    costs: list[tuple[str, float, float]]  # Each of COSTS for a mean case, without the skill and with it.


def results_of(skill: Artifact) -> dict[str, Any] | None:
    """Return a skill's results, for its page. A suite is the skill's if it has its name, its path or its folder's."""
    assert skill.snapshot is not None
    names = {skill.name, skill.key, skill.snapshot.details.get("folder")}
    series = next((each for each in all_series(skill.project) if each.suite and each.suite in names), None)
    if series is None:
        return None
    series = replace(series, with_baselines=True)
    firsts = batches.folded(series.runs).order_by("-occurred_at", "-pk").prefetch_related("labels")
    iterations = list(batches.batches_of(list(firsts[:_MOST_ITERATIONS]), series.runs).values())
    return {"series": series, "iterations": iterations, "gain": _gain(series, iterations)}


def _gain(series: Series, iterations: list[batches.Batch]) -> Gain | None:
    from dashboards.versions import wording
    from dashboards.versions.comparison import Comparison

    def arm(batch: batches.Batch, is_baseline: bool) -> QuerySet[Run]:
        runs = series.runs.filter(batch=batch.first.batch, is_baseline=is_baseline)
        return runs.filter(having("arm", [_NO_SKILL])) if is_baseline else runs

    new = next((batch for batch in iterations if batch.tested.runs), None)
    base = next((batch for batch in iterations if batch.baseline.runs and arm(batch, True).exists()), None)
    if not (new and base):
        return None
    without = Side("no skill", arm(base, True), {"arm": [_NO_SKILL]})
    comparison = Comparison(series, without, Side("the skill", arm(new, False), {"arm": ["with_skill"]}))
    costs = [(m.key, m.size.before, m.size.after) for m in comparison.metrics if m.key in batches.COSTS and m.size]
    return Gain(wording.sentence(comparison), comparison.overall.verdict, new.version, base.version, sorted(costs))
