from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import Field

from dashboards.api.common.auth import caller_of, project_for
from dashboards.api.common.inputs import Body, Page, checked
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import GONE, Name, Out
from dashboards.forms import RuleForm
from dashboards.models import PathRule
from dashboards.services.actions import team
from dashboards.topics import owners
from evaluations.models import Role

router = Router(tags=["People"])


class Person(Out):
    id: int
    name: str
    user: Name | None = Field(description="The account that holds this name, if one does. It may hold several.")
    to_do: int
    owned: int


class Rule(Out):
    id: int
    pattern: str
    person: Name


class NewRule(Body):
    pattern: str = Field(max_length=200, examples=["agents/*"])
    person: str = Field(max_length=150, description="A name. It needs no account.")


def _shape(person: Any) -> dict[str, Any]:
    return {**vars(person), "user": person.account}


@router.get("/projects/{slug}/people", response=Listed[Person])
def list_people(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    """List those who can own work. Naming an owner adds one."""
    return listed(owners.with_workloads(project_for(request, slug)), page, _shape)


@router.delete("/projects/{slug}/people/{int:id}", response=GONE)
def delete_person(request: HttpRequest, slug: str, id: int) -> None:
    """Delete a person, but only someone who owns nothing."""
    team.remove_person(get_object_or_404(project_for(request, slug, Role.EDITOR).people, pk=id))


@router.post("/projects/{slug}/people/{int:id}/claim", response=Person)
def claim_person(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    """Adds this name to those that the token's owner holds, so that its work is theirs too."""
    project = project_for(request, slug, Role.EDITOR)
    team.claim_name(get_object_or_404(project.people, pk=id), caller_of(request).user.pk)
    return _shape(owners.with_workloads(project).get(pk=id))


@router.delete("/projects/{slug}/people/{int:id}/claim", response=GONE, summary="Unlink Person (admin)")
def unlink_person(request: HttpRequest, slug: str, id: int) -> None:
    """Parts this name from its account. The work stays with the name, which can be claimed again."""
    owners.unlink(get_object_or_404(project_for(request, slug, Role.ADMIN).people, pk=id))


@router.get("/projects/{slug}/path-rules", response=Listed[Rule])
def list_path_rules(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    return listed(owners.rules_of(project_for(request, slug)), page)


@router.post("/projects/{slug}/path-rules", response={201: Rule})
def create_path_rule(request: HttpRequest, slug: str, body: NewRule) -> Status[PathRule | None]:
    """Suggests an owner for recommendations whose file fits. It replaces any rule with the same pattern."""
    project = project_for(request, slug, Role.EDITOR)
    rule = checked(RuleForm(body.model_dump()))
    return Status(201, owners.add_rule(project, rule["pattern"], rule["person"]))


@router.delete("/projects/{slug}/path-rules/{int:id}", response=GONE)
def delete_path_rule(request: HttpRequest, slug: str, id: int) -> None:
    get_object_or_404(PathRule, person__project=project_for(request, slug, Role.EDITOR), pk=id).delete()
