from typing import Any

from django.http import HttpRequest, HttpResponseBase

from dashboards.queries import batches, levels, lists
from dashboards.queries.filters import Series, all_series, pick_series
from dashboards.queries.frames import run_frame
from dashboards.services import attention, comparison
from dashboards.services.shifts import shifts_in
from dashboards.services.suites import costs
from dashboards.topics.problems.fix_first import fix_first
from dashboards.views.common import page, project_view
from dashboards.views.work import problems
from evaluations.models import Project

_PROBLEMS = 5


@project_view
def overview(request: HttpRequest, project: Project) -> HttpResponseBase:
    every = all_series(project)
    series = pick_series(
        every, request.GET.get("rubric"), request.GET.get("judge"), request.GET.get("subject")
    ) or next(iter(every), None)
    listing = fix_first(project)
    context = {
        **problems.entries(project, listing.first(_PROBLEMS)),
        **problems.grouping(project),
        "problem_count": len(listing.problems),
        "folded": listing.folded,
        "all_series": every,
        "series": series,
        **attention.needed(project, every),
        "ungraded_sessions": lists.ungraded_sessions(project),
        "transcripts": costs.of_transcripts(project),
        "skills": project.artifacts.filter(kind="skill").count(),
    }
    return page(request, project, "overview.html", context | (_summary(series) if series else {}))


def _summary(series: Series) -> dict[str, Any]:
    from dashboards.charts import marks, versions
    from dashboards.charts import trends as charts
    from dashboards.versions.picking import latest_change

    frame = run_frame(series)
    view, _ = versions.views_of(frame, series.rubric, None)
    chart = versions.in_view(charts.overall(frame, series.rubric, 300), frame, series.rubric, "overall", view)
    shifts = shifts_in(series, frame)
    chart = marks.with_levels(chart, frame, [reviewed.shift for reviewed in shifts if not reviewed.is_dismissed])
    chart = marks.with_notes(chart, frame, lists.pins(series.project, series.rubric.key))
    listed = series.asked_about(["arm"]).runs
    newest = batches.folded(listed).order_by("-occurred_at", "-pk")
    recent = batches.with_batches(newest.prefetch_related("labels")[:8], listed)
    latest, batch = recent[0] if recent else (None, None)
    current = levels.current(series, series.runs)
    return {
        "recent": recent,
        "latest": latest,
        "batch": batch,
        "costs": batch.tested.costs_each if batch else costs.of_runs(series.runs),
        "previous": comparison.previous_of(latest) if latest and not batch else None,
        "change": latest_change(series, series.runs),
        "level": current.overall,
        "criteria": current.criteria,
        "is_across_skills": current.is_across_skills,
        "audited": listed.exclude(audit_codes="").count(),
        "total": listed.count() if series.suite else len(frame),
        "chart": chart,
    }
