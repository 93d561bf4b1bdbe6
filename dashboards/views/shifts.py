from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboards.analysis import measures
from dashboards.filters import RunFilter, Series, all_series, choices, pick_series
from dashboards.forms import NoteForm
from dashboards.frames import run_frame
from dashboards.models import ShiftReview
from dashboards.shifts import explain, notable_shifts, reviewed_shifts, reviews_of
from dashboards.views.common import author, errors_of, go_back, ids, page, paged, project_view
from dashboards.work import attention
from evaluations.models import Project

_MOST_EXPLAINED = 12


@project_view
def shift_list(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter({key: request.GET.get(key) for key in ("rubric", "judge", "subject")})
    every = all_series(project)
    series = pick_series(every, filters.chosen.get("rubric"), filters.chosen.get("judge"))
    context = {"all_series": every, "series": series, "filters": filters, "note_form": NoteForm()}
    return page(request, project, "shifts.html", context | (_shifts(request, series, filters) if series else {}))


def _shifts(request: HttpRequest, series: Series, filters: RunFilter) -> dict[str, Any]:
    from dashboards.analysis import changepoints, shifts
    from dashboards.charts import marks, trends, work

    rubric, reviews = series.rubric, reviews_of(series)
    frame = run_frame(filters.apply(series.runs), rubric)
    context = {"choices": choices(series.runs), "total": len(frame), "notes": list(series.project.notes.all())}
    if frame.empty:
        return context
    criteria = {c.key: c for c in rubric.criteria if frame[c.key].notna().any()}
    found = {key: reviewed_shifts(series, frame, reviews, key) for key in ("overall", *criteria)}
    measure = request.GET.get("measure", "")
    measure = measure if measure in found else "overall"
    standing = {key: [shift for shift in group if not shift.is_dismissed] for key, group in found.items()}
    for shift in standing[measure][-_MOST_EXPLAINED:]:
        explain(shift, frame)
    chart = (
        trends.criterion(frame, rubric, criteria[measure], 280)
        if measure in criteria
        else trends.overall(frame, rubric, 280)
    )
    marks.draw_levels(chart, frame, [shift.shift for shift in standing[measure]], only=True)
    marks.pin_notes(chart, frame, list(series.project.notes.values_list("day", "text")))
    changes = shifts.band_changes(frame, rubric)
    rows = paged(request, changes[::-1])
    # A band change within a run of a shift's start is that shift showing.
    real = {
        row
        for found_shift in standing["overall"]
        for row in (found_shift.shift.before[-1], *found_shift.shift.after[:2])
    }
    return context | {
        "measure": measure,
        "measures": [(key, measures.title(key, rubric), len(group)) for key, group in standing.items()],
        "chart": chart,
        "timeline": work.band_timeline(frame),
        "elsewhere": [s for s in notable_shifts(series, frame, reviews) if measure == "overall" != s.shift.column],
        "shifts": found[measure][::-1],
        "enough": bool(shifts.testable(frame, rubric, measure)),
        "needed": changepoints.MIN_RUNS,
        "rows": rows,
        "changes": [(change, frame.iloc[change.index].to_dict(), change.index in real) for change in rows],
        "real_changes": sum(change.index in real for change in changes),
    }


@require_POST
@project_view
def review(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    run, state = get_object_or_404(project.runs, pk=pk), request.POST.get("state")
    project.shift_reviews.filter(pk__in=ids(request.POST.getlist("review"))).delete()
    measure = request.POST.get("measure", "")
    if state in ShiftReview.State.values and not measures.is_metric(measure, run.rules):
        attention.review_shift(run, measure, request.POST.get("rose") == "True", str(state), author(request))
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
