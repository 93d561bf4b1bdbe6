"""Reads a tar from start to end, setting aside the members that may be needed."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO, Any, cast

from evaluations.core import limits
from evaluations.core.files import File
from evaluations.ingest.archives.entries import Member, Tally, link_target
from evaluations.ingest.archives.streams import Spool
from evaluations.readers.results import kinds

DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}

_PLAIN_TYPES = (tarfile.REGTYPE, tarfile.AREGTYPE, tarfile.DIRTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE)
_EXTENSION_TYPES = (tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK)
_OCTAL = re.compile(rb"[0-7]+")
_USUAL_HEADERS = 8192  # Bytes for one member. More than this counts as content.


def members(stream: IO[bytes], tally: Tally, spool: Spool) -> Iterator[Member]:
    _skim(_decompressed(stream), replace(tally))
    source = _Guarded(_decompressed(stream))
    with tarfile.open(fileobj=cast(IO[bytes], source), mode="r:") as archive:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            tally.add_file(info.name + info.linkname, max(info.size, 0))
            tally.add_bytes(max(info.offset_data - info.offset - _USUAL_HEADERS, 0))
            if info.issym() or info.islnk():
                yield Member(info.name, File("", 0), link_target(info.name if info.issym() else "", info.linkname))
            elif info.isreg():
                source.allowance = info.size + limits.MIB
                content = archive.extractfile(info) if _is_needed(info) else None
                yield Member(info.name, File("", info.size, info.mtime, spool.keep(content) if content else None))
            source.allowance = limits.MIB
    # tarfile takes a missing or broken header for the end.
    if source.last_read != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it has no end mark")
    source.read(limits.MIB // 2)  # Reaches the compressor's checksum.


def _skim(source: IO[bytes], tally: Tally) -> None:
    """Refuse a tar that is past a limit before any of it is written out. Anything unusual is left to tarfile."""
    headers = 0
    while (block := source.read(tarfile.BLOCKSIZE))[257:262] == b"ustar":
        kind, digits = block[156:157], block[124:136].strip(b" \0")
        if not _OCTAL.fullmatch(digits):
            return
        size = int(digits, 8)
        if kind in _PLAIN_TYPES:
            tally.add_file("", size)
            headers = 0
        else:
            headers += tarfile.BLOCKSIZE + size
            if kind not in _EXTENSION_TYPES or headers > _USUAL_HEADERS:
                return
        if size:
            source.seek(size + -size % tarfile.BLOCKSIZE, os.SEEK_CUR)


def _decompressed(stream: IO[bytes]) -> IO[bytes]:
    stream.seek(0)
    head = stream.read(6)
    stream.seek(0)
    for mark, opener in DECOMPRESSORS.items():
        if head.startswith(mark):
            return cast(IO[bytes], opener(stream))
    return stream


def _is_needed(info: tarfile.TarInfo) -> bool:
    file = File(info.name.replace("\\", "/").rpartition("/")[2], info.size)
    may_be_large = file.name.lower().endswith(kinds.SUFFIXES)  # An export, a transcript or another tool's results.
    return not file.is_bulky or may_be_large or file.is_archive or file.is_image or file.is_database


class _Guarded:
    """tarfile loads a header whole, whatever size it claims."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable
        self.allowance = limits.MIB
        self.last_read = b""

    def read(self, size: int) -> bytes:
        self.allowance -= size
        if self.allowance < 0 or size < 0:
            raise tarfile.ReadError("a header is over 1 MiB")
        self.last_read = self._stream.read(size)
        return self.last_read
