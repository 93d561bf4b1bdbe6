"""Many files kept end to end in one, so that no name from an upload ever becomes a path on disk."""

import io
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import IO, Any


class _Slice(io.RawIOBase):
    def __init__(self, source: IO[bytes], start: int, size: int) -> None:
        self._source, self._start, self._size, self._position = source, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("Seek before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        self._source.seek(self._start + self._position)
        data = self._source.read(max(min(len(buffer), self._size - self._position), 0))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def slice_of(source: IO[bytes], start: int, size: int) -> Callable[[], IO[bytes]]:
    return lambda: io.BufferedReader(_Slice(source, start, size))


class Spool:
    """Scratch space that vanishes when it is closed, or when the process dies."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="evalsite-")  # noqa: SIM115

    def keep(self, stream: IO[bytes]) -> Callable[[], IO[bytes]]:
        start = self._file.seek(0, os.SEEK_END)
        shutil.copyfileobj(stream, _Appender(self._file))
        return slice_of(self._file, start, self._file.seek(0, os.SEEK_END) - start)

    def close(self) -> None:
        self._file.close()


class _Appender:
    # What is being copied may itself be a slice of the spool, and reading it moves the position.
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, data: bytes) -> int:
        self._file.seek(0, os.SEEK_END)
        return self._file.write(data)
