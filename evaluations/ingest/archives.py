"""Opens zip and tar archives as folders, within the limits."""

import bz2
import calendar
import gzip
import io
import lzma
import os
import posixpath
import re
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any, cast

from evaluations import limits
from evaluations.errors import LimitExceeded, Problem, Refusal
from evaluations.files import ARCHIVE_SUFFIXES, VENDORED_FOLDERS, File, Folder, free_name
from evaluations.ingest.streams import Spool
from evaluations.readers.text import storable
from evaluations.sessions import is_session
from evaluations.skills import skill_file

_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, struct.error),
    *(EOFError, NotImplementedError, ValueError, OverflowError, RecursionError),
)
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


@dataclass(frozen=True, slots=True)
class _Entry:
    path: str
    file: File
    link: str | None = None  # Its target, from the archive's root.


def split_path(path: str) -> list[str] | None:
    """The names along a path from any system, or None if it climbs out of its root."""
    clean = unicodedata.normalize("NFC", storable(path)).replace("\\", "/")
    parts = [part for part in posixpath.normpath(re.sub(r"^(?:[A-Za-z]:)?/+", "", clean)).split("/") if part != "."]
    return None if ".." in parts else parts


def looks_like_archive(file: File) -> bool:
    if file.is_archive or file.opener is None:
        return file.is_archive
    with file.open() as stream:
        head = stream.read(262)
    return head.startswith((b"PK\x03\x04", *_DECOMPRESSORS)) or head[257:] == b"ustar"


class Unpacker(ExitStack):
    """Counts all that one upload unpacks. Its folders can be read until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        self._spool = self.enter_context(closing(Spool()))
        self._files = self._bytes = 0

    def add(self, folder: Folder, path: str, file: File) -> None:
        parts = split_path(path)
        if parts is None:
            folder.problems.append(Problem(storable(path), "This path leads outside the upload, so it was left out."))
        elif len(parts) > limits.NESTING.value:
            folder.problems.append(Problem(storable(path)[:200], limits.NESTING.exceeded().cause))
        elif parts:
            folder.add(parts[:-1], File(parts[-1], file.size, file.modified, file.opener))

    def count(self, size: int) -> None:
        self._files += 1
        self._bytes += size
        limits.FILES.check(self._files)
        limits.UNPACKED_BYTES.check(self._bytes)

    def open(self, file: File, depth: int = 1) -> Folder:
        """The archive as a folder, with the archives inside it opened too."""
        name = next((file.name[: -len(s)] for s in ARCHIVE_SUFFIXES if file.name.lower().endswith(s)), file.name)
        folder = Folder(name)
        folder.is_archive = True
        stream = self.enter_context(file.open())
        with _damage("archive"):
            if depth > 1:  # Seeking inside a compressed member would unpack it again and again.
                stream = self._spool.keep(stream)()
            is_zip = stream.read(2) == b"PK"
            stream.seek(0)
            entries = list(self._zip(stream) if is_zip else self._tar(stream))
        self._fill(folder, entries)
        self.open_inner(folder, depth)
        return folder

    def open_inner(self, folder: Folder, depth: int = 0) -> None:
        """Turn the archives in a folder into folders. Those in a session or a skill are its assets."""
        if folder.name in VENDORED_FOLDERS or skill_file(folder) or is_session(folder):
            return
        for inner in folder.folders.values():
            self.open_inner(inner, depth)
        for name, file in list(folder.files.items()):
            if file.is_archive:
                self.mount(folder, name, depth + 1)

    def mount(self, folder: Folder, name: str, depth: int) -> None:
        file = folder.files.pop(name)
        if depth > limits.ARCHIVE_DEPTH.value:
            folder.problems.append(Problem(name, limits.ARCHIVE_DEPTH.exceeded().cause))
            return
        try:
            folder.folders[free_name(name, folder.folders.__contains__)] = self.open(file, depth)
        except LimitExceeded:
            raise
        except Refusal as refusal:
            folder.problems.append(Problem(name, str(refusal)))

    def _fill(self, folder: Folder, entries: list[_Entry]) -> None:
        targets = {posixpath.normpath(e.path): e.file for e in entries if e.link is None}
        for entry in entries:
            file = entry.file if entry.link is None else targets.get(posixpath.normpath(entry.link))
            if file is None:
                folder.skipped.append(
                    Problem(storable(entry.path), "A link to no file in the archive is not followed.")
                )
            else:
                self.add(folder, entry.path, file)

    def _zip(self, stream: IO[bytes]) -> Iterator[_Entry]:
        limits.FILES.check(self._files + _zip_files(stream))
        archive = zipfile.ZipFile(stream)
        members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
        for member in members:
            self.count(member.file_size)
        for member in members:
            if member.flag_bits & 1:
                raise Refusal("The archive is protected by a password. Zip it again without one.")
            path, modified = _zip_name(member), None
            if member.date_time[0] > 1980:  # Tools write the format's first day for "unknown".
                with suppress(ValueError):
                    modified = calendar.timegm(member.date_time)
            file = File("", member.file_size, modified, partial(_open_member, archive, member))
            if stat.S_ISLNK(member.external_attr >> 16):
                with file.open() as target:
                    yield _Entry(path, file, _link(path, target.read(4096).decode(errors="replace")))
            else:
                yield _Entry(path, file)

    def _tar(self, stream: IO[bytes]) -> Iterator[_Entry]:
        head = stream.read(6)
        stream.seek(0)
        unpack = next((opener for mark, opener in _DECOMPRESSORS.items() if head.startswith(mark)), None)
        source = _HeaderGuard(unpack(stream) if unpack else stream)
        with tarfile.open(fileobj=cast(IO[bytes], source), mode="r:") as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                self.count(max(member.size, 0))
                file = File(member.name.rpartition("/")[2], member.size, member.mtime or None)
                if member.issym() or member.islnk():
                    yield _Entry(member.name, file, _link(member.name if member.issym() else "", member.linkname))
                elif member.isreg():
                    source.allowance = member.size + limits.MIB
                    content = archive.extractfile(member) if _is_needed(file) else None
                    yield _Entry(member.name, replace(file, opener=self._spool.keep(content) if content else None))
                source.allowance = limits.MIB
            source.read(limits.MIB // 2)  # Reaches the checksum, and so notices a cut-off end.


def _is_needed(file: File) -> bool:
    return not file.is_bulky or file.is_archive or file.is_image or file.name.lower().startswith("state.db")


def _link(path: str, target: str) -> str:
    return posixpath.join(posixpath.dirname(path), target)


@contextmanager
def _damage(what: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno and error.errno != 22:
            raise  # The machine's fault, such as a full disk, and not the file's.
        raise Refusal(f"The {what} is damaged, cut off, or not zip or tar: {str(error)[:200].rstrip('.')}.") from error


class _Member(io.RawIOBase):
    """Reads in small steps, since a zip member may hold more than its header says."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _damage("archive that holds this file"):
            data = self._stream.read(min(len(buffer), limits.MIB))
        buffer[: len(data)] = data
        return len(data)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile unpacks bzip2 and LZMA with no bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("The zip compresses this file in a rare way. Zip it again with the usual Deflate.")
    with _damage("archive that holds this file"):
        return io.BufferedReader(_Member(archive.open(member)))


class _HeaderGuard:
    """tarfile loads a header whole, whatever size it claims."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable
        self.allowance = limits.MIB

    def read(self, size: int) -> bytes:
        self.allowance -= size
        if self.allowance < 0 or size < 0:
            raise tarfile.ReadError("a header is over 1 MiB")
        return self._stream.read(size)


def _zip_name(member: zipfile.ZipInfo) -> str:
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):  # Finder writes UTF-8 without saying so.
            return member.filename.encode("cp437").decode()
    return member.filename


def _zip_files(stream: IO[bytes]) -> int:
    """Count the directory's entries, folders too, without loading it, as zipfile does before any check could run."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(max(size - 66_000, 0))
    tail = stream.read()
    length = 0
    for mark, layout in ((b"PK\x05\x06", "<12xI"), (b"PK\x06\x06", "<40xQ")):
        if (at := tail.rfind(mark)) >= 0 and at + struct.calcsize(layout) <= len(tail):
            (length,) = struct.unpack_from(layout, tail, at)
    # Entries average far less than this, even with long paths.
    limits.FILES.check(min(length, size) // 600)
    stream.seek(max(size - length - 100, 0))
    return sum(chunk.count(b"PK\x01\x02") for chunk in iter(lambda: stream.read(limits.MIB), b""))
