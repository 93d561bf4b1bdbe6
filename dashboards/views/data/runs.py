"""The list of runs, and what can be done to many at once."""

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboards.queries import batches, lists
from dashboards.queries.filters import RunFilter, all_series, choices
from dashboards.queries.paging import by_ids
from dashboards.responses import exported
from dashboards.views.common import (
    go_back,
    ids,
    is_fragment,
    member_view,
    page,
    paged,
    project_view,
    refusals_shown,
    require,
)
from evaluations.core.errors import Refusal, quote
from evaluations.core.labels import parse_labels, tidy_case
from evaluations.core.storable import storable
from evaluations.models import Project, Role
from evaluations.rubrics import INCOMPLETE
from evaluations.services import edits


@project_view
def run_list(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter(request.GET)
    sort = request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in lists.SORTS else "-time"
    matching = filters.apply(project.runs.all())
    is_folded = not filters.picks_cases and project.runs.exclude(batch="").exists()
    runs = lists.sorted_runs(batches.folded(matching) if is_folded else matching, sort)
    rows = paged(request, by_ids(runs.defer("weights").prefetch_related("labels")))
    context = {
        "project": project,
        "filters": filters,
        "sort": sort,
        "rows": rows,
        "listed": batches.with_batches(rows, matching) if is_folded else [(run, None) for run in rows],
        "count": matching.count() if is_folded else rows.paginator.count,
        "has_costs": any(name in run.numbers for run in rows for name in batches.COSTS),
        "opened": rows[0] if rows and "batch" in filters.chosen else None,
    }
    if is_fragment(request):
        return render(request, "runs/_results.html", context)
    series = all_series(project)
    rubrics = list(dict.fromkeys(s.rubric for s in series))
    bands = dict.fromkeys([*(band.name for rubric in rubrics for band in rubric.bands), INCOMPLETE])
    options = choices(project, project.runs.all()) | {
        "rubric": [(rubric.key, rubric.title) for rubric in rubrics],
        "judge": [(judge, judge) for judge in sorted({s.judge for s in series})],
        "band": [(band, band.replace("_", " ")) for band in bands],
        "audit": [("any", "Any finding"), *project.rubrics.audit_titles.items()],
        "state": [("included", "In trends"), ("excluded", "Excluded")],
    }
    ungraded = lists.ungraded_sessions(project)
    return page(request, project, "runs/list.html", context | {"choices": options, "ungraded_sessions": ungraded})


@require_POST
@member_view
def bulk(request: HttpRequest, project: Project) -> HttpResponseBase:
    action = request.POST.get("action")
    require(request, Role.VIEWER if action == "compare" else Role.EDITOR)
    if request.POST.get("everything"):
        runs = RunFilter(request.GET).apply(project.runs.all())
    else:
        ticked = [storable(key) for key in request.POST.getlist("batch") if key]
        in_batches = RunFilter(request.GET).apply(project.runs.filter(batch__in=ticked)).values("pk")
        runs = project.runs.filter(Q(pk__in=ids(request.POST.getlist("run"))) | Q(pk__in=in_batches))
    count = runs.count()
    which = f"{count:,} run{pluralize(count)}"
    with refusals_shown(request):
        if not count:
            raise Refusal("Tick at least one run first.")
        if action == "compare":
            oldest_first = runs.order_by("occurred_at", "pk").values_list("pk", flat=True)[:50]
            return redirect(reverse("compare", args=[project.slug], query={"run": list(oldest_first)}))
        if action in ("exclude", "include"):
            edits.set_excluded(project, runs, action == "exclude")
            messages.success(request, f"{which} {'excluded from' if action == 'exclude' else 'back in'} trends.")
        elif action == "case":
            case = tidy_case(request.POST.get("case", ""))
            edits.set_case(project, runs, case)
            messages.success(request, f"{which} now of the case {quote(case) if case else 'that the files give'}.")
        elif labels := parse_labels([request.POST.get("label", "")]):
            edits.relabel(project, runs, labels)
            messages.success(request, f"{which} relabelled.")
        else:
            raise Refusal("Type a label such as commit=1624959, or commit= to remove one.")
    return go_back(request, reverse("runs", args=[project.slug]))


@project_view
def download(request: HttpRequest, project: Project, kind: str) -> HttpResponseBase:
    if kind not in ("csv", "json"):
        raise Http404
    return exported(project, RunFilter(request.GET).apply(project.runs.all()), kind)
