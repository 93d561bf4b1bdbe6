from typing import Any

from django.http import HttpRequest, HttpResponseBase

from dashboards.filters import RunFilter, Series, all_series, choices, pick_series
from dashboards.forms import NoteForm
from dashboards.frames import metric_names, run_frame
from dashboards.shifts import reviewed_shifts, reviews_of
from dashboards.views.common import page, project_view
from evaluations.models import Project


@project_view
def trends(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter(request.GET)
    every = all_series(project)
    series = pick_series(every, filters.chosen.get("rubric"), filters.chosen.get("judge"))
    context = {"all_series": every, "series": series, "filters": filters}
    return page(request, project, "trends.html", context | (_charts(request, series, filters) if series else {}))


def _charts(request: HttpRequest, series: Series, filters: RunFilter) -> dict[str, Any]:
    from dashboards.charts import marks
    from dashboards.charts import trends as charts

    rubric, runs = series.rubric, filters.apply(series.runs)
    names = metric_names(runs)
    usual = "sources_total" if "sources_total" in names else next(iter(names), "")
    metric = request.GET.get("metric") or usual
    default_weights = rubric.judge_sets_weights and request.GET.get("weights") == "default"
    frame = run_frame(runs, rubric, default_weights=default_weights, metrics=[metric] if metric else [])
    context = {"choices": choices(series.runs), "total": len(frame), "default_weights": default_weights}
    if frame.empty:
        return context
    criteria = [c for c in rubric.criteria if frame[c.key].notna().any()]
    overall, small = charts.overall(frame, rubric), [charts.criterion(frame, rubric, c) for c in criteria]
    measured = charts.metric(frame, rubric, metric) if metric else None
    shifts = reviewed_shifts(series, frame, reviews_of(series))
    marks.draw_levels(overall, frame, [found.shift for found in shifts if not found.is_dismissed])
    notes = list(series.project.notes.all())
    for chart in filter(None, (overall, *small, measured)):
        marks.pin_notes(chart, frame, [(note.day, note.text) for note in notes], labelled=chart is overall)
    return context | {
        "overall": overall,
        "criteria": small,
        "heat_map": charts.heat_map(frame, criteria) if criteria else None,
        "metrics": sorted({*names, metric} - {""}),
        "metric": measured,
        "notes": notes,
        "note_form": NoteForm(),
    }
