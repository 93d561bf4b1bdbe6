"""The lists of bugs and recommendations, and the plan made from them."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from dashboards.filters import RunFilter, Series, all_series, pick_series
from dashboards.frames import run_frame
from dashboards.models import Occurrence, Topic
from dashboards.plan import write_plan
from dashboards.views.common import ids, page, paged, project_view
from dashboards.work import suggestions
from dashboards.work.ranking import Spread, ranked, searched, topics_of, with_owners
from evaluations.models import Project, Run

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
    reported = Occurrence.objects.filter(run__project=project, wording__topic__kind=Topic.Kind.BUG)
    with_bugs = set(reported.values_list("run__rubric", "run__judge").distinct())
    every = [series for series in all_series(project) if (series.rubric.key, series.judge) in with_bugs]
    series = pick_series(every, request.GET.get("rubric"), request.GET.get("judge")) or next(iter(every), None)
    context = _controls(request, project, Topic.Kind.BUG) | {"all_series": every, "series": series}
    if series:
        here = Exists(
            reported.filter(wording__topic=OuterRef("pk"), run__rubric=series.rubric.key, run__judge=series.judge)
        )
        found = ranked(_filtered(request, topics_of(project, Topic.Kind.BUG).filter(here)), series.runs)
        rows = paged(request, found)
        context |= {"rows": rows, "bugs": _with_likely(project, series, list(rows)), "chart": _bug_chart(series, found)}
    return page(request, project, "work/bugs.html", context)


def _with_likely(project: Project, series: Series, rows: list[tuple[Topic, Spread]]) -> list[tuple[Topic, Spread, int]]:
    """Each bug with the runs of its likely repeats, which count for nothing until someone confirms them."""
    similar = suggestions.suggestions(project, Topic.Kind.BUG)
    likely = {topic.pk: [one.topic for one in similar.get(topic.pk, ()) if one.likely] for topic, _ in rows}
    hits = _runs_by_topic({*likely, *(pk for group in likely.values() for pk in group)}, series.runs)
    return [(t, spread, len(set().union(*(hits[pk] for pk in likely[t.pk])) - hits[t.pk])) for t, spread in rows]


def _runs_by_topic(topics: set[int], runs: QuerySet[Run]) -> dict[int, set[int]]:
    hits: dict[int, set[int]] = defaultdict(set)
    found = Occurrence.objects.filter(wording__topic__in=topics, run__in=runs.values("pk"))
    for topic, run in found.values_list("wording__topic", "run"):
        hits[topic].add(run)
    return hits


def _bug_chart(series: Series, found: list[tuple[Topic, Spread]]) -> Any:
    from dashboards.charts.work import bugs_by_run

    top = [topic for topic, spread in found[:_CHARTED_BUGS] if spread.runs]
    if not top:
        return None
    latest = series.runs.filter(pk__in=series.runs.order_by("-occurred_at", "-pk").values("pk")[:200])
    hits, frame = _runs_by_topic({topic.pk for topic in top}, latest), run_frame(latest, series.rubric)
    return bugs_by_run(frame, [(topic.title, hits[topic.pk]) for topic in top])


@project_view
def recommendations(request: HttpRequest, project: Project) -> HttpResponseBase:
    context = _controls(request, project, Topic.Kind.RECOMMENDATION)
    rows = with_owners(project, _filtered(request, topics_of(project, Topic.Kind.RECOMMENDATION)))
    if request.GET.get("view") == "table":
        context["rows"] = paged(request, rows)
    else:
        columns = {status: [row for row in rows if row["topic"].status == status] for status in context["statuses"]}
        context["columns"] = [(status, cards[:_CARDS], len(cards)) for status, cards in columns.items()]
    return page(request, project, "work/recommendations.html", context | {"total": len(rows)})


@project_view
def plan(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter(request.GET)
    series = pick_series(all_series(project), filters.chosen.get("rubric"), filters.chosen.get("judge"))
    if series is None:
        raise Http404
    disposition = {"Content-Disposition": content_disposition_header(True, f"{project.slug}-plan.md") or ""}
    return HttpResponse(
        write_plan(series, filters.apply(series.runs)), "text/markdown; charset=utf-8", headers=disposition
    )
