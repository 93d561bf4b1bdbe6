from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from dashboards.queries.filters import RunFilter, Series, all_series, choices
from dashboards.queries.lists import originals_of
from dashboards.services import comparison
from dashboards.views.common import ids, page, project_view
from dashboards.views.data import documents
from dashboards.views.insights.versions import has_moved
from dashboards.views.series import chosen_series
from evaluations.core.errors import Refusal
from evaluations.models import Project, Run


@project_view
def compare(request: HttpRequest, project: Project) -> HttpResponseBase:
    chosen = ids([part for value in request.GET.getlist("run") for part in value.split(",")])
    try:
        runs = comparison.load(project.runs.all(), chosen)
    except Refusal as refusal:
        context = chosen_series(request, all_series(project), or_first=True)
        series: Series | None = context["series"]
        recent = (series.runs if series else project.runs.all()).order_by("-occurred_at", "-pk")
        offered = [*project.runs.filter(pk__in=chosen[:50]), *recent.exclude(pk__in=chosen[:50])[:20]]
        context |= {"error": chosen and str(refusal), "chosen": chosen, "recent": offered}
        return page(request, project, "compare/pick.html", context)
    if request.GET.get("order") == "time":  # Picked in no special order, so the oldest is the one to start from.
        oldest_first = [run.pk for run in sorted(runs, key=lambda run: (run.occurred_at, run.pk))]
        return redirect(reverse("compare", args=[project.slug], query={"run": oldest_first}))
    context = _side_by_side(runs, request.GET.get("differences") != "0")
    return page(request, project, "compare/runs.html", context | _documents(request, runs))


def _documents(request: HttpRequest, runs: list[Run]) -> dict[str, Any]:
    """Return two runs' reports, or whichever of their documents is open. More would be too narrow to read."""
    if len(runs) > 2:
        return {}
    each = [documents.readable(request, originals_of(run), is_output=run.rules.grades == "output") for run in runs]
    return {"documents": each, "tabs": list(dict.fromkeys(name for own in each for name in own.get("names", ())))}


def _side_by_side(runs: list[Run], only_differences: bool) -> dict[str, Any]:
    from dashboards.charts.work import side_by_side

    def shown(rows: list[comparison.Row]) -> list[comparison.Row]:
        return [row for row in rows if row.differs or not only_differences]

    scores, names = comparison.score_rows(runs), comparison.names_of(runs)
    bars = [(row.title, [cell.value for cell in row.cells]) for row in shown(scores)]
    rubrics = [run.rules for run in runs]
    named_runs = list(zip((run.pk for run in runs), names, strict=True))
    labels, metrics, bugs = comparison.label_rows(runs), comparison.metric_rows(runs), comparison.bug_rows(runs)
    same = sum(not row.differs for row in (*scores[1:], *labels, *metrics)) + sum(all(bug.present) for bug in bugs)
    return {
        "hidden": same if only_differences else 0,
        "runs": runs,
        "names": names,
        "only_differences": only_differences,
        "cautions": list(comparison.cautions(runs)),
        "chart": side_by_side(named_runs, bars, rubrics) if bars else None,
        "overall": list(zip(runs, scores[0].cells, strict=True)),
        "scores": shown(scores[1:]),
        "groups": {"Labels": shown(labels), "Metrics": shown(metrics)},
        "bugs": [bug for bug in bugs if not (only_differences and all(bug.present))],
        "diffs": comparison.skill_diffs(runs),
    }


@project_view
def groups(request: HttpRequest, project: Project) -> HttpResponseBase:
    sides = {side: RunFilter(request.GET, prefix=side) for side in "ab"}
    context: dict[str, Any] = chosen_series(request, all_series(project)) | {"sides": sides}
    series = context["series"]
    if series:
        context["choices"] = choices(series.project, series.runs)
    if series and all(side.chosen for side in sides.values()):
        one, other = (side.apply(series.runs) for side in sides.values())
        chosen = [side.chosen for side in sides.values()]
        chosen_by = [comparison.group_labels(filter(None, [c.get("label")]), c.get("subject")) for c in chosen]
        compared = comparison.groups(series, one, other, chosen_by)
        context |= compared
        if all(compared["sizes"]):
            tables = {"Scores": compared["scores"], "Metrics": compared["metrics"]}
            context["tables"] = {title: [row for row in rows if has_moved(row)] for title, rows in tables.items()}
            context["unmoved"] = [row.title for rows in tables.values() for row in rows if not has_moved(row)]
    return page(request, project, "compare/groups.html", context)
