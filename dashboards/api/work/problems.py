"""Fix first, moves between problems, and grouping by a model."""

from datetime import date
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import Field

from dashboards.api.common.auth import author, project_for
from dashboards.api.common.inputs import Body, Id, Page
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import Out
from dashboards.services import work
from dashboards.services.actions import model_grouping
from dashboards.topics.problems import membership
from dashboards.topics.problems.fix_first import USUAL_LENGTH, fix_first, problem_of
from dashboards.topics.problems.problem import Group
from evaluations.models import Role

router = Router(tags=["Problems"])


class Quoted(Out):
    run: int
    name: str
    text: str


class TrendPoint(Out):
    run: int
    value: float


class FixFirstEntry(Out):
    id: int = Field(description="The id of the bug or recommendation to act on.")
    title: str
    why: str
    group: Group
    runs: int = Field(description="How many recent sessions it hits, each counted once. For lint, how many skills.")
    of: int
    recurring: bool
    regressed: bool = Field(description="It has been seen since its latest fix.")
    may_be_back: bool = Field(description="It resembles a resolved bug.")
    may_be_covered: bool = Field(description="One of its members was fixed, and no run since has it.")
    priority: int
    due: date | None
    owner: str | None
    measure: str | None
    points: float | None = Field(description="What the runs it hits lose of the overall, in the criterion concerned.")
    files: list[str]
    bugs: list[int]
    recommendations: list[int]
    evidence: list[Quoted]
    trend: list[TrendPoint] = Field(description="The measure in recent runs, oldest first.")
    url: str


class ProblemList(Listed[FixFirstEntry]):
    folded: int = Field(description="How many are folded away. They are listed, last, only with `all`.")


class ShortPage(Page):
    limit: int = Field(USUAL_LENGTH, ge=1, le=500)


class Placement(Body):
    beside: Id | None = Field(description="A member of the problem that it joins. Null takes it out of its problem.")
    reason: str = Field("", max_length=400)


class Grouping(Body):
    limit: int = Field(model_grouping.USUAL_MOST, ge=1, le=5000, description="The most new items to read.")


class GroupingState(Out):
    id: int
    status: str = Field(description="queued, running, done or failed.")
    message: str = Field(description="What was done, or why it failed.")
    model: str | None = None
    read: int = 0
    merged: int = 0
    moved: int = 0
    held_back: int = Field(0, description="Rulings that were not followed, since people had decided otherwise.")
    left: int = Field(0, description="New items that were past the limit.")


@router.get("/projects/{slug}/next", response=ProblemList)
def list_problems(request: HttpRequest, slug: str, page: Query[ShortPage], all: bool = False) -> dict[str, Any]:
    """List what to fix, best first, as `evalsite next --json` does."""
    listing = fix_first(project_for(request, slug), with_folded=all, fresh=True)
    return listed(listing.problems, page, work.problem_json) | {"folded": listing.folded}


@router.get("/projects/{slug}/topics/{int:id}/problem", response=FixFirstEntry)
def get_problem(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    """Return the problem that a bug or a recommendation is in."""
    return work.problem_json(problem_of(get_object_or_404(project_for(request, slug).topics, pk=id), fresh=True))


@router.post("/projects/{slug}/topics/{int:id}/move", response=FixFirstEntry)
def move_topic(request: HttpRequest, slug: str, id: int, body: Placement) -> dict[str, Any]:
    """Move a bug or a recommendation into a problem, or out of one. Return the problem that it is then in."""
    topics = project_for(request, slug, Role.EDITOR).topics
    topic = get_object_or_404(topics, pk=id)
    beside = None if body.beside is None else get_object_or_404(topics, pk=body.beside)
    membership.move(topic, beside, author(request), body.reason.strip())
    return work.problem_json(problem_of(topic, fresh=True))


@router.post("/projects/{slug}/groupings", response={202: GroupingState})
def start_grouping(request: HttpRequest, slug: str, body: Grouping) -> Status[dict[str, object]]:
    """Have the server's model read the new bugs and recommendations, merge repeats, and put the rest under problems."""
    job = model_grouping.start(project_for(request, slug, Role.EDITOR), body.limit)
    return Status(202, model_grouping.state_of(job))


@router.get("/projects/{slug}/groupings/{int:id}", response=GroupingState)
def get_grouping(request: HttpRequest, slug: str, id: int) -> dict[str, object]:
    return model_grouping.state_of(get_object_or_404(project_for(request, slug).jobs, kind="group", pk=id))
