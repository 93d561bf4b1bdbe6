from typing import Annotated, Any, Literal

from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import Field

from dashboards.api.common.auth import project_for
from dashboards.api.common.inputs import Body, Case, Id, Page, Words, one_of, time_of
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import GONE, Out, Time, also
from dashboards.api.common.selection import Filters, StrictFilters
from dashboards.api.common.shapes import Original, Run, RunDetail, run_detail, run_page
from dashboards.queries import lists
from dashboards.responses import exported, served
from evaluations import models
from evaluations.core.errors import Refusal, quote
from evaluations.core.labels import parse_labels
from evaluations.models import Role
from evaluations.services import edits

router = Router(tags=["Runs"])
Sort = Annotated[str, one_of(way + key for key in lists.SORTS for way in ("", "-"))]


class Marks(Body):
    labels: dict[str, str | None] = Field({}, max_length=100, description="Others stay. Null or empty removes one.")
    excluded: bool | None = Field(None, description="Whether to leave it out of trends.")
    case: Case | None = Field(None, description="Null or empty goes back to the files' own.")

    def put_on(self, project: models.Project, runs: QuerySet[models.Run]) -> None:
        if wrong := [key for key in self.labels if "=" in key]:
            raise Refusal(f"A label's key cannot hold an equals sign, as {quote(wrong[0])} does.")
        labels = parse_labels(f"{key}={value or ''}" for key, value in self.labels.items())
        if "case" in self.model_fields_set:
            edits.set_case(project, runs, self.case or "")
        if labels:
            edits.relabel(project, runs, labels)
        if self.excluded is not None:
            edits.set_excluded(project, runs, self.excluded)


class RunChange(Marks):
    name: Words | None = Field(None, max_length=500, description="Null or empty goes back to the files' own.")
    subject: Words | None = Field(None, max_length=500, description="Null or empty goes back to the files' own.")
    occurred_at: str | None = Field(None, max_length=100, description="Null goes back to the time that the files give.")


class RunsChange(Marks):
    ids: list[Id] | None = Field(None, max_length=500)
    matching: StrictFilters | None = Field(None, description="Instead of `ids`. With no filter in it, every run.")


class Changed(Out):
    count: int


class Revision(Out):
    id: int
    upload_id: int
    uploaded_at: Time
    overall: float | None
    band: str
    originals: list[Original]


def _run(request: HttpRequest, slug: str, pk: int, least: Role = Role.VIEWER) -> models.Run:
    return get_object_or_404(project_for(request, slug, least).runs.select_related("revision", "snapshot"), pk=pk)


@router.get("/projects/{slug}/runs", response=Listed[Run])
def list_runs(
    request: HttpRequest,
    slug: str,
    filters: Query[Filters],
    page: Query[Page],
    sort: Sort = "-time",
    justifications: bool = True,
) -> HttpResponse:
    """With `justifications=false`, each run's are left empty, which makes a page much smaller."""
    project = project_for(request, slug)
    return run_page(project, lists.sorted_runs(filters.apply(project.runs.all()), sort), page, justifications)


@router.patch("/projects/{slug}/runs", response=Changed)
def change_runs(request: HttpRequest, slug: str, body: RunsChange) -> dict[str, int]:
    """Labels, excludes or includes many at once. `count` is how many matched."""
    project = project_for(request, slug, Role.EDITOR)
    if (body.ids is None) == (body.matching is None):
        raise Refusal("Say which runs with either `ids` or `matching`.")
    runs = body.matching.apply(project.runs.all()) if body.matching else project.runs.filter(pk__in=body.ids or [])
    with transaction.atomic():
        project.lock()
        ids = list(runs.values_list("pk", flat=True))  # As they are now: a new label may alter what matches.
        for start in range(0, len(ids), 10_000):
            body.put_on(project, project.runs.filter(pk__in=ids[start : start + 10_000]))
    return {"count": len(ids)}


@router.get("/projects/{slug}/runs/export", response=list[Run], openapi_extra=also("text/csv"))
def export_runs(
    request: HttpRequest, slug: str, filters: Query[Filters], format: Literal["json", "csv"] = "json"
) -> StreamingHttpResponse:
    """Streams every matching run, oldest first."""
    project = project_for(request, slug)
    return exported(project, filters.apply(project.runs.all()), format)


@router.get("/projects/{slug}/runs/{int:id}", response=RunDetail)
def get_run(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    return run_detail(_run(request, slug, id))


@router.patch("/projects/{slug}/runs/{int:id}", response=RunDetail)
def change_run(request: HttpRequest, slug: str, id: int, body: RunChange) -> HttpResponse:
    run = _run(request, slug, id, Role.EDITOR)
    with transaction.atomic():
        body.put_on(run.project, run.project.runs.filter(pk=id))
        if "occurred_at" in body.model_fields_set:
            edits.set_time(run, time_of(body.occurred_at))
        if names := {key: getattr(body, key) or "" for key in ("name", "subject") if key in body.model_fields_set}:
            edits.rename(run, **names)
    return get_run(request, slug, id)


@router.delete("/projects/{slug}/runs/{int:id}", response=GONE)
def delete_run(request: HttpRequest, slug: str, id: int) -> None:
    """Delete a run, with its revisions and originals, and what it alone graded, unless that is a skill."""
    project = _run(request, slug, id, Role.EDITOR).project
    edits.delete_runs(project, project.runs.filter(pk=id))


@router.get("/projects/{slug}/runs/{int:id}/revisions", response=Listed[Revision])
def list_revisions(request: HttpRequest, slug: str, id: int, page: Query[Page]) -> dict[str, Any]:
    """List a run's revisions, newest first."""
    run = _run(request, slug, id)

    def shape(revision: models.Revision) -> dict[str, Any]:
        files = sorted(revision.originals.all(), key=lambda file: file.pk)
        grade = run.rules.grade(revision.report)
        return vars(revision) | vars(grade) | {"uploaded_at": revision.upload.created_at, "originals": files}

    revisions = run.revisions.select_related("upload").prefetch_related("originals")
    return listed(revisions.order_by("-upload_id", "-pk"), page, shape)


@router.get("/projects/{slug}/runs/{int:id}/originals", response=Listed[Original])
def list_run_originals(request: HttpRequest, slug: str, id: int, page: Query[Page]) -> dict[str, Any]:
    return listed(lists.originals_of(_run(request, slug, id)), page)


@router.get("/projects/{slug}/originals/{int:id}", openapi_extra=also("application/octet-stream", "image/*"))
def download_original(request: HttpRequest, slug: str, id: int) -> FileResponse:
    """Return the file as it came."""
    return served(get_object_or_404(project_for(request, slug).originals, pk=id))
