from typing import Annotated, Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import File, Form, Header, Router, Status, UploadedFile
from pydantic import BaseModel, Field

from dashboards.api.auth import caller_of, project_for
from dashboards.api.inputs import Stamp
from evaluations import access
from evaluations.errors import Refusal
from evaluations.export import timestamp
from evaluations.ingest import staging
from evaluations.models import Job, Role, Upload

router = Router(tags=["Uploads"])
MOST_PROBLEMS = 1000
Key = Annotated[str, Header(alias="Idempotency-Key", max_length=255)]


class Problem(BaseModel):
    path: str
    message: str


class Receipt(BaseModel):
    id: int
    status: Literal["queued", "running", "done", "failed"]
    title: str
    url: str = Field(description="The path of its receipt page.")
    created_at: str
    undone: bool
    created: int = Field(description="Runs, as are `updated` and `unchanged`.")
    updated: int
    unchanged: int
    runs: list[int] = Field(description="The ids of all of those runs that still exist.")
    problems: list[Problem] = Field(description=f"The first {MOST_PROBLEMS:,}, after a failed job's own error.")


def receipt(upload: Upload) -> dict[str, Any]:
    """The status was read before the lines, so a finished upload's figures are final."""
    counts = upload.counts()["run"]
    problems = list(upload.lines.filter(outcome="problem").order_by("pk").values("path", "message")[:MOST_PROBLEMS])
    if upload.job and upload.status == Job.Status.FAILED:
        problems.insert(0, {"path": upload.title, "message": upload.job.error})
    return {
        "id": upload.pk,
        "status": str(upload.status),
        "title": upload.title,
        "url": upload.get_absolute_url(),
        "created_at": timestamp(upload.created_at),
        "undone": upload.undone_at is not None,
        **{outcome: counts[outcome] for outcome in ("created", "updated", "unchanged")},
        "runs": list(upload.lines.exclude(run=None).order_by("run").values_list("run", flat=True).distinct()),
        "problems": problems,
    }


def new_upload(request: HttpRequest, slug: str, stamp: Stamp) -> Upload:
    return Upload(project=project_for(request, slug, Role.EDITOR), user=caller_of(request).user, **stamp.fields())


@router.post("/projects/{slug}/uploads", response={202: Receipt})
def create_upload(
    request: HttpRequest,
    slug: str,
    stamp: Form[Stamp],
    file: File[list[UploadedFile]] = [],  # noqa: B006  (django-ninja copies it)
    manifest: File[UploadedFile | None] = None,
    key: Key = "",
) -> Any:
    """Each `file` is a report or an archive. With a `manifest`, they are its files' content end to end.

    The answer comes once the files are safely stored. The same `Idempotency-Key` again gives the same upload.
    """
    upload = new_upload(request, slug, stamp)
    upload.key = access.digest_of(key) if key else ""
    entries = list(staging.parse_manifest(manifest)) if manifest else None
    if not (file or entries):
        raise Refusal("Send a report or an archive as a multipart file named `file`, as with curl -F file=@PATH.")
    return Status(202, receipt(staging.accept_once(upload, list(file), entries)))


@router.get("/uploads/{int:id}", response=Receipt)
def get_upload(request: HttpRequest, id: int) -> Any:
    """Ask until `status` is `done` or `failed`."""
    return receipt(get_object_or_404(caller_of(request).project.uploads.select_related("job"), pk=id))
