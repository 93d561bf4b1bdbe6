"""What bugs and recommendations share: their history, comments, and rulings on what is the same."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import Field

from dashboards import models
from dashboards.api.common.auth import author, project_for
from dashboards.api.common.errors import ApiError
from dashboards.api.common.inputs import Body, Id, Page
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import Out, Time
from dashboards.api.common.shapes import SaidBug, SaidRecommendation
from dashboards.topics import changes, merging
from dashboards.topics.lists import history
from evaluations.core.errors import Refusal
from evaluations.models import Role

router = Router(tags=["Topics: a bug's or a recommendation's id"])


class Occurrence(Out):
    run_id: int
    occurred_at: Time
    wording_id: int
    said: SaidBug | SaidRecommendation


class Event(Out):
    id: int
    author: str = Field(description="Empty when Evalsite did it.")
    field: str = Field(description="What changed. Empty for a comment.")
    text: str
    created_at: Time


class Wording(Out):
    id: int
    text: str
    times: int


class Decision(Out):
    id: int
    action: str
    topic_id: int
    others: list[int]
    author: str
    reason: str = ""
    created_at: Time


class Outcome(Out):
    id: int = Field(description="The topic that stayed, was split off or came back.")
    title: str


class Comment(Body):
    text: str = Field(max_length=100_000, pattern=r"\S")


class Merge(Body):
    other: Id
    reason: str = Field("", max_length=400)


class Rejection(Body):
    others: list[Id] = Field(min_length=1, max_length=100)
    done: bool = Field(False, description="Also marks it as triaged.")


class Split(Body):
    wording: Id
    exact: bool = Field(
        False, description="Leaves behind the texts that differ from it only in numbers, ids and paths."
    )


def _topic(request: HttpRequest, slug: str, pk: int, least: Role = Role.VIEWER) -> models.Topic:
    return get_object_or_404(project_for(request, slug, least).topics, pk=pk)


def _peers(topic: models.Topic, ids: list[int]) -> list[models.Topic]:
    peers = list(topic.project.topics.filter(pk__in=ids).order_by("pk"))
    if len(peers) < len(set(ids)):
        raise Http404
    if any(other == topic or other.kind != topic.kind for other in peers):
        raise Refusal(f"Name another {topic.kind}.")
    return peers


@contextmanager
def _as_conflict() -> Iterator[None]:
    # What a ruling refuses, it refuses because of an earlier one.
    try:
        yield
    except Refusal as refusal:
        raise ApiError(409, str(refusal)) from refusal


@router.get("/projects/{slug}/topics/{int:id}/occurrences", response=Listed[Occurrence])
def list_occurrences(request: HttpRequest, slug: str, id: int, page: Query[Page]) -> dict[str, Any]:
    """List each time that a run said it, newest first."""
    mentions = history.mentions(_topic(request, slug, id))
    return listed(mentions, page, lambda mention: vars(mention) | {"occurred_at": mention.run.occurred_at})


@router.get("/projects/{slug}/topics/{int:id}/events", response=Listed[Event])
def list_events(request: HttpRequest, slug: str, id: int, page: Query[Page]) -> dict[str, Any]:
    """List its changes and comments, oldest first."""
    return listed(history.events(_topic(request, slug, id)), page)


@router.post("/projects/{slug}/topics/{int:id}/comments", response={201: Event})
def create_comment(request: HttpRequest, slug: str, id: int, body: Comment) -> Status[models.Event]:
    return Status(201, changes.comment(_topic(request, slug, id, Role.EDITOR), author(request), body.text.strip()))


@router.get("/projects/{slug}/topics/{int:id}/wordings", response=Listed[Wording])
def list_wordings(request: HttpRequest, slug: str, id: int, page: Query[Page]) -> dict[str, Any]:
    """List its exact texts, commonest first."""
    return listed(history.wordings(_topic(request, slug, id)), page)


@router.get("/projects/{slug}/topics/{int:id}/decisions", response=Listed[Decision])
def list_decisions(request: HttpRequest, slug: str, id: int, page: Query[Page]) -> dict[str, Any]:
    """List the merges, splits, rejections and moves that can be undone, newest first."""
    decisions = history.decisions(_topic(request, slug, id))
    return listed(decisions, page, lambda row: vars(row) | {"others": sorted(other.pk for other in row.others.all())})


@router.post("/projects/{slug}/topics/{int:id}/merge", response=Outcome)
def merge_topics(request: HttpRequest, slug: str, id: int, body: Merge) -> models.Topic:
    """Merge two topics. The one whose work has gone further stays, or else the one in more runs."""
    topic = _topic(request, slug, id, Role.EDITOR)
    (other,) = _peers(topic, [body.other])
    with _as_conflict():
        return merging.merge(topic, other, author(request), body.reason.strip())


@router.post("/projects/{slug}/topics/{int:id}/reject", response=Outcome)
def reject_repeats(request: HttpRequest, slug: str, id: int, body: Rejection) -> models.Topic:
    """These are never suggested for each other again."""
    topic = _topic(request, slug, id, Role.EDITOR)
    others = _peers(topic, body.others)
    with _as_conflict():
        merging.reject(topic, others, author(request), done=body.done)
    return topic


@router.post("/projects/{slug}/topics/{int:id}/split", response={201: Outcome})
def split_topic(request: HttpRequest, slug: str, id: int, body: Split) -> Status[models.Topic]:
    wording = get_object_or_404(_topic(request, slug, id, Role.EDITOR).wordings, pk=body.wording)
    with _as_conflict():
        return Status(201, merging.split(wording, author(request), exact=body.exact))


@router.post("/projects/{slug}/decisions/{int:id}/undo", response=Outcome)
def undo_decision(request: HttpRequest, slug: str, id: int) -> models.Topic:
    decision = get_object_or_404(models.Decision, topic__project=project_for(request, slug, Role.EDITOR), pk=id)
    with _as_conflict():
        return merging.undo(decision, author(request))
