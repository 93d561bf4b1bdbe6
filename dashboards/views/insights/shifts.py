from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboards.analysis.measures import naming
from dashboards.forms import NoteForm
from dashboards.queries.filters import RunFilter, Series, all_series, choices
from dashboards.queries.frames import run_frame
from dashboards.queries.lists import pins
from dashboards.queries.paging import Lazy
from dashboards.services.actions import shift_reviews
from dashboards.services.causes import explain
from dashboards.services.shifts import notable, shifts_by_measure
from dashboards.views.answers import latest_change
from dashboards.views.common import author, errors_of, go_back, ids, page, paged, project_view, refusals_shown
from dashboards.views.series import chosen_series
from evaluations.models import Project

_MOST_EXPLAINED = 12
_MOST_ELSEWHERE = 5  # Each criterion's tab has the rest.


@project_view
def shift_list(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter({key: request.GET.get(key) for key in ("rubric", "judge", "subject", "case")})
    context: dict[str, Any] = chosen_series(request, all_series(project)) | {
        "filters": filters,
        "note_form": NoteForm(),
    }
    series = context["series"]
    return page(request, project, "shifts.html", context | (_shifts(request, series, filters) if series else {}))


def _shifts(request: HttpRequest, series: Series, filters: RunFilter) -> dict[str, Any]:
    from dashboards.analysis.shifts import changepoints, detection
    from dashboards.analysis.trends import level
    from dashboards.charts import marks, trends, work

    rubric = series.rubric
    frame = run_frame(series, series.narrowed(filters))
    notes = list(series.project.notes.all())
    context = {"choices": choices(series.project, series.runs), "total": len(frame), "notes": notes}
    if frame.empty:
        return context
    criteria = {c.key: c for c in rubric.criteria if level(frame, c.key)}
    by_measure = shifts_by_measure(series, frame, ("overall", *criteria))
    measure = request.GET.get("measure", "")
    measure = measure if measure in by_measure else "overall"
    standing = {key: [shift for shift in group if not shift.is_dismissed] for key, group in by_measure.items()}
    explain(standing[measure][-_MOST_EXPLAINED:], frame)
    chart = (
        trends.criterion(frame, rubric, criteria[measure], 280)
        if measure in criteria
        else trends.overall(frame, rubric, 280)
    )
    chart = marks.with_levels(chart, frame, [shift.shift for shift in standing[measure]], only=True)
    chart = marks.with_notes(chart, frame, pins(series.project))
    changes = detection.band_changes(frame, rubric)
    size = len(changes.rows)
    rows = paged(request, Lazy(size, lambda part: changes.listed(slice(size - part.stop, size - part.start))[::-1]))
    runs = frame.iloc[[change.index for change in rows]].to_dict("records")
    # A band change within a run of a shift's start is that shift showing.
    real: set[int] = set()
    for reviewed in standing["overall"]:
        real.update((reviewed.shift.before[-1], *reviewed.shift.after[:2]))
    is_enough = bool(detection.latest_rows(frame, rubric, measure))
    elsewhere = [shift for shift in notable(by_measure) if measure == "overall" != shift.shift.column]
    elsewhere = [shift for shift in elsewhere if not shift.is_dismissed]
    return context | {
        "measure": measure,
        "measures": [(key, naming.title(key, rubric), len(group)) for key, group in standing.items()],
        "chart": chart,
        "timeline": work.band_timeline(frame, series.rubric),
        "elsewhere": sorted(elsewhere, key=lambda shift: shift.at, reverse=True)[:_MOST_ELSEWHERE],
        "shifts": by_measure[measure][::-1],
        "enough": is_enough,
        "has_several_cases": frame["case:key"].nunique() > 1,
        "change": None if is_enough else latest_change(series, series.narrowed(filters)),
        "needed": changepoints.MIN_RUNS,
        "rows": rows,
        "changes": [(change, run, change.index in real) for change, run in zip(rows, runs, strict=True)],
        "real_changes": len(real.intersection(changes.rows.tolist())),
    }


@require_POST
@project_view
def review(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    run = get_object_or_404(project.runs, pk=pk)
    with refusals_shown(request):
        shift_reviews.review(run, request.POST.get("measure", "overall"), request.POST.get("state"), author(request))
    return go_back(request, reverse("shifts", args=[project.slug]))


@require_POST
@project_view
def notes(request: HttpRequest, project: Project) -> HttpResponseBase:
    form = NoteForm(request.POST)
    if "delete" in request.POST:
        project.notes.filter(pk__in=ids(request.POST.getlist("delete"))).delete()
    elif form.is_valid():
        project.notes.create(author=author(request), **form.cleaned_data)
    else:
        messages.error(request, errors_of(form))
    return go_back(request, reverse("trends", args=[project.slug]))
