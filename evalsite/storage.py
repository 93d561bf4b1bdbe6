import os
import tempfile
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

DRAFTS = "drafts"  # One folder, so that what a kill leaves is easy to find.


class DurableStorage(FileSystemStorage):
    """A saved file is whole and on disk, or absent, whenever the process or the power stops."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # Names are content hashes or random, so the same name is the same file.

    def _save(self, name: str, content: "File[Any]") -> str:
        target, drafts = Path(self.path(name)), Path(self.path(DRAFTS))
        for folder in (target.parent, drafts):
            folder.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=drafts, suffix=".part")
        try:
            with os.fdopen(handle, "wb") as stream:
                stream.writelines(content.chunks())
                stream.flush()
                os.fsync(handle)
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
        sync_directory(target.parent)
        return name


def sync_directory(path: Path) -> None:
    if os.name == "posix":
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
