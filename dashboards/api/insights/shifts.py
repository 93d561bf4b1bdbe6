from typing import Annotated, Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import Field

from dashboards.api.common.auth import author, project_for
from dashboards.api.common.inputs import Body, Page, Words, one_of
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import Out, Time
from dashboards.api.common.selection import WhichSeries
from dashboards.api.common.shapes import Difference
from dashboards.models import ShiftReview
from dashboards.queries.frames import run_frame
from dashboards.services import results
from dashboards.services.actions import shift_reviews
from dashboards.services.causes import explain
from dashboards.services.shifts import Reviewed, shifts_in
from evaluations.models import Role

router = Router(tags=["Shifts"])
State = Annotated[str, one_of(ShiftReview.State.values)]


class Step(Out):
    index: int = Field(description="Of the first point at the new level, from 0.")
    before: float
    after: float
    interval: list[float | None] = Field(description="The ends of a 95% interval for the change.")
    runs_before: int
    runs_after: int
    subject: str


class Review(Out):
    state: State
    author: str
    created_at: Time


class Shift(Step):
    run: int = Field(description="The first at the new level.")
    occurred_at: Time
    rubric: str
    judge: str
    measure: str
    judgement: str = Field(description="`better` or `worse`.")
    review: Review | None
    url: str


class Move(Out):
    name: str
    size: Difference
    judgement: str


class LabelChange(Out):
    key: str
    before: str
    after: str


class ExplainedShift(Shift):
    """What changed with it. None of it is shown to be the cause."""

    criteria: list[Move]
    metrics: list[Move]
    labels: list[LabelChange]
    new_bugs: list[int]


class NewReview(Body):
    state: State | None = Field(description="Null takes the review back.")
    measure: Words = "overall"


def shift_json(found: Reviewed) -> dict[str, Any]:
    where = {"run": found.run, "occurred_at": found.at, "measure": found.shift.column, "url": found.url}
    return (
        results.shift(found.shift) | found.series.key | where | {"judgement": found.judgement, "review": found.review}
    )


@router.get("/projects/{slug}/shifts", response=Listed[Shift])
def list_shifts(
    request: HttpRequest, slug: str, which: Query[WhichSeries], page: Query[Page], measure: Words = "overall"
) -> dict[str, Any]:
    """List the shifts of the overall or of one criterion, oldest first."""
    series, runs = which.of(project_for(request, slug))
    shift_reviews.check_measure(measure, series.rubric)
    return listed(shifts_in(series, run_frame(series, runs), measure), page, shift_json)


@router.get("/projects/{slug}/shifts/{int:run}", response=ExplainedShift)
def get_shift(request: HttpRequest, slug: str, run: int, measure: Words = "overall") -> dict[str, Any]:
    """Return the shift that starts at this run, with what changed around it."""
    reviewed = shift_reviews.shift_starting_at(get_object_or_404(project_for(request, slug).runs, pk=run), measure)
    explain([reviewed], run_frame(reviewed.series))
    labels = [{"key": key, "before": before, "after": after} for key, before, after in reviewed.causes["labels"]]
    return (
        shift_json(reviewed)
        | reviewed.causes
        | {"labels": labels, "new_bugs": [bug.pk for bug in reviewed.causes["bugs"]]}
    )


@router.put("/projects/{slug}/shifts/{int:run}/review", response=Shift)
def review_shift(request: HttpRequest, slug: str, run: int, body: NewReview) -> dict[str, Any]:
    first = get_object_or_404(project_for(request, slug, Role.EDITOR).runs, pk=run)
    return shift_json(shift_reviews.review(first, body.measure, body.state, author(request)))
