"""The content of kept files, in Django's storage."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import IO, cast

from django.core.files import File as DjangoFile
from django.core.files.storage import default_storage
from django.db import transaction

from evaluations.core.files import File
from evaluations.models import Original, Project
from evaluations.text.decoding import decode

Keep = Callable[[File], str]
_CHUNK = 500
_IN_MEMORY = 8 << 20


@contextmanager
def keeping(project: Project) -> Iterator[Keep]:
    """Gives a function that stores a file's content and returns its hash. All are stored when the block ends."""
    batch = getattr(default_storage, "batch", None)
    with batch() if batch else nullcontext(_save) as save:
        seen: set[str] = set()

        def keep(file: File) -> str:
            original = Original(project_id=project.pk, sha256=file.sha256())
            if original.sha256 not in seen and not exists(original):
                with file.open() as stream:
                    save(original.storage_name, stream)
            seen.add(original.sha256)
            return original.sha256

        yield keep


def _save(name: str, stream: IO[bytes]) -> None:
    # A storage may measure it or read it twice, which an archive's member does not allow.
    with tempfile.SpooledTemporaryFile(_IN_MEMORY) as whole:
        shutil.copyfileobj(stream, whole)
        whole.seek(0)
        saved_as = default_storage.save(name, DjangoFile(whole, "original"))
    if saved_as != name:  # Another worker was first, and this storage renames.
        default_storage.delete(saved_as)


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
        for sha256 in _unused(project, list(set(hashes))):
            default_storage.delete(Original(project_id=project.pk, sha256=sha256).storage_name)


def _unused(project: Project, hashes: list[str]) -> Iterator[str]:
    for start in range(0, len(hashes), _CHUNK):
        chunk = hashes[start : start + _CHUNK]
        used = Original.objects.filter(project_id=project.pk, sha256__in=chunk).values_list("sha256", flat=True)
        yield from set(chunk).difference(used)


def stored_hashes(project: Project) -> Iterator[str]:
    """Yield all of a project's content, even what an interrupted ingest left with no row."""
    top = f"originals/{project.pk}"
    for folder in listing(top)[0]:
        yield from listing(f"{top}/{folder}")[1]


def listing(folder: str) -> tuple[list[str], list[str]]:
    """Return its folders and files. An object store has no folders, so `exists` cannot be asked first."""
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []
