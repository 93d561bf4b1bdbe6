"""What the zip and tar readers share: their entries, and the count that holds them to the limits."""

import gzip
import lzma
import posixpath
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from errno import EINVAL

from evaluations.core import limits
from evaluations.core.errors import Refusal
from evaluations.core.files import File

# Real entries average far less. A longer listing costs the memory of more files, and counts as more.
LISTING_BYTES_PER_FILE = 500

_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, struct.error),
    *(EOFError, NotImplementedError, ValueError, OverflowError, RecursionError),
)


@dataclass(frozen=True, slots=True)
class Member:
    path: str
    file: File
    link: str | None = None  # Its target, from the archive's root.


@dataclass
class Tally:
    """All that one upload has unpacked so far."""

    files: int = 0
    folders: int = 0
    size: int = 0
    listing: int = 0

    def add_file(self, path: str, size: int) -> None:
        self.files += 1
        self.listing += len(path)
        limits.FILES.check(max(self.files, self.listing // LISTING_BYTES_PER_FILE))
        self.add_bytes(size)

    def add_bytes(self, size: int) -> None:
        self.size += size
        limits.UNPACKED_BYTES.check(self.size)

    def add_folders(self, number: int) -> None:
        # One path can imply a hundred folders that its archive never lists.
        if number:
            self.folders += number
            limits.FILES.check(self.folders)


def link_target(path: str, target: str) -> str:
    return posixpath.join(posixpath.dirname(path), target)


@contextmanager
def refusing_damage(what: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (None, EINVAL):
            raise  # The machine's fault, such as a full disk, and not the file's.
        cause = str(error)[:200].rstrip(".")
        raise Refusal(f"The {what} is damaged, cut off, or not zip or tar: {cause}. Pack it again.") from error
