"""Who is calling, and the one way from a slug to a project. Only a token counts: never a cookie."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from ninja.security import HttpBearer

from dashboards.api.common import rate_limit
from evaluations.models import Project, Role
from evaluations.services import access


@dataclass(frozen=True)
class Caller:
    user: User
    project: Project
    role: Role


class Bearer(HttpBearer):
    openapi_description = "A project's token, from its Settings or from `evalsite token create`."

    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        token_and_role = access.authenticate(token.strip())
        if token_and_role is None:
            return None
        row, role = token_and_role
        rate_limit.count(row.digest)
        return Caller(row.user, row.project, role)


def caller_of(request: HttpRequest) -> Caller:
    caller: Caller = request.__dict__["auth"]
    return caller


def author(request: HttpRequest) -> str:
    return caller_of(request).user.get_username()


def project_for(request: HttpRequest, slug: str, least: Role = Role.VIEWER) -> Project:
    """Return the token's project. No other project is even looked up, so one that exists cannot be told from one that
    does not.
    """
    caller = caller_of(request)
    if slug != caller.project.slug:
        raise Http404
    if caller.role < least:
        raise PermissionDenied(f"That takes a token with the {least.label.lower()} role.")
    return caller.project
