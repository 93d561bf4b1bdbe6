"""The plan's part on scores: a matrix of runs, and the criteria that cost most."""

from collections.abc import Iterator

from dashboards.analysis.measures.points import points_lost
from dashboards.queries.filters import Series
from dashboards.services.plan.quoting import text
from evaluations.models import Run
from evaluations.rubrics.base import extra_criteria
from evaluations.text.printing import timestamp
from evaluations.writers.parts import table


def matrix(series: Series, runs: list[Run]) -> str:
    keys = sorted({key for run in runs for key in run.scores})
    criteria = [c for c in series.rubric.criteria + extra_criteria(keys, series.rubric.criteria) if c.key in keys]
    rows = []
    for run in runs:
        scores = ("–" if (value := run.scores.get(c.key)) is None else f"{value:g}" for c in criteria)
        overall = "–" if run.overall is None else f"{run.overall} ({run.scored})" if run.partial else run.overall
        rows.append((text(run.name), timestamp(run.occurred_at)[:10], overall, run.band, *scores))
    headings = (c.title for c in criteria)
    return table(("Run", "Date (UTC)", "Overall", "Band", *headings), rows)


def weakest(series: Series, runs: list[Run]) -> Iterator[str]:
    criteria, scale = {criterion.key: criterion for criterion in series.rubric.criteria}, series.rubric.scale
    for key, points in list(points_lost(runs, series.rubric).items())[:3]:
        if points > 0:
            criterion, scored = criteria[key], [run for run in runs if run.scores.get(key) is not None]
            mean = sum(run.scores[key] for run in scored) / len(scored)
            worst = min(reversed(scored), key=lambda run: criterion.merit(run.scores[criterion.key], scale))
            evidence = worst.report.scores[key].evidence
            quoted = f": “{text(evidence)}”" if evidence else "."
            cost = f"mean {mean:.1f}, which costs {points:.2f} points"
            yield f"- **{criterion.title}**, {cost}. Worst in {text(worst.name)}{quoted}"
