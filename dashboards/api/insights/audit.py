from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import Field

from dashboards.api.common.auth import project_for
from dashboards.api.common.inputs import Page, Words
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import Out
from dashboards.api.common.selection import Filters
from dashboards.api.common.shapes import Run, run_page
from dashboards.services import grading

router = Router(tags=["Audit"])


class Rate(Out):
    wrong: int
    of: int
    share: float | None


class Gap(Out):
    what: str
    times: int
    mean: float | None = Field(description="Reported minus true.")
    largest: float | None


class Grader(Out):
    name: str = Field(description="A run's `grader` label, or else its judge.")
    runs: int
    any: Rate
    rates: dict[str, Rate]
    gaps: list[Gap]


class Agreement(Out):
    title: str
    artifacts: int
    bias: float = Field(description="The second judge's score minus the first's, on average.")
    distance: float
    within_one: float
    correlation: float | None = Field(description="Spearman's.")


class Disagreement(Out):
    name: str
    ids: list[int] = Field(description="Of the two runs.")
    gap: float


class JudgePair(Out):
    rubric: str
    judges: list[str]
    artifacts: int
    same_band: float | None
    rows: list[Agreement]
    furthest: list[Disagreement]


@router.get("/projects/{slug}/audit", response=Listed[Run])
def list_flagged_runs(
    request: HttpRequest, slug: str, filters: Query[Filters], page: Query[Page], grader: Words = ""
) -> HttpResponse:
    """List the runs with an audit finding, newest first."""
    project = project_for(request, slug)
    return run_page(project, grading.flagged(filters.apply(project.runs.all()), grader), page)


@router.get("/projects/{slug}/audit/graders", response=Listed[Grader])
def list_graders(request: HttpRequest, slug: str, filters: Query[Filters], page: Query[Page]) -> dict[str, Any]:
    """List how often each grader was wrong, and by how much."""
    project = project_for(request, slug)
    return listed(grading.graders(project, filters.apply(project.runs.all())), page)


@router.get("/projects/{slug}/judges", response=Listed[JudgePair])
def list_judge_pairs(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    """List how far each two judges agree on the artifacts that both graded."""
    pairs = grading.agreement(project_for(request, slug))
    return listed(pairs, page, lambda found: vars(found[1]) | {"rubric": found[0].key})
