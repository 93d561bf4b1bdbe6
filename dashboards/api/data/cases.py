from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import Field

from dashboards.api.common import inputs
from dashboards.api.common.auth import project_for
from dashboards.api.common.inputs import Body, Page
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import GONE, Out, Time
from dashboards.queries import lists
from evaluations.models import JoinedCase, Role
from evaluations.services import edits

router = Router(tags=["Runs"])


class Case(Out):
    case: str
    runs: int
    last_run: Time


class NewJoin(Body):
    case: inputs.Case
    into: inputs.Case = Field(description="Another case, or a new name.")


class Join(Out):
    id: int
    case: str
    into: str


@router.get("/projects/{slug}/cases", response=Listed[Case])
def list_cases(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    """List the cases, the most recently run first."""
    return listed(lists.cases(project_for(request, slug)), page, lambda row: row | {"case": row["title"]})


@router.get("/projects/{slug}/case-joins", response=Listed[Join])
def list_case_joins(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    return listed(project_for(request, slug).joined_cases.all(), page)


@router.post("/projects/{slug}/case-joins", response={201: Join})
def join_cases(request: HttpRequest, slug: str, body: NewJoin) -> Status[JoinedCase]:
    """Make one case count as another, in stored runs and in later uploads."""
    return Status(201, edits.join_cases(project_for(request, slug, Role.EDITOR), body.case, body.into))


@router.delete("/projects/{slug}/case-joins/{int:id}", response=GONE)
def part_cases(request: HttpRequest, slug: str, id: int) -> None:
    edits.part_case(get_object_or_404(project_for(request, slug, Role.EDITOR).joined_cases, pk=id))
