"""The lists of bugs and recommendations, and the plan made from them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from dashboards.models import Topic
from dashboards.queries.counts import occurrences_in, topic_counts
from dashboards.queries.filters import RunFilter, Series, all_series, case_choices, pick_series
from dashboards.queries.frames import run_frame
from dashboards.schedule import is_refreshing
from dashboards.services.plan import plan_json
from dashboards.topics.lists import suggestions
from dashboards.topics.lists.ranking import UNACCEPTED_LINT, by_share, of_case, searched, topics_of, with_owners
from dashboards.topics.lists.spread import runs_by_bug, stored_spreads
from dashboards.topics.problems.standing import standings
from dashboards.views.common import ids, page, paged, project_view
from dashboards.views.series import chosen_series
from evaluations.models import Project

if TYPE_CHECKING:
    from dashboards.charts.base import Chart

_CHARTED_BUGS, _CHARTED_RUNS = 8, 200
_CARDS = 200


def _filtered(request: HttpRequest, project: Project, kind: str) -> QuerySet[Topic]:
    topics = of_case(topics_of(project, kind), project, request.GET.get("case", ""))
    owner = request.GET.get("owner", "")
    if owner:
        topics = topics.filter(owner=None) if owner == "none" else topics.filter(owner__in=ids([owner]))
    return searched(topics, request.GET.get("q", ""), request.GET.get("status", ""))


def _controls(request: HttpRequest, project: Project, kind: str) -> dict[str, Any]:
    return {
        "kind": kind,
        "statuses": Topic.STATUSES[kind],
        "people": list(project.people.all()),
        "filtered": any(request.GET.get(key) for key in ("q", "status", "owner", "case")),
        "case_field": RunFilter(request.GET)["case"],
        "cases": case_choices(project.runs.all()),
    }


@project_view
def bugs(request: HttpRequest, project: Project) -> HttpResponseBase:
    # A bug stays listed when its runs are excluded.
    all_bugs = topics_of(project, Topic.Kind.BUG)
    places = [*topic_counts(project, all_bugs), *topic_counts(project, all_bugs, excluded=True)]
    with_bugs = {(place.rubric, place.judge) for place in places}
    every = [series for series in all_series(project) if (series.rubric.key, series.judge) in with_bugs]
    context = _controls(request, project, Topic.Kind.BUG) | chosen_series(request, every, or_first=True)
    series = context["series"]
    # Only the series with bugs are offered here, so falling back on the first of them is nobody's choice.
    context.pop("series_choice", None)
    if series and series.key == {key: request.GET.get(key) for key in series.key}:
        context["series_choice"] = series.query
    here = set(all_bugs.filter(origin=Topic.Origin.PERSON).values_list("pk", flat=True))
    here |= {place.topic for place in places if series and (place.rubric, place.judge) == tuple(series.key.values())}
    topics = _filtered(request, project, Topic.Kind.BUG)
    ranking = by_share(project, topics, stored_spreads(project, topics, **series.key if series else {}), among=here)
    rows, marks = paged(request, ranking), standings(project).marks
    likely = _likely_runs(series, [topic.pk for topic, _ in rows]) if series else {}
    context["bugs"] = [(topic, spread, likely.get(topic.pk), marks.get(topic.pk)) for topic, spread in rows]
    context |= {"rows": rows, "refreshing": is_refreshing(project)}
    if series:
        context["chart"] = _bug_chart(series, [topic for topic, spread in ranking[:_CHARTED_BUGS] if spread.runs])
    return page(request, project, "work/bugs.html", context)


def _likely_runs(series: Series, bugs: list[int]) -> dict[int, int]:
    """Return how many more runs each bug's likely repeats have. They count for nothing until they are confirmed."""
    similar = suggestions.stored_suggestions(series.project, Topic.Kind.BUG, bugs)
    repeats = {pk: [other.topic for other in others if other.likely] for pk, others in similar.items()}
    wanted = {bug for pk, others in repeats.items() if others for bug in (pk, *others)}
    run_ids = runs_by_bug(series.project, series.runs, wanted)
    counts = {}
    for pk, others in repeats.items():
        counts[pk] = len({run for bug in others for run in run_ids.get(bug, ())}.difference(run_ids.get(pk, ())))
    return counts


def _bug_chart(series: Series, bugs: list[Topic]) -> "Chart | None":
    from dashboards.charts.work import bugs_by_run

    if not bugs:
        return None
    recent = series.project.runs.filter(pk__in=series.runs.order_by("-occurred_at", "-pk").values("pk")[:_CHARTED_RUNS])
    run_ids = defaultdict(set)
    for topic, run in occurrences_in(recent).values_list("wording__topic", "run"):
        run_ids[topic].add(run)
    return bugs_by_run(run_frame(series, recent), [(bug.title, run_ids[bug.pk]) for bug in bugs])


@project_view
def recommendations(request: HttpRequest, project: Project) -> HttpResponseBase:
    context = _controls(request, project, Topic.Kind.RECOMMENDATION)
    topics = _filtered(request, project, Topic.Kind.RECOMMENDATION)
    context["lint"] = topics.filter(UNACCEPTED_LINT).count()
    topics, marks = topics.filter(~UNACCEPTED_LINT), standings(project).marks
    judges = defaultdict(set)
    for place in topic_counts(project, topics):
        judges[place.topic].add(place.judge)

    def with_judges(cards: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
        return [card | {"judges": sorted(judges[card["topic"].pk])} for card in cards]

    if request.GET.get("view") == "table":
        context["rows"] = paged(request, with_owners(project, topics, marks))
        context["cards"] = with_judges(context["rows"])
    else:
        columns = {status: with_owners(project, topics.filter(status=status), marks) for status in context["statuses"]}
        context["columns"] = [(status, with_judges(cards[:_CARDS]), len(cards)) for status, cards in columns.items()]
    return page(request, project, "work/recommendations.html", context | {"total": topics.count()})


@project_view
def plan(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter(request.GET)
    series = pick_series(
        all_series(project), filters.chosen.get("rubric"), filters.chosen.get("judge"), filters.chosen.get("subject")
    )
    if series is None:
        raise Http404
    disposition = {"Content-Disposition": content_disposition_header(True, f"{project.slug}-plan.md") or ""}
    written = plan_json(series, series.narrowed(filters), one_rubric="rubric" in filters.chosen)
    return HttpResponse(written["markdown"], "text/markdown; charset=utf-8", headers=disposition)
