"""Many files kept end to end in one, so that no name from an upload ever becomes a path on disk."""

import io
import os
import shutil
import tempfile
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import IO, Any

Piece = tuple[IO[bytes], int, int]  # A source, a start in it, and a size.


class _Pieces(io.RawIOBase):
    """Parts of other streams, read as one."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces, self._position = pieces, 0
        self._ends = list(accumulate(size for _, _, size in pieces))
        self._size = self._ends[-1] if pieces else 0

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
        if self._position >= self._size:
            return 0
        index = bisect_right(self._ends, self._position)
        (source, start, size), left = self._pieces[index], self._ends[index] - self._position
        source.seek(start + size - left)
        data = source.read(min(len(buffer), left))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def slice_of(source: IO[bytes], start: int, size: int) -> Callable[[], IO[bytes]]:
    return lambda: joined([(source, start, size)])


def joined(pieces: Sequence[Piece]) -> IO[bytes]:
    return io.BufferedReader(_Pieces(pieces))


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
