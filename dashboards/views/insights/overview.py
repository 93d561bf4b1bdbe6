from typing import Any

from django.http import HttpRequest, HttpResponseBase

from dashboards.queries import levels, lists
from dashboards.queries.filters import Series, all_series
from dashboards.queries.frames import run_frame
from dashboards.queries.rows import batches, graded
from dashboards.services import attention, comparison
from dashboards.services.shifts import shifts_in
from dashboards.services.suites import costs
from dashboards.topics.problems.fix_first import fix_first
from dashboards.views.answers import entries, latest_change, next_step
from dashboards.views.common import page, project_view
from dashboards.views.data.runs import table_of
from dashboards.views.series import chosen_series
from dashboards.views.work import problems
from evaluations.models import Project

_PROBLEMS, _RUNS = 5, 6


@project_view
def overview(request: HttpRequest, project: Project) -> HttpResponseBase:
    every = all_series(project)
    choice = chosen_series(request, every, or_first=True)
    series = choice["series"]
    listing = fix_first(project)
    context = {
        **entries(project, listing.first(_PROBLEMS)),
        **problems.grouping(project),
        "problem_count": len(listing.problems),
        "folded": listing.folded,
        **choice,
        **attention.needed(project, every),
        "ungraded_sessions": lists.ungraded_sessions(project),
        "transcripts": costs.of_transcripts(project),
        "skills": project.artifacts.filter(kind="skill").count(),
    }
    return page(request, project, "overview.html", context | (_summary(series) if series else {}))


def _summary(series: Series) -> dict[str, Any]:
    from dashboards.charts import marks, versions
    from dashboards.charts import trends as charts

    frame = run_frame(series)
    view, _ = versions.views_of(frame, series.rubric, None)
    chart = versions.in_view(charts.overall(frame, series.rubric, 240), frame, series.rubric, "overall", view)
    shifts = shifts_in(series, frame)
    chart = marks.with_levels(chart, frame, [reviewed.shift for reviewed in shifts if not reviewed.is_dismissed])
    chart = marks.with_notes(chart, frame, lists.pins(series.project, series.rubric.key))
    listed = series.asked_about(["arm"]).runs
    of_rubric = listed if series.suite else series.project.runs.filter(rubric=series.rubric.key, excluded=False)
    newest = graded.leads(batches.folded(of_rubric)).order_by("-occurred_at", "-pk").prefetch_related("labels")
    recent = graded.with_batches(graded.with_fellows(newest[:_RUNS], of_rubric), of_rubric)
    latest = listed.order_by("-occurred_at", "-pk").first()
    batch = recent[0].batch if recent else None
    latest = recent[0].lead if batch else latest
    change = latest_change(series, series.runs)
    current = levels.current(series, series.runs)
    return {
        "table": table_of(recent),
        "latest": latest,
        "batch": batch,
        "cost_runs": min(len(frame), costs.RECENT),
        "costs": batch.tested.costs_each if batch else costs.of_runs(series.runs),
        "previous": comparison.previous_of(latest) if latest and not batch else None,
        "change": change,
        "next_step": latest and not change and next_step(series),
        "level": current.overall,
        "criteria": current.criteria,
        "is_across_skills": current.is_across_skills,
        "audited": listed.exclude(audit_codes="").count(),
        "total": listed.count() if series.suite else len(frame),
        "chart": chart,
    }
