"""Links and downloads, which pages and the API give alike."""

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from evaluations.ingest.storage import originals
from evaluations.models import Original, Project, Run
from evaluations.services import export
from evaluations.transactions import streamed_at_one_moment

_IMAGES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}


def full_url(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def served(file: Original) -> FileResponse:
    if not originals.exists(file):
        raise Http404
    stream = default_storage.open(file.storage_name)
    head = stream.read(4)
    stream.seek(0)
    # Only a real bitmap is shown in place. Anything else could be a page.
    image = next((kind for mark, kind in _IMAGES.items() if head.startswith(mark)), None)
    name = "".join(ch for ch in file.name if ch.isprintable())
    return FileResponse(
        stream, as_attachment=not image, filename=name, content_type=image or "application/octet-stream"
    )


def exported(project: Project, runs: QuerySet[Run], kind: str) -> StreamingHttpResponse:
    formats = {"csv": (export.as_csv, "text/csv; charset=utf-8"), "json": (export.as_json, "application/json")}
    write, content_type = formats[kind]
    headers = {"Content-Disposition": content_disposition_header(True, f"{project.slug}-runs.{kind}")}
    return StreamingHttpResponse(streamed_at_one_moment(write(runs)), content_type, headers=headers)
