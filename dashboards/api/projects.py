from typing import Any, Literal

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from dashboards.api.auth import Caller, caller_of
from dashboards.api.inputs import Page
from dashboards.api.lists import Listed, listed

router = Router(tags=["Projects"])
RoleName = Literal["viewer", "editor", "admin"]


class Project(BaseModel):
    slug: str
    name: str
    url: str
    role: RoleName = Field(description="What this token may do there.")


def _project(caller: Caller) -> dict[str, Any]:
    project = caller.project
    return {
        "slug": project.slug,
        "name": project.name,
        "url": project.get_absolute_url(),
        "role": caller.role.name.lower(),
    }


@router.get("/projects", response=Listed[Project])
def list_projects(request: HttpRequest, page: Query[Page]) -> Any:
    """A token belongs to one project, so that is the whole list."""
    return listed([caller_of(request)], page, _project)
