"""The content of kept files, in Django's storage."""

from collections.abc import Iterable
from typing import IO, cast

from django.core.files import File as DjangoFile
from django.core.files.storage import default_storage
from django.db import transaction

from evaluations.files import File
from evaluations.models import Original, Project
from evaluations.readers.text import decode


def keep(project: Project, role: str, path: str, file: File) -> Original:
    """Store the content, and give back the row for it, unsaved."""
    original = Original(project=project, role=role, path=path, sha256=file.sha256(), size=file.size)
    if not exists(original):
        with file.open() as stream:
            default_storage.save(original.storage_name, DjangoFile(stream, "original"))
    return original


def exists(original: Original) -> bool:
    return default_storage.exists(original.storage_name)


def as_file(original: Original) -> File:
    return File(
        original.name, original.size, None, lambda: cast(IO[bytes], default_storage.open(original.storage_name))
    )


def text_of(original: Original) -> str:
    return decode(as_file(original).read())


def discard(project: Project, hashes: Iterable[str]) -> None:
    """Delete the content that no row points to any more. Call it after those rows' deletion is committed."""
    with transaction.atomic():
        if Project.objects.filter(pk=project.pk).exists():
            project.lock()  # An ingest checks for its files under the same lock.
        for sha256 in set(hashes):
            if not Original.objects.filter(project_id=project.pk, sha256=sha256).exists():
                default_storage.delete(Original(project_id=project.pk, sha256=sha256).storage_name)
