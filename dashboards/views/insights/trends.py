from typing import Any

from django.http import HttpRequest, HttpResponseBase

from dashboards.analysis.measures.metrics import terms, tidied
from dashboards.forms import NoteForm
from dashboards.queries import lists
from dashboards.queries.filters import RunFilter, Series, all_series, choices
from dashboards.queries.frames import breakdown_names, criteria_in, metric_names, run_frame
from dashboards.services.shifts import shifts_in
from dashboards.views.common import page, project_view
from dashboards.views.series import chosen_series
from evaluations.models import Project


@project_view
def trends(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter(request.GET)
    context: dict[str, Any] = chosen_series(request, all_series(project)) | {"filters": filters}
    series = context["series"]
    return page(request, project, "trends.html", context | (_charts(request, series, filters) if series else {}))


def _charts(request: HttpRequest, series: Series, filters: RunFilter) -> dict[str, Any]:
    from dashboards.analysis.trends import level
    from dashboards.charts import marks, versions
    from dashboards.charts import trends as charts

    rubric, runs = series.rubric, series.narrowed(filters)
    names = metric_names(runs)
    keys = breakdown_names(runs)
    usual = "sources_total" if "sources_total" in names else next(iter(names + keys), "")
    # The two pickers send a ratio's sides apart, and a link may give it whole.
    asked = request.GET.get("metric") or usual
    sides = [asked] if asked in names else terms(tidied(asked))
    above, below = sides[0], request.GET.get("per") or "".join(sides[1:])
    metric = f"{above} / {below}" if above and below else above
    default_weights = rubric.judge_sets_weights and request.GET.get("weights") == "default"
    frame = run_frame(series, runs, default_weights=default_weights)
    context = {"choices": choices(series.project, series.runs), "total": len(frame), "default_weights": default_weights}
    if frame.empty:
        return context
    criteria = tuple(c for c in criteria_in(frame, rubric) if level(frame, c.key))
    pins = lists.pins(series.project, rubric.key)
    shifts = [reviewed.shift for reviewed in shifts_in(series, frame) if not reviewed.is_dismissed]
    view, views = versions.views_of(frame, rubric, request.GET.get("view"))
    overall = versions.in_view(charts.overall(frame, rubric), frame, rubric, "overall", view)
    small = [versions.in_view(charts.criterion(frame, rubric, c), frame, rubric, c.key, view) for c in criteria]
    measured = None
    if metric:
        values = run_frame(series, runs, metrics=[metric])
        measured = versions.in_view(charts.metric(values, rubric, metric), values, rubric, f"metric:{metric}", view)
    return context | {
        "view": view,
        "views": views,
        "overall": marks.with_notes(marks.with_levels(overall, frame, shifts), frame, pins),
        "criteria": [marks.with_notes(chart, frame, pins, labelled=False) for chart in small],
        "heat_map": charts.heat_map(frame, criteria, rubric.scale) if criteria and rubric.is_known else None,
        "metrics": sorted({*names, above, below} - {"", *keys}),
        "breakdowns": keys,
        "above": above,
        "below": below,
        "metric": measured and marks.with_notes(measured, frame, pins, labelled=False),
        "notes": list(series.project.notes.all()),
        "file_changes": series.project.file_changes.order_by("-occurred_at", "-pk")[:50],
        "note_form": NoteForm(),
    }
