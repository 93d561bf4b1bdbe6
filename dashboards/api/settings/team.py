from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import Field

from dashboards.api.common.auth import caller_of, project_for
from dashboards.api.common.errors import ApiError
from dashboards.api.common.inputs import Body, Id, Page
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import GONE, Name, Out, Time
from dashboards.api.common.shapes import ROLES, RoleName, RoleShown
from dashboards.responses import full_url
from dashboards.services.actions import invitations, team
from dashboards.topics import owners
from evaluations import models
from evaluations.models import Role

router = Router(tags=["Members (admin)"])


class Member(Out):
    id: int
    user: Name
    role: RoleShown


class MemberChange(Body):
    role: RoleName


class Invitation(Out):
    id: int
    role: RoleShown
    person: Name | None
    sender: Name
    expires_at: Time


class NewInvitation(Body):
    role: RoleName
    person: Id | None = Field(None, description="An owner with no account, whose work they take over.")


class Link(Out):
    id: int
    url: str = Field(description="It works once, and cannot be shown again.")
    expires_at: Time


@router.get("/projects/{slug}/members", response=Listed[Member])
def list_members(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    members = project_for(request, slug, Role.ADMIN).members.select_related("user")
    return listed(members.order_by("user__username"), page)


@router.patch("/projects/{slug}/members/{int:id}", response=Member)
def change_member(request: HttpRequest, slug: str, id: int, body: MemberChange) -> models.Member:
    member = get_object_or_404(project_for(request, slug, Role.ADMIN).members, pk=id)
    team.set_role(member, ROLES[body.role], caller_of(request).user.pk)
    return member.project.members.get(pk=id)


@router.delete("/projects/{slug}/members/{int:id}", response=GONE)
def remove_member(request: HttpRequest, slug: str, id: int) -> None:
    """Their tokens and invitations go too."""
    member = get_object_or_404(project_for(request, slug, Role.ADMIN).members, pk=id)
    team.set_role(member, None, caller_of(request).user.pk)


@router.get("/projects/{slug}/invitations", response=Listed[Invitation])
def list_invitations(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    """List the invitations: those that are neither used nor expired."""
    return listed(invitations.pending(project_for(request, slug, Role.ADMIN)), page)


@router.post("/projects/{slug}/invitations", response={201: Link})
def create_invitation(request: HttpRequest, slug: str, body: NewInvitation) -> Status[dict[str, Any]]:
    project = project_for(request, slug, Role.ADMIN)
    person = None if body.person is None else get_object_or_404(project.people, pk=body.person)
    if person and owners.username_of(person):
        raise ApiError(409, f"{person.name} already has an account.")
    invitation, path = invitations.issue(project, caller_of(request).user, ROLES[body.role], person)
    return Status(201, vars(invitation) | {"url": full_url(request, path)})


@router.delete("/projects/{slug}/invitations/{int:id}", response=GONE)
def withdraw_invitation(request: HttpRequest, slug: str, id: int) -> None:
    get_object_or_404(project_for(request, slug, Role.ADMIN).invitations, pk=id).delete()
