"""What in a project waits for someone to look at it."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from dashboards.analysis.fixes import IMPROVED, NOT_SHOWN, WORSE
from dashboards.models import Topic
from dashboards.queries.filters import Series
from dashboards.queries.frames import run_frame
from dashboards.services.shifts import notable, shifts_by_measure
from dashboards.topics.lists.ranking import NEEDS_WORK, UNACCEPTED_LINT, topics_of
from evaluations.models import Project

_FRESH = timedelta(days=14)
_MOST = 5


def needed(project: Project, every: list[Series]) -> dict[str, Any]:
    shifts = [s for series in every for s in notable(shifts_by_measure(series, run_frame(series)))]
    advice = topics_of(project, Topic.Kind.RECOMMENDATION)
    judged = project.topics.filter(merged_into=None, verdict__in=(IMPROVED, WORSE, NOT_SHOWN))
    fresh = judged.filter(verdict_at__gte=timezone.now() - _FRESH)
    return {
        "new_shifts": sorted((shift for shift in shifts if not shift.review), key=lambda s: s.at, reverse=True)[:_MOST],
        "regressed": topics_of(project, Topic.Kind.BUG).filter(regressed=True, is_past=False).order_by("pk")[:_MOST],
        "verdicts": fresh.order_by("-verdict_at", "pk")[:_MOST],
        "unowned": advice.filter(NEEDS_WORK, ~UNACCEPTED_LINT, owner=None).count(),
    }
