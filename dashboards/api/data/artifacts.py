from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import Field

from dashboards.api.common.auth import project_for
from dashboards.api.common.inputs import Page, Words
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import GONE, Out, Time
from dashboards.api.common.shapes import Original, Run, run_page
from dashboards.queries import lists
from dashboards.queries.filters import all_series, pick_series
from dashboards.services import grading
from evaluations import models
from evaluations.models import Role
from evaluations.services import edits

router = Router(tags=["Sessions, skills and other artifacts"])


class Graded(Out):
    id: int
    judge: str
    overall: float | None
    band: str
    partial: bool


class Version(Out):
    id: int
    artifact_id: int
    upload_id: int
    name: str
    occurred_at: Time
    metrics: dict[str, Any]
    findings: list[dict[str, Any]] = Field(description="Faults in its frontmatter, or files that could not be read.")


class Artifact(Out):
    id: int
    kind: str
    key: str = Field(description="A skill's path, a hash for a session, or else the subject.")
    name: str
    is_gone: bool = Field(description="A skill that its repository no longer has.")
    url: str
    version: Version | None = Field(description="The latest.")
    run: Graded | None = Field(description="The latest. In the list of skills, the one that ranks it.")


class File(Out):
    path: str
    size: int
    original: Original | None = Field(description="Null where only the name and the size were kept.")


def _shape(artifact: models.Artifact, run: models.Run | None) -> dict[str, Any]:
    return vars(artifact) | {"url": artifact.get_absolute_url(), "version": artifact.snapshot, "run": run}


def _page(project: models.Project, artifacts: QuerySet[models.Artifact], page: Page) -> dict[str, Any]:
    rows = listed(artifacts.select_related("snapshot").defer("snapshot__manifest"), page)
    runs = project.runs.in_bulk([artifact.latest for artifact in rows["items"] if artifact.latest])
    return rows | {"items": [_shape(artifact, runs.get(artifact.latest)) for artifact in rows["items"]]}


def _artifact(request: HttpRequest, slug: str, pk: int, least: Role = Role.VIEWER) -> models.Artifact:
    return get_object_or_404(project_for(request, slug, least).artifacts, pk=pk)


@router.get("/projects/{slug}/sessions", response=Listed[Artifact])
def list_sessions(
    request: HttpRequest, slug: str, page: Query[Page], q: Words = "", unreported: bool = False
) -> dict[str, Any]:
    """List the sessions, newest first. `unreported` keeps those that came with no reflection."""
    project = project_for(request, slug)
    return _page(project, lists.with_latest(lists.sessions(project, q, unreported=unreported)), page)


@router.get("/projects/{slug}/skills", response=Listed[Artifact])
def list_skills(request: HttpRequest, slug: str, page: Query[Page], q: Words = "", judge: Words = "") -> dict[str, Any]:
    """List the skills, best first, by one judge."""
    project = project_for(request, slug)
    series = pick_series([series for series in all_series(project) if series.rubric.grades == "skill"], None, judge)
    return _page(project, lists.skills(project, q, series.runs if series else project.runs.none()), page)


@router.get("/projects/{slug}/examined", response=Listed[Artifact])
def list_examined(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    """List the outputs, analyses and stories that were evaluated, newest first."""
    project = project_for(request, slug)
    return _page(project, lists.examined(project), page)


@router.get("/projects/{slug}/artifacts/{int:id}", response=Artifact)
def get_artifact(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    artifact = _artifact(request, slug, id)
    return _shape(artifact, artifact.runs.order_by("occurred_at", "pk").last())


@router.delete("/projects/{slug}/artifacts/{int:id}", response=GONE)
def delete_artifact(request: HttpRequest, slug: str, id: int) -> None:
    """Delete an artifact, with its files and all of its runs."""
    edits.delete_artifact(_artifact(request, slug, id, Role.EDITOR))


@router.get("/projects/{slug}/artifacts/{int:id}/runs", response=Listed[Run])
def list_artifact_runs(request: HttpRequest, slug: str, id: int, page: Query[Page]) -> HttpResponse:
    artifact = _artifact(request, slug, id)
    return run_page(artifact.project, lists.sorted_runs(artifact.runs.all(), "-time"), page)


@router.get("/projects/{slug}/artifacts/{int:id}/versions", response=Listed[Version])
def list_versions(request: HttpRequest, slug: str, id: int, page: Query[Page]) -> dict[str, Any]:
    """List an artifact's versions, the last stored first."""
    return listed(_artifact(request, slug, id).snapshots.defer("manifest").order_by("-pk"), page)


@router.get("/projects/{slug}/versions/{int:id}/files", response=Listed[File])
def list_version_files(request: HttpRequest, slug: str, id: int, page: Query[Page]) -> dict[str, Any]:
    version = get_object_or_404(grading.versions_of(project_for(request, slug)), pk=id)
    kept = {file.path: file for file in version.originals.all()}
    sizes = {path: file.size for path, file in kept.items()} | version.manifest
    return listed(sorted(sizes), page, lambda path: {"path": path, "size": sizes[path], "original": kept.get(path)})
