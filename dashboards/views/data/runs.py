"""The list of runs, and what can be done to many at once."""

import codecs
from collections.abc import Iterator
from itertools import chain
from typing import Any, cast

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboards.queries import lists
from dashboards.queries.filters import RunFilter, Series, all_series, choices
from dashboards.queries.paging import by_ids
from dashboards.queries.rows import batches, graded
from dashboards.responses import exported
from dashboards.services.comparison import MOST_RUNS
from dashboards.views.common import (
    go_back,
    ids,
    is_fragment,
    leave,
    member_view,
    page,
    paged,
    project_view,
    refuse,
    require,
)
from evaluations.core.errors import Refusal, quote
from evaluations.core.labels import parse_labels, tidy_case
from evaluations.core.report import judge_title
from evaluations.core.storable import storable
from evaluations.models import Project, Role, Run
from evaluations.rubrics import INCOMPLETE
from evaluations.services import edits
from evaluations.text.phrasing import counted

_MOST_COLUMNS, _MOST_IN_A_CELL = 3, 3
_USUAL_FILTERS = {"q", "rubric", "judge", "case", "label", "batch"}


def table_of(rows: list[graded.Row]) -> dict[str, Any]:
    """Return what `runs/_table.html` shows. Judges past the first few share its last column."""
    judges = graded.judges_of(rows)
    columns = judges if len(judges) <= _MOST_COLUMNS else [*judges[: _MOST_COLUMNS - 1], ""]
    lines = []
    for row in rows:
        cells: dict[str, list[Run]] = {judge: [] for judge in columns}
        for run in row.runs:
            cells[run.judge if run.judge in cells else ""].append(run)
        lines.append((row, [(judge, runs[:_MOST_IN_A_CELL], runs[_MOST_IN_A_CELL:]) for judge, runs in cells.items()]))
    return {
        "lines": lines,
        "judges": columns,
        "has_versions": any(row.version for row in rows),
        "has_costs": any(name in row.lead.numbers for row in rows for name in batches.COSTS),
        "has_rubrics": len({row.lead.rubric for row in rows}) > 1,
    }


def _in_sight(project: Project, filters: RunFilter) -> QuerySet[Run]:
    """Return the runs that a row may show. Other filters choose rows, and only the judge's chooses within them."""
    return project.runs.filter(judge=filters.chosen["judge"]) if "judge" in filters.chosen else project.runs.all()


@project_view
def run_list(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter(request.GET)
    sort = request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in lists.SORTS or sort.removeprefix("-").startswith("judge:") else "-time"
    matching = filters.apply(project.runs.all())
    is_folded = not filters.picks_cases and project.runs.exclude(batch="").exists()
    leads = graded.leads(batches.folded(matching) if is_folded else matching)
    judge = storable(sort.partition("judge:")[2])
    if judge and "judge" in filters.chosen:  # It has one column now.
        sort, judge = sort.partition("judge:")[0] + "overall", ""
    if judge or (is_folded and sort.endswith("overall")):
        leads = graded.by_score(leads, judge, descending=sort.startswith("-"), is_folded=is_folded)
    else:
        leads = lists.sorted_runs(leads, sort if "judge:" not in sort else "-time")
    rows = paged(request, by_ids(leads, project.runs.defer("weights").prefetch_related("labels")))
    shown = graded.with_fellows(rows, _in_sight(project, filters))
    context = {
        "project": project,
        "filters": filters,
        "sort": sort,
        "rows": rows,
        "table": table_of(graded.with_batches(shown, matching) if is_folded else shown),
        "count": matching.count(),
        "opened": rows[0] if rows and "batch" in filters.chosen else None,
        "has_more_filters": bool(filters.chosen.keys() - _USUAL_FILTERS or filters.errors),
    }
    if is_fragment(request):
        return render(request, "runs/_results.html", context)
    series = all_series(project)
    rubrics = list(dict.fromkeys(s.rubric for s in series))
    bands = dict.fromkeys([*(band.name for rubric in rubrics for band in rubric.bands), INCOMPLETE])
    options = choices(project, project.runs.all()) | {
        "rubric": [(rubric.key, rubric.title) for rubric in rubrics],
        "judge": [(judge, judge_title(judge)) for judge in sorted({s.judge for s in series})],
        "band": [(band, band.replace("_", " ")) for band in bands],
        "audit": [("any", "Any mistake"), *project.rubrics.audit_titles.items()],
        "state": [("included", "In trends"), ("excluded", "Excluded")],
    }
    ungraded = lists.ungraded_sessions(project)
    return page(request, project, "runs/list.html", context | {"choices": options, "ungraded_sessions": ungraded})


@require_POST
@member_view
def bulk(request: HttpRequest, project: Project) -> HttpResponseBase:
    action = request.POST.get("action", "")
    require(request, Role.VIEWER if action == "compare" else Role.EDITOR)
    back = reverse("runs", args=[project.slug])
    try:
        runs = _ticked(request, project, action)
        if action == "compare":
            return _compare(request, project, runs)
        messages.success(request, _change(request, project, runs, action))
    except Refusal as refusal:
        return refuse(request, str(refusal), back)
    return leave(request, go_back(request, back))


def _ticked(request: HttpRequest, project: Project, action: str) -> QuerySet[Run]:
    """Return the runs of the ticked rows. A label or a case describes the thing, so it goes to hidden judges too."""
    filters = RunFilter(request.GET)
    runs = matching = filters.apply(project.runs.all())
    among = project.runs.all() if action in ("label", "case") else _in_sight(project, filters)
    if request.POST.get("everything") == "rows":
        runs = graded.whole(matching, among)
    elif not request.POST.get("everything"):
        rows = graded.with_fellows(project.runs.filter(pk__in=ids(request.POST.getlist("row"))), among)
        of_rows = graded.to_compare(rows) if action == "compare" and rows else [r for row in rows for r in row.runs]
        single = [*ids(request.POST.getlist("run")), *(run.pk for run in of_rows)]
        in_batches = matching.filter(batch__in=[storable(key) for key in request.POST.getlist("batch") if key])
        runs = project.runs.filter(Q(pk__in=single) | Q(pk__in=in_batches.values("pk")))
    if not runs.exists():
        raise Refusal("Tick at least one run first.")
    return runs


def _compare(request: HttpRequest, project: Project, runs: QuerySet[Run]) -> HttpResponseBase:
    if len(request.POST.getlist("batch")) == 2 and len(firsts := list(batches.folded(runs)[:3])) == 2:
        old, new = sorted(firsts, key=lambda run: (run.occurred_at, run.pk))
        if old.subject != new.subject:
            raise Refusal("These are of two suites. Tick two versions of one suite.")
        versions = {"base": graded.Row(old, []).version, "new": graded.Row(new, []).version}
        query = Series.of(new).key | {"subject": new.subject} | versions
        return leave(request, redirect(reverse("versions", args=[project.slug], query=query)))
    if is_fragment(request) and not 2 <= (count := runs.count()) <= MOST_RUNS:
        raise Refusal(f"Tick two to six runs to compare, not {count:,}.")
    oldest_first = runs.order_by("occurred_at", "pk").values_list("pk", flat=True)[:50]
    return leave(request, redirect(reverse("compare", args=[project.slug], query={"run": list(oldest_first)})))


def _change(request: HttpRequest, project: Project, runs: QuerySet[Run], action: str) -> str:
    """Make the change that was asked for, and say what it was."""
    if action in ("exclude", "include"):
        which = counted(runs.filter(excluded=action == "include").count(), "run")
        edits.set_excluded(project, runs, action == "exclude")
        return f"{which} {'excluded from' if action == 'exclude' else 'back in'} trends."
    which = counted(runs.count(), "run")
    if action == "case":
        case = tidy_case(request.POST.get("case", ""))
        edits.set_case(project, runs, case)
        return f"The case of {which} is now {quote(case) if case else 'what their files say'}."
    typed = request.POST.get("label", "")
    if action == "commit":
        if not request.POST.get("commit", "").strip():
            raise Refusal("Type the commit's hash, or any name for this version.")
        typed = f"commit={request.POST['commit']}"
    if not (labels := parse_labels([typed])):
        raise Refusal("Type a label such as commit=1624959, or commit= to remove one.")
    [(key, value)] = labels.items()
    if not value and not runs.filter(labels__key=key).exists():
        raise Refusal(f"None of these runs has the label {key}, so there is nothing to remove.")
    edits.relabel(project, runs, labels)
    return f"{which} relabelled."


@project_view
def download(request: HttpRequest, project: Project, kind: str) -> HttpResponseBase:
    if kind not in ("csv", "json"):
        raise Http404
    response = exported(project, RunFilter(request.GET).apply(project.runs.all()), kind)
    if kind == "csv":  # Without the mark, Excel does not read it as UTF-8.
        response.streaming_content = chain([codecs.BOM_UTF8], cast(Iterator[bytes], response.streaming_content))
    return response
