"""Masks the secrets in a result file, in its kept copy and in the texts that are taken from it."""

import hashlib
import io
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO

from evaluations.core import limits
from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.evaluators.shared.secrets import scanner
from evaluations.ingest.archives.streams import slice_of
from evaluations.readers.results.stream import text_stream
from evaluations.readers.results.tools import inspect_ai

_PIECE = 256 * 1024
_ANY_JSON = "results.json"  # The scanner reads a file by its name, and must take none of these for a program.
# In a tool's settings such a field holds a secret, however much it looks like plain words.
_SETTING = re.compile(
    r"""(?:api[_-]?key|secret|secret[_-]?(?:access[_-]?)?key|password|(?:api|access|auth|session)[_-]?token)"""
    r"""\\?": ?\\?"(?![{$<])([^\s"\\]{8,500})\\?\"""",
    re.I,
)
# Each response has cookies of its own, too many to remember.
_COOKIE = re.compile(r"""(cookie\\?": ?\[?\s{0,40}\\?")[\w.-]+=[^"\\]{8,8000}""", re.I)


@dataclass(frozen=True, slots=True)
class _Copy(File):
    """A file that thousands of runs share, and that is hashed only once."""

    digest: str = ""

    def sha256(self) -> str:
        return self.digest


class Masker(ExitStack):
    """Remembers each secret that it has met. Its copies can be read until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        self.secrets: set[str] = set()

    def text(self, text: str) -> str:
        found = scanner.scan(_COOKIE.sub(rf"\1{scanner.MASK}", text), _ANY_JSON)
        self.secrets |= found.values | set(_SETTING.findall(text)) - {scanner.MASK}
        if len(self.secrets) > scanner.MOST_SECRETS:
            raise Refusal(f"It holds over {scanner.MOST_SECRETS:,} secrets, too many to mask. Take them out.")
        return scanner.without(found.text, self.secrets) if self.secrets else found.text

    def written(self, name: str, text: str, modified: float | None = None) -> File:
        """Return a file that holds this text, masked."""
        data = scanner.without(self.text(text), self.secrets).encode()
        return _Copy(name, len(data), modified, lambda: io.BytesIO(data), hashlib.sha256(data).hexdigest())

    def copy(self, file: File) -> File:
        """Return a masked copy, as UTF-8."""
        copy = self._copy(file, search=True)
        # A secret may stand bare before the place that shows it to be one.
        return self._copy(copy, search=False) if self.secrets else copy

    def _copy(self, file: File, *, search: bool) -> File:
        target = self.enter_context(tempfile.SpooledTemporaryFile(4 * limits.MIB))  # noqa: SIM115
        if inspect_ai.is_zip(file):
            with inspect_ai.members(file) as files, zipfile.ZipFile(target, "w") as archive:
                for name, member in files.items():
                    entry = zipfile.ZipInfo(name)  # With no date, so that one log always gives one copy.
                    entry.compress_type = zipfile.ZIP_DEFLATED
                    with archive.open(entry, "w") as stream:
                        self._write(member, stream, search)
        else:
            self._write(file, target, search)
        size = target.seek(0, io.SEEK_END)
        opener = slice_of(target, 0, size)
        return _Copy(file.name, size, file.modified, opener, File(file.name, size, None, opener).sha256())

    def _write(self, file: File, target: IO[bytes], search: bool) -> None:
        with text_stream(file) as stream:
            for piece in _pieces(stream):
                target.write((self.text(piece) if search else scanner.without(piece, self.secrets)).encode())


def _pieces(stream: IO[str]) -> Iterator[str]:
    """Yield the text in pieces that end, where they can, between two fields, so that a secret stays with its name."""
    rest = ""
    while more := stream.read(_PIECE):
        text = rest + more
        ends = (text.rfind(mark) + len(mark) for mark in (",\n", "}\n", '",', "\\n", " ") if mark in more)
        end = next(ends, len(text)) if len(more) == _PIECE else len(text)
        yield text[:end]
        rest = text[end:]
    yield rest
