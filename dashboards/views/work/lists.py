"""The lists of bugs and recommendations, and the plan made from them."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from dashboards.models import Topic
from dashboards.queries.filters import RunFilter, Series, all_series, pick_series
from dashboards.queries.frames import run_frame
from dashboards.services.plan import write_plan
from dashboards.topics.lists import suggestions
from dashboards.topics.lists.ranking import ranked, searched, topics_of, with_owners
from dashboards.topics.lists.spread import Spread, hits, runs_by_bug
from dashboards.views.common import ids, page, paged, project_view
from evaluations.models import Project

_CHARTED_BUGS = 8
_CARDS = 30


def _filtered(request: HttpRequest, topics: QuerySet[Topic]) -> QuerySet[Topic]:
    owner = request.GET.get("owner", "")
    if owner:
        topics = topics.filter(owner=None) if owner == "none" else topics.filter(owner__in=ids([owner]))
    return searched(topics, request.GET.get("q", ""), request.GET.get("status", ""))


def _controls(request: HttpRequest, project: Project, kind: str) -> dict[str, Any]:
    return {
        "kind": kind,
        "statuses": Topic.STATUSES[kind],
        "people": list(project.people.all()),
        "filtered": any(request.GET.get(key) for key in ("q", "status", "owner")),
    }


@project_view
def bugs(request: HttpRequest, project: Project) -> HttpResponseBase:
    # A bug stays listed when its runs are excluded.
    places = [p for flag in (False, True) for p in hits(project, project.runs.filter(excluded=flag)) if p.kind == "bug"]
    with_bugs = {(place.rubric, place.judge) for place in places}
    every = [series for series in all_series(project) if (series.rubric.key, series.judge) in with_bugs]
    series = pick_series(every, request.GET.get("rubric"), request.GET.get("judge")) or next(iter(every), None)
    context = _controls(request, project, Topic.Kind.BUG) | {"all_series": every, "series": series}
    if series:
        here = {place.topic for place in places if place.rubric == series.rubric.key and place.judge == series.judge}
        found = ranked(project, _filtered(request, topics_of(project, Topic.Kind.BUG)), series.runs, among=here)
        rows, has = paged(request, found), runs_by_bug(project, series.runs)
        top = [(topic.title, has[topic.pk]) for topic, _ in found[:_CHARTED_BUGS] if topic.pk in has]
        context |= {"rows": rows, "bugs": _with_likely(project, list(rows), has), "chart": _bug_chart(series, top)}
    return page(request, project, "work/bugs.html", context)


def _with_likely(
    project: Project, rows: list[tuple[Topic, Spread]], has: dict[int, frozenset[int]]
) -> list[tuple[Topic, Spread, int]]:
    """Each bug with the runs of its likely repeats, which count for nothing until someone confirms them."""
    similar, none = suggestions.suggestions(project, Topic.Kind.BUG), frozenset[int]()

    def others(pk: int) -> int:
        likely = (has.get(one.topic, none) for one in similar.get(pk, ()) if one.likely)
        return len(none.union(*likely) - has.get(pk, none))

    return [(topic, spread, others(topic.pk)) for topic, spread in rows]


def _bug_chart(series: Series, top: list[tuple[str, frozenset[int]]]) -> Any:
    from dashboards.charts.work import bugs_by_run

    return bugs_by_run(run_frame(series).tail(200), top) if top else None


@project_view
def recommendations(request: HttpRequest, project: Project) -> HttpResponseBase:
    context = _controls(request, project, Topic.Kind.RECOMMENDATION)
    topics = _filtered(request, topics_of(project, Topic.Kind.RECOMMENDATION))
    if request.GET.get("view") == "table":
        context["rows"] = paged(request, with_owners(project, topics))
    else:
        columns = {status: with_owners(project, topics.filter(status=status)) for status in context["statuses"]}
        context["columns"] = [(status, cards[:_CARDS], len(cards)) for status, cards in columns.items()]
    return page(request, project, "work/recommendations.html", context | {"total": topics.count()})


@project_view
def plan(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter(request.GET)
    series = pick_series(all_series(project), filters.chosen.get("rubric"), filters.chosen.get("judge"))
    if series is None:
        raise Http404
    disposition = {"Content-Disposition": content_disposition_header(True, f"{project.slug}-plan.md") or ""}
    return HttpResponse(
        write_plan(series, series.narrowed(filters)), "text/markdown; charset=utf-8", headers=disposition
    )
