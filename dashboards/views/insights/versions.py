"""Did this change help? Two versions compared, and the grid of cases by version."""

from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboards.queries.filters import RunFilter, Series, all_series, choices
from dashboards.queries.frames import run_frame
from dashboards.versions import sides
from dashboards.views.common import PAGE_SIZE, go_back, page, paged, project_view, refusals_shown
from dashboards.views.series import chosen_series
from evaluations.core.errors import Refusal
from evaluations.core.storable import storable
from evaluations.models import Label, Project

if TYPE_CHECKING:
    from dashboards.analysis.versions import Version
    from dashboards.versions.comparison import Comparison

_MOST_OFFERED = 300


@project_view
def versions(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter(request.GET)
    context: dict[str, Any] = chosen_series(request, all_series(project)) | {"filters": filters}
    series = context["series"]
    return page(request, project, "versions/page.html", context | (_lineup(request, series, filters) if series else {}))


def _lineup(request: HttpRequest, series: Series, filters: RunFilter) -> dict[str, Any]:
    from dashboards.charts.versions import score_against_cost
    from dashboards.versions.comparison import COST
    from dashboards.versions.grid import grid_of
    from dashboards.versions.picking import Lineup

    labels = Label.objects.filter(run__in=series.runs.values("pk")).order_by()
    keys = sorted(labels.values_list("key", flat=True).distinct())
    by = request.GET.get("by", "")
    series = series.asked_about([by])
    lineup = Lineup(series, series.narrowed(filters), by if by in keys else "")
    context: dict[str, Any] = {"lineup": lineup, "keys": keys, "choices": choices(series.project, series.runs)}
    is_by_case = not lineup.by and (len(lineup.versions) < 2 or "latest" in request.GET)
    if is_by_case and lineup.pairs and series.rubric.grades != "skill":
        latest = lineup.compare_latest()
        context |= {"base": latest.base, "new": latest.new, **_findings(request, latest)}
    if not lineup.versions:
        return context
    chosen: list[Version] = []
    if len(lineup.versions) > 1 and "comparison" not in context:
        try:
            chosen = list(lineup.pick(request.GET.get("base", ""), request.GET.get("new", "")))
        except Refusal as refusal:
            chosen, context["error"] = list(lineup.pick()), f"{refusal} The usual two are compared instead."
        recent = lineup.versions[-_MOST_OFFERED:]
        context["offered"] = [*reversed(recent), *(version for version in chosen if version not in recent)]
        context |= {"base": chosen[0], "new": chosen[1], **_findings(request, lineup.compare(*chosen))}
    frame = run_frame(series, lineup.runs, metrics=[COST], label=lineup.by)
    grid = grid_of(frame, series.rubric, lineup.by, chosen)
    chart = score_against_cost(frame, series.rubric, lineup.by, f"metric:{COST}", [version.name for version in chosen])
    has_cost = any(column.cost is not None for column in grid.columns)
    return context | {"grid": grid, "rows": paged(request, grid.rows), "has_cost": has_cost, "chart": chart}


def has_moved(row: Any) -> bool:
    """Return whether a compared measure changed at all: in its mean, or in some case. The overall always shows."""
    size = row.size
    return row.title == "Overall" or size is None or bool(round(size.change, 12) or size.wins or size.losses)


def _findings(request: HttpRequest, comparison: "Comparison") -> dict[str, Any]:
    from dashboards.versions import findings, wording

    most = None if request.GET.get("all") else PAGE_SIZE
    compared = [case for case in comparison.cases if case.change]
    criteria, metrics = ([row for row in rows if has_moved(row)] for rows in (comparison.criteria, comparison.metrics))
    unmoved = [row.title for row in (*comparison.criteria, *comparison.metrics) if not has_moved(row)]
    checks = findings.broken_checks(comparison)
    to_run: dict[str, list[str]] = {}
    for side, lacking in zip((comparison.base, comparison.new), (0, 1), strict=True):
        to_run[side.title] = [str(c.unit) for c in comparison.cases if c.means[lacking] is None]
    return {
        **wording.in_words(comparison),
        "comparison": comparison,
        "cases": compared[:most],
        "case_count": len(compared),
        "to_run": {title: names for title, names in to_run.items() if names},
        "criteria": criteria,
        "metrics": [metric for metric in metrics if metric.is_notable],
        "other_metrics": [metric for metric in metrics if not metric.is_notable],
        "unmoved": [*unmoved, *(str(case.unit) for case in comparison.cases if case.change == 0)],
        "checks": checks[:most],
        "check_count": len(checks),
        "bugs": findings.bug_changes(comparison),
        "commits": findings.commits(comparison),
        "diff_url": findings.diff_url(comparison),
    }


@require_POST
@project_view
def pin(request: HttpRequest, project: Project) -> HttpResponseBase:
    by, value = (storable(request.POST.get(name, "")) for name in ("by", "value"))
    with refusals_shown(request):
        sides.pin(project, by, value)
        messages.success(request, f"{value} is the baseline." if value else "There is no baseline now.")
    return go_back(request, reverse("versions", args=[project.slug]))
