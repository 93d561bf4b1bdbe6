"""Bugs and recommendations: their lists, and changing one."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status

from dashboards.api.common.auth import author, project_for
from dashboards.api.common.errors import ApiError
from dashboards.api.common.inputs import Page, Words, checked, time_of
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import json_response
from dashboards.api.common.selection import RubricKey
from dashboards.api.work.topic_shapes import (
    Bug,
    BugChange,
    BugDetail,
    BugReport,
    Change,
    NewBug,
    NewRecommendation,
    Recommendation,
    RecommendationChange,
    RecommendationDetail,
    TopicFilters,
    Verdict,
)
from dashboards.forms import TopicForm
from dashboards.models import Topic
from dashboards.responses import full_url
from dashboards.services import work
from dashboards.services.actions import own_work
from dashboards.topics import changes, owners
from dashboards.topics.fixes import cautions, verdicts
from dashboards.topics.lists.ranking import by_share, of_case, searched, topics_of, with_owners
from dashboards.topics.lists.spread import stored_spreads
from evaluations.models import Project, Role

router = Router(tags=["Bugs and recommendations"])
BUG, ADVICE = Topic.Kind.BUG, Topic.Kind.RECOMMENDATION


def _matching(request: HttpRequest, project: Project, kind: str, filters: TopicFilters) -> QuerySet[Topic]:
    topics = searched(of_case(topics_of(project, kind), project, filters.case), filters.q, filters.status or "")
    if filters.owner == "me":
        topics = topics.filter(owner__in=owners.names_of(project, author(request)))
    elif filters.owner is not None:
        topics = topics.filter(owner=None if filters.owner == "none" else filters.owner)
    return topics if filters.triaged is None else topics.filter(triaged=filters.triaged)


def _topic(request: HttpRequest, slug: str, kind: str, pk: int, least: Role = Role.VIEWER) -> Topic:
    return get_object_or_404(project_for(request, slug, least).topics.select_related("owner"), kind=kind, pk=pk)


def _detail(request: HttpRequest, topic: Topic) -> dict[str, Any]:
    return work.topic_json(topic, full_url(request, topic.get_absolute_url()))


def apply_change(request: HttpRequest, topic: Topic, body: Change) -> dict[str, Any]:
    sent = body.model_dump(exclude_unset=True, exclude={"version"})
    if "fixed_at" in sent:
        sent["fixed_at"] = time_of(sent["fixed_at"])
    series = sent.pop("series", None)
    form = TopicForm(topic, sent)
    form.fields = {name: field for name, field in form.fields.items() if name in form.data}
    values = checked(form)
    if series:
        values["series"] = {key: value for key, value in series.items() if value}
    return _detail(request, changes.change(topic, author(request), body.version, **values))


def _add(request: HttpRequest, slug: str, kind: str, body: NewBug) -> Status[dict[str, Any]]:
    topic = own_work.add(project_for(request, slug, Role.EDITOR), kind, author=author(request), **body.model_dump())
    return Status(201, _detail(request, topic))


@router.get("/projects/{slug}/topics/{int:id}", response=RecommendationDetail | BugDetail)
def get_topic(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    """Return a bug or a recommendation, whichever has this id."""
    return _detail(request, get_object_or_404(project_for(request, slug).topics, pk=id))


@router.get("/projects/{slug}/bugs", response=Listed[Bug])
def list_bugs(
    request: HttpRequest,
    slug: str,
    filters: Query[TopicFilters],
    page: Query[Page],
    rubric: RubricKey | None = None,
    judge: Words | None = None,
) -> dict[str, Any]:
    """List the bugs, by the share of runs that each hits. A rubric or a judge keeps only the bugs in its runs."""
    project = project_for(request, slug)
    series = {key: value for key, value in {"rubric": rubric, "judge": judge}.items() if value}
    spreads = stored_spreads(project, topics_of(project, BUG), **series)
    bugs = by_share(project, _matching(request, project, BUG, filters), spreads, among=spreads if series else None)
    return listed(bugs, page, work.shaper(project, BUG))


@router.get("/projects/{slug}/bugs/report", response=BugReport)
def report_bugs(request: HttpRequest, slug: str, occurrences: bool = True) -> HttpResponse:
    """Return every bug at once, as `evalsite bugs --json` prints them."""
    return json_response(work.bug_report(project_for(request, slug), with_occurrences=occurrences))


@router.post("/projects/{slug}/bugs", response={201: BugDetail})
def create_bug(request: HttpRequest, slug: str, body: NewBug) -> Status[dict[str, Any]]:
    """Add a bug of your own. With a measure, it gets a verdict once it is resolved."""
    return _add(request, slug, BUG, body)


@router.get("/projects/{slug}/bugs/{int:id}", response=BugDetail)
def get_bug(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    return _detail(request, _topic(request, slug, BUG, id))


@router.patch("/projects/{slug}/bugs/{int:id}", response=BugDetail)
def change_bug(request: HttpRequest, slug: str, id: int, body: BugChange) -> dict[str, Any]:
    return apply_change(request, _topic(request, slug, BUG, id, Role.EDITOR), body)


@router.get("/projects/{slug}/recommendations", response=Listed[Recommendation])
def list_recommendations(
    request: HttpRequest, slug: str, filters: Query[TopicFilters], page: Query[Page]
) -> dict[str, Any]:
    """List the recommendations, by priority, then due date, then the runs that raise it."""
    project = project_for(request, slug)
    rows = with_owners(project, _matching(request, project, ADVICE, filters))
    shape = work.shaper(project, ADVICE)
    return listed(rows, page, lambda row: shape((row["topic"], row["spread"])))


@router.post("/projects/{slug}/recommendations", response={201: RecommendationDetail})
def create_recommendation(request: HttpRequest, slug: str, body: NewRecommendation) -> Status[dict[str, Any]]:
    """Add a change of your own."""
    return _add(request, slug, ADVICE, body)


@router.get("/projects/{slug}/recommendations/{int:id}", response=RecommendationDetail)
def get_recommendation(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    return _detail(request, _topic(request, slug, ADVICE, id))


@router.patch("/projects/{slug}/recommendations/{int:id}", response=RecommendationDetail)
def change_recommendation(request: HttpRequest, slug: str, id: int, body: RecommendationChange) -> dict[str, Any]:
    return apply_change(request, _topic(request, slug, ADVICE, id, Role.EDITOR), body)


@router.get("/projects/{slug}/bugs/{int:id}/verdict", response=Verdict)
def get_bug_verdict(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    """Return whether resolving the bug moved its measure, with the runs compared."""
    return verdict_of(_topic(request, slug, BUG, id), "the bug is resolved, and someone has set its measure")


@router.get("/projects/{slug}/recommendations/{int:id}/verdict", response=Verdict)
def get_verdict(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    """Return whether the fix moved its measure, with the runs compared."""
    return verdict_of(_topic(request, slug, ADVICE, id), "the recommendation has shipped")


def verdict_of(topic: Topic, condition: str) -> dict[str, Any]:
    if not (topic.watched_since and topic.fixed_at):
        raise ApiError(409, f"There is no verdict until {condition}.")
    watch = verdicts.watch(topic, topic.fixed_at)
    before, after = ([{"run": p.run.pk, "value": p.value} for p in side] for side in (watch.before, watch.after))
    alongside = [other.pk for other in verdicts.shipped_alongside(topic, watch)]
    answer = {"verdict": watch.verdict, "before": before, "after": after, "is_final": watch.is_final}
    return answer | {
        **{field: getattr(topic, field) for field in ("measure", "better", "guessed", "series")},
        "paired": watch.pairs is not None,
        "most_after": watch.most_after,
        "raised": cautions.times_raised(topic, topic.fixed_at),
        "above_zero": cautions.times_above_zero(topic, topic.fixed_at),
        "plain_count": cautions.plain_count(topic, topic.fixed_at),
        "warnings": [*cautions.at_shipping(topic), *cautions.notes(topic, topic.fixed_at, watch)],
        "alongside": alongside,
    }
