from typing import Any

from django.db import transaction
from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field

from dashboards import github
from dashboards.api.common.auth import Caller, caller_of, project_for
from dashboards.api.common.inputs import Body, Page, checked
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import GONE, Out
from dashboards.api.common.shapes import RoleShown
from dashboards.forms import ProjectForm, RepositoryForm
from dashboards.models import Repository
from dashboards.services.actions import model_grouping
from evaluations.models import Role
from evaluations.services import edits

router = Router(tags=["Projects"])


class Project(Out):
    slug: str
    name: str
    url: str
    role: RoleShown = Field(description="What this token may do there.")


class ProjectDetail(Project):
    repository: str | None
    groups_after_upload: bool = False


class ProjectChange(Body):
    name: str | None = Field(None, max_length=100)
    repository: str | None = Field(None, max_length=250, description="As owner/name, or its address. Empty clears it.")
    groups_after_upload: bool | None = Field(None, description="Whether the model groups each upload's new items.")


def _project(caller: Caller) -> dict[str, Any]:
    project = caller.project
    return {"slug": project.slug, "name": project.name, "url": project.get_absolute_url(), "role": caller.role}


@router.get("/projects", response=Listed[Project])
def list_projects(request: HttpRequest, page: Query[Page]) -> dict[str, Any]:
    """List the token's projects. A token belongs to one project, so that is the whole list."""
    return listed([caller_of(request)], page, _project)


@router.get("/projects/{slug}", response=ProjectDetail)
def get_project(request: HttpRequest, slug: str) -> dict[str, Any]:
    project = project_for(request, slug)
    stored = Repository.objects.filter(project=project).values_list("url", flat=True).first()
    return _project(caller_of(request)) | {"repository": stored, "groups_after_upload": project.groups_after_upload}


@router.patch("/projects/{slug}", response=ProjectDetail, summary="Change Project (admin)")
def change_project(request: HttpRequest, slug: str, body: ProjectChange) -> dict[str, Any]:
    project = project_for(request, slug, Role.ADMIN)
    with transaction.atomic():
        project.lock()
        if body.name is not None:
            project.name = checked(ProjectForm({"name": body.name}, initial={"name": project.name, "pk": project.pk}))[
                "name"
            ]
            project.save(update_fields=["name"])
        if body.repository is not None:
            link = checked(RepositoryForm({"url": body.repository}), {"url": "repository"})
            github.set_repository(project, link["url"])
        if body.groups_after_upload is not None:
            model_grouping.set_after_upload(project, body.groups_after_upload)
    return get_project(request, slug)


@router.delete("/projects/{slug}", response=GONE, summary="Delete Project (admin)")
def delete_project(request: HttpRequest, slug: str) -> None:
    """Delete the project for good, with all that it holds and its tokens."""
    edits.delete_project(project_for(request, slug, Role.ADMIN))
