import errno
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage
from django.utils.module_loading import import_string

from evaluations.core.errors import StorageFault

logger = logging.getLogger(__name__)
DRAFTS = "drafts"  # One folder, so that what a kill leaves is easy to find.
_SYNCS = 16


class DurableStorage(FileSystemStorage):
    """A saved file is whole and on disk, or absent, whenever the process or the power stops."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # Names are content hashes or random, so the same name is the same file.

    def _save(self, name: str, content: "File[Any]") -> str:
        with self._drafting() as draft, draft(name) as stream:
            stream.writelines(content.chunks())
        return name

    @contextmanager
    def batch(self) -> Iterator[Callable[[str, IO[bytes]], None]]:
        """Saves many files with one wait for the disk. None is there until the block ends."""
        with self._drafting() as draft:

            def save(name: str, content: IO[bytes]) -> None:
                with draft(name) as stream:
                    shutil.copyfileobj(content, stream)

            yield save

    @contextmanager
    def _drafting(self) -> Iterator[Callable[[str], Any]]:
        folder, targets = Path(self.path(DRAFTS)), {}
        folder.mkdir(parents=True, exist_ok=True)
        unfinished: set[Path] = set()

        @contextmanager
        def draft(name: str) -> Iterator[IO[bytes]]:
            handle, path = tempfile.mkstemp(dir=folder, suffix=".part")
            unfinished.add(Path(path))
            with os.fdopen(handle, "wb") as stream:
                yield stream
            targets[Path(path)] = Path(self.path(name))

        try:
            yield draft
            _at_once(_sync_file, targets)
            parents = {target.parent for target in targets.values()}
            for parent in parents:
                parent.mkdir(parents=True, exist_ok=True)
            for path, target in targets.items():
                path.replace(target)
                unfinished.remove(path)
            _at_once(sync_directory, parents)
        finally:
            for path in unfinished:
                path.unlink(missing_ok=True)


def _at_once(sync: Callable[[Path], None], paths: Collection[Path]) -> None:
    # A file system answers syncs that arrive together with one flush.
    def sync_share(share: list[Path]) -> None:
        for path in share:
            sync(path)

    listed = list(paths)
    shares = [listed[start::_SYNCS] for start in range(min(_SYNCS, len(listed)))]
    with ThreadPoolExecutor(_SYNCS) as pool:
        list((pool.map if len(shares) > 1 else map)(sync_share, shares))


def _sync_file(path: Path) -> None:
    with path.open("r+b", buffering=0) as stream:
        os.fsync(stream.fileno())


def sync_directory(path: Path) -> None:
    if os.name == "posix":
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


class OtherStorage:
    """Another library's storage, whose faults are raised as OSError, as a disk's are. Jobs then try again."""

    def __init__(self, backend: str, options: dict[str, Any]) -> None:
        self._storage = import_string(backend)(**options)

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._storage, name)
        return _as_os_errors()(attribute) if callable(attribute) else attribute

    def open(self, name: str, mode: str = "rb") -> Any:
        with _as_os_errors():
            file = self._storage.open(name, mode)
            # An object store fetches on the first read. Later, its fault would be taken for a damaged file.
            file.read(0)
            return file


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, NotImplementedError):
        raise
    except Exception as error:
        logger.warning("The file store failed: %s: %s", type(error).__name__, error)
        raise StorageFault(errno.EIO, f"the file store failed ({type(error).__name__})") from error
