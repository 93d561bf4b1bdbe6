from datetime import date
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import Field

from dashboards import models
from dashboards.api.common.auth import author, project_for
from dashboards.api.common.errors import ApiError
from dashboards.api.common.inputs import Body, Day, Page, checked
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import GONE, Out, Time, json_response
from dashboards.api.common.selection import WhichSeries
from dashboards.api.insights.shifts import Shift, Step, shift_json
from dashboards.api.work.problems import FixFirstEntry
from dashboards.forms import NoteForm
from dashboards.queries import levels
from dashboards.queries.filters import all_series
from dashboards.services import attention, results
from dashboards.services.plan import MATRIX_RUNS, plan_json
from evaluations.models import Role

router = Router(tags=["Trends"])


class Series(Out):
    rubric: str
    judge: str
    count: int


class Point(Out):
    run: int
    name: str
    occurred_at: Time
    overall: float | None
    band: str
    partial: bool


class BandChange(Out):
    index: int
    before: str
    after: str


class Trend(Out):
    rubric: str
    judge: str
    points: list[Point]
    band_changes: list[BandChange]
    shifts: list[Step]
    enough_runs: bool = Field(description="Whether a shift could be looked for at all.")


class Level(Out):
    mean: float
    runs: int
    change: float | None = Field(description="From the mean of the runs before those.")


class Overview(Out):
    rubric: str
    judge: str
    level: Level | None = Field(description="Of the series' latest runs. Of several skills, of each one's current run.")
    criteria: dict[str, Level] = Field(description="The one that costs most points is first.")
    new_shifts: list[Shift] = Field(description="This and the rest are from the whole project: five at most of each.")
    regressed: list[int] = Field(description="Ids of bugs.")
    verdicts: list[int] = Field(description="Ids of recommendations with a fresh verdict.")
    unowned: int = Field(description="How many recommendations need an owner.")


class Plan(Out):
    markdown: str
    problems: list[FixFirstEntry] = []
    left_out: int = Field(0, description="How many problems are further down the list, or folded away.")


class NewNote(Body):
    day: Day
    text: str = Field(max_length=300)


class Note(Out):
    id: int
    day: date
    text: str
    author: str


@router.get("/projects/{slug}/series", response=Listed[Series])
def list_series(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    """List each rubric and judge that has runs."""
    return listed(all_series(project_for(request, slug)), page, lambda series: series.key | {"count": series.count})


@router.get("/projects/{slug}/trend", response=Trend)
def get_trend(request: HttpRequest, slug: str, which: Query[WhichSeries]) -> HttpResponse:
    """Return what `evalsite trend --json` prints."""
    return json_response(results.trend(*which.of(project_for(request, slug))))


@router.get("/projects/{slug}/overview", response=Overview)
def get_overview(request: HttpRequest, slug: str, which: Query[WhichSeries]) -> dict[str, Any]:
    project = project_for(request, slug)
    series, runs = which.of(project)
    current, needed = levels.current(series, runs), attention.needed(project, all_series(project))
    return {
        **series.key,
        "level": current.overall,
        "criteria": {criterion.key: level for criterion, level, _ in current.criteria},
        "new_shifts": list(map(shift_json, needed["new_shifts"])),
        "regressed": [bug.pk for bug in needed["regressed"]],
        "verdicts": [topic.pk for topic in needed["verdicts"] if topic.kind == models.Topic.Kind.RECOMMENDATION],
        "unowned": needed["unowned"],
    }


@router.get("/projects/{slug}/plan", response=Plan)
def get_plan(
    request: HttpRequest,
    slug: str,
    which: Query[WhichSeries],
    last: int = Query(MATRIX_RUNS, ge=1, le=10_000),  # type: ignore[type-arg]
) -> dict[str, Any]:
    """Return what `evalsite plan --json` prints. `last` is how many runs its matrix has."""
    series, runs = which.of(project_for(request, slug))
    plan = plan_json(series, runs, last, one_rubric=which.rubric is not None)
    if not (runs.exists() or plan["problems"]):
        raise ApiError(404, "No runs fit, so there is no plan. Upload some, or ask for another series.")
    return plan


@router.get("/projects/{slug}/notes", response=Listed[Note])
def list_notes(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    return listed(project_for(request, slug).notes.order_by("day", "pk"), page)


@router.post("/projects/{slug}/notes", response={201: Note})
def create_note(request: HttpRequest, slug: str, body: NewNote) -> Status[models.Note]:
    """Add a note. It is pinned to its day on the charts."""
    project = project_for(request, slug, Role.EDITOR)
    return Status(201, project.notes.create(author=author(request), **checked(NoteForm(body.model_dump()))))


@router.delete("/projects/{slug}/notes/{int:id}", response=GONE)
def delete_note(request: HttpRequest, slug: str, id: int) -> None:
    get_object_or_404(project_for(request, slug, Role.EDITOR).notes, pk=id).delete()
