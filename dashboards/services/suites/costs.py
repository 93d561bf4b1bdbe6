"""What recent work has cost."""

from collections.abc import Iterable
from statistics import fmean
from typing import Any

from django.db.models import QuerySet

from dashboards.queries.rows.batches import COSTS
from evaluations.models import Project, Run

RECENT = 10


def of_runs(runs: QuerySet[Run]) -> dict[str, float]:
    return _means(runs.order_by("-occurred_at", "-pk").values_list("numbers", flat=True)[:RECENT])


def of_transcripts(project: Project) -> dict[str, Any] | None:
    """Return how many sessions are a transcript alone, and the means of the latest."""
    sessions = project.artifacts.filter(kind="session", snapshot__details__transcript__isnull=False)
    latest = list(sessions.order_by("-snapshot__occurred_at").values_list("snapshot__metrics", flat=True)[:RECENT])
    return {"count": sessions.count(), "latest": len(latest), "means": _means(latest)} if latest else None


def _means(metrics: Iterable[dict[str, Any]]) -> dict[str, float]:
    rows = list(metrics)
    known = {name: [row[name] for row in rows if name in row] for name in COSTS}
    return {name: fmean(values) for name, values in known.items() if values}
