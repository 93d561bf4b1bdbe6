from typing import Annotated, Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import File, Form, Header, Query, Router, Status, UploadedFile
from pydantic import BaseModel, Field

from dashboards.api.common.auth import caller_of, project_for
from dashboards.api.common.errors import ApiError
from dashboards.api.common.inputs import Body, Page, Stamp
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import Out, Time
from dashboards.queries import lists
from evaluations.core.errors import Refusal
from evaluations.ingest import staging
from evaluations.models import Job, ReceiptLine, Role, Upload
from evaluations.services import access, edits

router = Router(tags=["Uploads"])
MOST_PROBLEMS = 1000
Key = Annotated[str, Header(alias="Idempotency-Key", max_length=255)]


class Problem(BaseModel):
    path: str
    message: str


class Summary(Out):
    id: int
    status: Literal["queued", "running", "done", "failed"]
    title: str
    url: str = Field(description="The path of its receipt page.")
    created_at: Time
    undone: bool
    created: int = Field(description="Runs, as are `updated` and `unchanged`.")
    updated: int
    unchanged: int


class Receipt(Summary):
    runs: list[int] = Field(description="The ids of all of those runs that still exist.")
    problems: list[Problem] = Field(description=f"The first {MOST_PROBLEMS:,}, after a failed job's own error.")
    notes: list[Problem] = Field([], description=f"The first {MOST_PROBLEMS:,} of what was assumed, left or asked.")


class PastUpload(Summary):
    problem_count: int


class Answer(Body):
    same: bool = Field(description="True joins the two into one series, and false parts them.")


class Sending(Stamp):
    automatic: list[str] = Field([], max_length=100, description="The keys of labels that only new runs get.")


class Line(Out):
    kind: str
    outcome: str
    path: str
    message: str
    run_id: int | None
    artifact_id: int | None
    id: int | None = None
    is_joined: bool | None = Field(None, description="For a question: whether the two are one series now.")


def _summary(upload: Upload, counts: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": upload.pk,
        "status": str(upload.status),
        "title": upload.title,
        "url": upload.get_absolute_url(),
        "created_at": upload.created_at,
        "undone": upload.undone_at is not None,
        **{outcome.value: counts[outcome] for outcome in lists.STORED},
    }


def receipt(upload: Upload) -> dict[str, Any]:
    """Return an upload's receipt. The status was read before the lines, so a finished upload's figures are final."""
    counts = upload.counts()["run"]
    problems = list(upload.lines.filter(outcome="problem").order_by("pk").values("path", "message")[:MOST_PROBLEMS])
    if upload.job and upload.status == Job.Status.FAILED:
        problems.insert(0, {"path": upload.title, "message": upload.job.error})
    return _summary(upload, counts) | {
        "runs": list(upload.lines.exclude(run=None).order_by("run").values_list("run", flat=True).distinct()),
        "problems": problems,
        "notes": upload.notes(MOST_PROBLEMS),
    }


@router.post("/projects/{slug}/uploads", response={202: Receipt})
def create_upload(
    request: HttpRequest,
    slug: str,
    stamp: Form[Sending],
    file: File[list[UploadedFile]] = [],  # noqa: B006  (django-ninja copies it)
    manifest: File[UploadedFile | None] = None,
    key: Key = "",
) -> Status[dict[str, Any]]:
    """Start an upload. Each `file` is a report or an archive. With a `manifest`, they are its files' content end to
    end.

    The answer comes once the files are safely stored. The same `Idempotency-Key` again gives the same upload.
    """
    upload = Upload(project=project_for(request, slug, Role.EDITOR), user=caller_of(request).user, **stamp.fields())
    upload.automatic_labels = [label for label in upload.labels if label in stamp.automatic]
    upload.key = access.digest_of(key) if key else ""
    entries = list(staging.parse_manifest(manifest)) if manifest else None
    if not (file or entries):
        raise Refusal("Send a report or an archive as a multipart file named `file`, as with curl -F file=@PATH.")
    return Status(202, receipt(staging.accept_once(upload, list(file), entries)))


@router.get("/projects/{slug}/uploads", response=Listed[PastUpload])
def list_uploads(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    """List the uploads, newest first."""
    uploads = lists.uploads(project_for(request, slug))
    return listed(uploads, page, lambda u: _summary(u, u.summary) | {"problem_count": u.summary["problems"]})


def _upload(request: HttpRequest, pk: int, least: Role = Role.VIEWER) -> Upload:
    project = project_for(request, caller_of(request).project.slug, least)
    return get_object_or_404(project.uploads.select_related("job"), pk=pk)


@router.get("/uploads/{int:id}", response=Receipt)
def get_upload(request: HttpRequest, id: int) -> dict[str, Any]:
    """Ask until `status` is `done` or `failed`."""
    return receipt(_upload(request, id))


@router.get("/uploads/{int:id}/lines", response=Listed[Line])
def list_upload_lines(request: HttpRequest, id: int, page: Query[Page]) -> dict[str, Any]:
    """List what became of each report, artifact and file."""
    return listed(_upload(request, id).lines_in_order(), page)


@router.post("/uploads/{int:id}/lines/{int:line}/answer", response=Line)
def answer_question(request: HttpRequest, id: int, line: int, body: Answer) -> ReceiptLine:
    """Answers a line whose outcome is `question`. It may be answered again."""
    lines = _upload(request, id, Role.EDITOR).lines_in_order()
    edits.answer(get_object_or_404(lines, pk=line, outcome="question"), same=body.same)
    return lines.get(pk=line)


@router.post("/uploads/{int:id}/undo", response=Receipt)
def undo_upload(request: HttpRequest, id: int) -> dict[str, Any]:
    """Removes what it added, unless a later upload sent that too, and puts back what it replaced."""
    upload = _upload(request, id, Role.EDITOR)
    if upload.why_not_undo:
        raise ApiError(409, upload.why_not_undo)
    edits.undo(upload)
    return receipt(upload)


@router.post("/uploads/{int:id}/retry", response=Receipt)
def retry_upload(request: HttpRequest, id: int) -> dict[str, Any]:
    """Go on reading an upload that failed for a passing fault, such as an outage of the file store."""
    upload = _upload(request, id, Role.EDITOR)
    staging.retry(upload)
    return receipt(upload)
