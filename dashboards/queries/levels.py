"""Where a series stands now: its recent mean, and each criterion's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from dashboards.analysis.measures.points import points_lost
from dashboards.queries.filters import Series
from dashboards.queries.frames import run_frame
from dashboards.queries.lists import standing_runs
from evaluations.models import Run
from evaluations.rubrics import Criterion

if TYPE_CHECKING:
    from dashboards.analysis.trends import Level


@dataclass(frozen=True)
class Current:
    overall: "Level | None"
    criteria: "list[tuple[Criterion, Level, float]]"  # Each with the points that it costs, most first.
    is_across_skills: bool  # Each skill then counts once, by its current run.


def current(series: Series, runs: QuerySet[Run]) -> Current:
    from dashboards.analysis import trends

    standing = standing_runs(series, runs)
    frame = run_frame(series, standing)
    window = trends.WINDOW if standing is runs else max(len(frame), 1)
    latest = standing.order_by("-occurred_at", "-pk").only("project", "scores", "weights")[:window]
    points = points_lost(latest, series.rubric)
    criteria = []
    for criterion in series.rubric.criteria:
        if level := trends.level(frame, criterion.key, window):
            criteria.append((criterion, level, points.get(criterion.key, 0)))
    criteria.sort(key=lambda row: (-row[2], row[0].merit(row[1].mean, series.rubric.scale)))
    return Current(trends.level(frame, "overall", window), criteria, standing is not runs)
