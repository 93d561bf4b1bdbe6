from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from dashboards.analysis.fixes import IMPROVED, NOT_SHOWN, WORSE
from dashboards.filters import Series, all_series, pick_series
from dashboards.frames import run_frame
from dashboards.models import Topic
from dashboards.shifts import notable_shifts, reviewed_shifts, reviews_of
from dashboards.views.common import page, project_view
from dashboards.work.ranking import NEEDS_WORK, topics_of
from evaluations.models import Project

_FRESH = timedelta(days=14)
_MOST = 5


@project_view
def overview(request: HttpRequest, project: Project) -> HttpResponseBase:
    every = all_series(project)
    series = pick_series(every, request.GET.get("rubric"), request.GET.get("judge")) or next(iter(every), None)
    context = {
        "all_series": every,
        "series": series,
        **_attention(project, every),
        "ungraded_sessions": project.artifacts.filter(kind="session", runs=None).count(),
        "skills": project.artifacts.filter(kind="skill").count(),
    }
    return page(request, project, "overview.html", context | (_summary(series) if series else {}))


def _attention(project: Project, every: list[Series]) -> dict[str, Any]:
    shifts = [
        s for series in every for s in notable_shifts(series, run_frame(series.runs, series.rubric), reviews_of(series))
    ]
    advice = topics_of(project, Topic.Kind.RECOMMENDATION)
    fresh = advice.filter(verdict__in=(IMPROVED, WORSE, NOT_SHOWN), verdict_at__gte=timezone.now() - _FRESH)
    return {
        "new_shifts": sorted((shift for shift in shifts if not shift.review), key=lambda s: s.at, reverse=True)[:_MOST],
        "regressed": topics_of(project, Topic.Kind.BUG).filter(regressed=True)[:_MOST],
        "verdicts": fresh.order_by("-verdict_at")[:_MOST],
        "unowned": advice.filter(NEEDS_WORK, owner=None).count(),
    }


def _summary(series: Series) -> dict[str, Any]:
    from dashboards.analysis import trends
    from dashboards.charts import marks
    from dashboards.charts import trends as charts

    frame = run_frame(series.runs, series.rubric)
    chart = charts.overall(frame, series.rubric, 300)
    shifts = reviewed_shifts(series, frame, reviews_of(series))
    marks.draw_levels(chart, frame, [found.shift for found in shifts if not found.is_dismissed])
    marks.pin_notes(chart, frame, list(series.project.notes.values_list("day", "text")))
    recent = list(series.runs.order_by("-occurred_at", "-pk").select_related("project").prefetch_related("labels")[:8])
    return {
        "recent": recent,
        "latest": next(iter(recent), None),
        "level": trends.level(trends.complete(frame)["overall"]),
        "criteria": trends.criterion_levels(frame, series.rubric),
        "audited": series.runs.exclude(audit_codes="").count(),
        "total": len(frame),
        "chart": chart,
    }
