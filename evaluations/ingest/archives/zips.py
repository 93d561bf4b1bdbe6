"""Lists a zip. Its members are unpacked only when they are read."""

import calendar
import io
import os
import stat
import struct
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any

from evaluations.core import limits
from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.ingest.archives.entries import LISTING_BYTES_PER_FILE, Member, Tally, link_target, refusing_damage

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNIX_TIME_FIELD = 0x5455


def members(stream: IO[bytes], tally: Tally) -> Iterator[Member]:
    limits.FILES.check(tally.files + _count_entries(stream))
    archive = zipfile.ZipFile(stream)
    infos = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    for info in infos:
        tally.add_file(info.filename, info.file_size)
    for info in infos:
        if info.flag_bits & _ENCRYPTED:
            raise Refusal("The archive is protected by a password. Zip it again without one.")
        path = _name(info)
        file = File("", info.file_size, _modified(info), partial(_open, archive, info))
        if stat.S_ISLNK(info.external_attr >> 16):
            with file.open() as target:
                yield Member(path, file, link_target(path, target.read(4096).decode(errors="replace")))
        else:
            yield Member(path, file)


def _name(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # Finder writes UTF-8 without saying so.
            return info.filename.encode("cp437").decode()
    return info.filename


def _modified(info: zipfile.ZipInfo) -> int | None:
    # The format's own time has no zone, so the Unix time that many tools add comes first.
    at = 0
    while at + 9 <= len(info.extra):
        field, length, present, seconds = struct.unpack_from("<HHBI", info.extra, at)
        if field == _UNIX_TIME_FIELD and length >= 5 and present & 1:
            return int(seconds)
        at += 4 + length
    if info.date_time[0] > 1980:  # Tools write the format's first day for "unknown".
        with suppress(ValueError):
            return calendar.timegm(info.date_time)
    return None


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile unpacks bzip2 and LZMA with no bound on memory.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("The zip compresses this file in a rare way. Zip it again with the usual Deflate.")
    with refusing_damage("archive that holds this file"):
        return io.BufferedReader(_Stepwise(archive.open(info)))


class _Stepwise(io.RawIOBase):
    """Reads in small steps, since a member may hold more than its header says."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with refusing_damage("archive that holds this file"):
            data = self._stream.read(min(len(buffer), limits.MIB))
        buffer[: len(data)] = data
        return len(data)


def _count_entries(stream: IO[bytes]) -> int:
    """Count the directory's entries, folders too. zipfile would load them all before any check could run."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(max(size - 66_000, 0))
    tail = stream.read()
    start, length = size, 0
    # The directory ends where its closing record begins: the 64-bit one, if there are both.
    end = len(tail)
    for mark, layout, reach in ((b"PK\x05\x06", "<12xI", len(tail)), (b"PK\x06\x06", "<40xQ", 76)):
        at = tail.rfind(mark, max(end - reach, 0), end)
        if at >= 0 and at + struct.calcsize(layout) <= len(tail):
            (length,) = struct.unpack_from(layout, tail, at)
            start, end = size - len(tail) + at - length, at
    limits.FILES.check(min(length, size) // LISTING_BYTES_PER_FILE)
    stream.seek(max(start, 0))
    return sum(chunk.count(b"PK\x01\x02") for chunk in iter(lambda: stream.read(limits.MIB), b""))
