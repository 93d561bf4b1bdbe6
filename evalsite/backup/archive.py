"""The file: a gzipped tar that starts with a manifest and ends with a checksum of all before it."""

import gzip
import hashlib
import io
import json
import os
import re
import tarfile
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from evalsite.config.storage import sync_directory
from evaluations.core.errors import Refusal

FORMAT = 1
MANIFEST, CONTENTS, _CHECKSUM = "evalsite-backup.json", "contents.json", "sha256"
ROWS, FILES = "rows/", "files/"
_ABANDONED_SECONDS = 3600  # A draft that nothing has been added to for so long is a killed backup's.
_PLAIN_PATH = re.compile(r"[\w-][\w.-]*(/[\w-][\w.-]*)*", re.ASCII)
_DAMAGE = (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile, ValueError)


class _Hashed(io.RawIOBase):
    def __init__(self, stream: IO[bytes], digest: Any) -> None:
        self._stream, self._digest = stream, digest

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        self._digest.update(data)
        return data


def _heading(member: tarfile.TarInfo) -> bytes:
    return f"{member.name}\0{member.size}\0".encode()


def _forget_members(tar: Any) -> None:
    tar.members.clear()  # Or memory would grow with their number.


class Writer:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar, self.digest = tar, hashlib.sha256()

    def add(self, name: str, stream: IO[bytes]) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mode = stream.seek(0, os.SEEK_END), 0o600
        stream.seek(0)
        self.digest.update(_heading(member))
        self._tar.addfile(member, _Hashed(stream, self.digest))
        _forget_members(self._tar)

    def add_json(self, name: str, value: Any) -> None:
        self.add(name, io.BytesIO(json.dumps(value).encode()))


@contextmanager
def writing(path: Path, about: dict[str, Any]) -> Iterator[Writer]:
    """Write a backup. The file appears whole, for its owner alone, or not at all."""
    for left in path.parent.glob(".evalsite-*.part"):
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                left.unlink()
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".evalsite-", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            with gzip.GzipFile("", "wb", 3, file) as packed, tarfile.open(fileobj=packed, mode="w|") as tar:
                writer = Writer(tar)
                writer.add_json(MANIFEST, {"format": FORMAT, **about})
                yield writer
                writer.add(_CHECKSUM, io.BytesIO(writer.digest.hexdigest().encode()))
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    sync_directory(path.parent)


def members(path: Path) -> Iterator[tuple[tarfile.TarInfo, IO[bytes]]]:
    with gzip.open(path) as packed:
        with tarfile.open(fileobj=packed, mode="r|") as tar:
            while member := tar.next():
                stream = tar.extractfile(member) if member.isfile() else None
                if stream is None or not _PLAIN_PATH.fullmatch(member.name):
                    raise ValueError("it holds something that a backup does not")
                yield member, stream
                _forget_members(tar)
        while packed.read(1 << 20):  # gzip's own check is at its end.
            pass


def manifest_of(path: Path) -> dict[str, Any] | None:
    """Return a backup's manifest. None if it is no backup."""
    try:
        for member, stream in members(path):
            manifest = json.loads(stream.read(1 << 20)) if member.name == MANIFEST else None
            return manifest if isinstance(manifest, dict) and isinstance(manifest.get("format"), int) else None
    except _DAMAGE:
        pass
    return None


def verify(path: Path) -> dict[str, Any]:
    """Read all of it. Gives its manifest and its list of contents together."""
    manifest = manifest_of(path)
    if manifest is None:
        raise Refusal(f"{path} is not an Evalsite backup, or its start is damaged. Give a file from `evalsite backup`.")
    if manifest["format"] > FORMAT:
        raise newer(path)
    try:
        return manifest | _checked_contents(path)
    except _DAMAGE as error:
        raise Refusal(f"{path} is damaged ({error}), so nothing was changed. Use another backup.") from error


def _checked_contents(path: Path) -> dict[str, Any]:
    digest, contents, is_sealed = hashlib.sha256(), {}, False
    for member, stream in members(path):
        is_sealed = member.name == _CHECKSUM and stream.read(100) == digest.hexdigest().encode()
        digest.update(_heading(member))
        hashed = _Hashed(stream, digest)
        if member.name == CONTENTS:
            contents = json.loads(hashed.read())
        while hashed.read(1 << 20):
            pass
    if not (is_sealed and contents):
        raise ValueError("its checksum does not match")
    return contents


def newer(path: Path) -> Refusal:
    return Refusal(f"{path} was made by a newer version of Evalsite, so nothing was changed. Upgrade Evalsite first.")
