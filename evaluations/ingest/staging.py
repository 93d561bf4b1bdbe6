"""Keeps a web upload safe until its job has read it.

An upload is a manifest, with one JSON line for each file, and a bundle: the content of the files that
were sent, end to end. So 30,000 files are one request, and a PDF costs only its line.
"""

import json
import secrets
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import IO, Any, cast

from django.core.files import File as DjangoFile
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, OperationalError, connection, transaction

from evaluations.core import limits
from evaluations.core.errors import Conflict, Refusal
from evaluations.core.files import File, Folder
from evaluations.core.storable import storable
from evaluations.ingest.archives.streams import joined, slice_of
from evaluations.ingest.archives.unpack import Unpacker, looks_like_archive
from evaluations.ingest.pipeline import ingest, settle
from evaluations.jobs import queue
from evaluations.models import Job, Upload

_KEPT = "kept"  # Among the arguments of a failed job, once what it did store has been settled.
_DAMAGED = "The upload arrived damaged: its list of files does not match its content. Send it again."


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    size: int
    modified: float | None = None
    sent: bool = True


def parse_manifest(lines: Iterable[bytes]) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        limits.FILES.check(number)
        try:
            path, size, modified, sent = json.loads(line[:10_000])
            entry = Entry(storable(path), int(size), modified and float(modified), bool(sent))
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise Refusal(_DAMAGED) from error
        if not 0 <= entry.size < 2**53:
            raise Refusal(_DAMAGED)
        yield entry


def accept(
    upload: Upload,
    parts: "list[DjangoFile[Any]]",
    entries: list[Entry] | None = None,
    job: str = "upload",
    **arguments: object,
) -> None:
    """Store the files, then the upload and its job. Without `entries`, each part is one file."""
    entries = [Entry(storable(part.name or "file"), part.size) for part in parts] if entries is None else entries
    size = sum(part.size for part in parts)
    limits.UPLOAD_BYTES.check(size)
    limits.FILES.check(len(entries))
    if size != sum(entry.size for entry in entries if entry.sent):
        raise Refusal(_DAMAGED)
    tops = list(dict.fromkeys(entry.path.partition("/")[0] for entry in entries))
    upload.title = (upload.title or ", ".join(tops[:3]) + (f" and {len(tops) - 3:,} more" if tops[3:] else ""))[:200]
    upload.staged_as = secrets.token_hex(16)
    manifest = "".join(json.dumps([e.path, e.size, e.modified, e.sent]) + "\n" for e in entries)
    bundle = DjangoFile(joined([(cast(IO[bytes], part), 0, part.size) for part in parts]), "bundle")
    bundle.size = size
    try:
        default_storage.save(_name(upload, "bundle"), bundle)
        default_storage.save(_name(upload, "manifest"), ContentFile(manifest.encode()))
        with transaction.atomic():
            upload.job = queue.create(upload.project, job, **arguments)
            upload.save()
    except BaseException as error:
        # A server may have committed before its connection broke. If it did not, the files are tidied away later.
        if not (isinstance(error, OperationalError) and connection.vendor != "sqlite"):
            discard(upload)
        raise


def accept_once(upload: Upload, parts: "list[DjangoFile[Any]]", entries: list[Entry] | None) -> Upload:
    """Gives the upload that its sender first made with this key, which may be this one."""
    same = upload.project.uploads.filter(user=upload.user_id, key=upload.key).exclude(key="").select_related("job")
    if upload.key and (first := same.first()):
        return first
    try:
        accept(upload, parts, entries)
    except IntegrityError:
        return same.get()  # A retry overtook it.
    return upload


def run(job: Job, claim: queue.Claim) -> None:
    upload = Upload.objects.select_related("project").get(job=job)
    with Unpacker() as unpacker:
        root = unpack(upload, unpacker)
        upload.files_total = sum(1 for _ in root.walk())
        upload.save(update_fields=["files_total"])
        ingest(upload, lambda search: search.upload(root), before_commit=claim.confirm)


def can_retry(upload: Upload) -> bool:
    """Return whether its job failed through no fault of its files, which are then kept until it is undone."""
    job = upload.job
    if job is None or job.status != Job.Status.FAILED or not upload.staged_as or upload.undone_at:
        return False
    # A sprint's files hold its variables, which may be passwords.
    return queue.REFUSED not in job.arguments and job.arguments.get("protocol") != "sprint"


def retry(upload: Upload) -> None:
    """Go on reading an upload that failed, from where it stopped."""
    with transaction.atomic():
        upload.project.lock()
        upload.refresh_from_db()
        if not (upload.job and can_retry(upload)):
            raise Conflict("Only an upload that failed for a passing fault can be tried again.")
        queue.restart(upload.job, {key: value for key, value in upload.job.arguments.items() if key != _KEPT})
        upload.job.refresh_from_db()


def clear_ended() -> None:
    """Remove the staged files of every job that has ended for good, even one whose worker died."""
    ended = Upload.objects.filter(job__status__in=(Job.Status.DONE, Job.Status.FAILED)).exclude(staged_as="")
    for upload in ended.select_related("project", "job"):
        assert upload.job is not None
        if upload.items_done and not upload.finished_at and _KEPT not in upload.job.arguments:
            settle(upload.project)
        if not can_retry(upload):
            discard(upload)
            Upload.objects.filter(pk=upload.pk).update(staged_as="")
        elif _KEPT not in upload.job.arguments:
            failed = Job.objects.filter(pk=upload.job.pk, status=Job.Status.FAILED)
            failed.update(arguments=upload.job.arguments | {_KEPT: True})


def unpack(upload: Upload, unpacker: Unpacker) -> Folder:
    """Open an upload's staged files. Every archive is opened before anything is stored, so crossing a limit leaves
    nothing partial.
    """
    bundle = cast(IO[bytes], unpacker.enter_context(closing(default_storage.open(_name(upload, "bundle")))))
    root, offset = Folder(), 0
    with default_storage.open(_name(upload, "manifest")) as manifest:
        for entry in parse_manifest(manifest):
            unpacker.tally.add_file(entry.path, 0)
            opener = slice_of(bundle, offset, entry.size) if entry.sent else None
            unpacker.add(root, entry.path, File("", entry.size, entry.modified, opener))
            offset += entry.size * entry.sent
    for folder in list(root.folders.values()):
        unpacker.open_inner(folder)
    for name, file in list(root.files.items()):
        if looks_like_archive(file):
            unpacker.mount(root, name, 1)
    return root


def discard(upload: Upload) -> None:
    for part in ("bundle", "manifest") if upload.staged_as else ():
        default_storage.delete(_name(upload, part))


def _name(upload: Upload, part: str) -> str:
    return f"uploads/{upload.staged_as}.{part}"
