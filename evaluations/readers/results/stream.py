"""Parses JSON of any size in little memory. The streaming parsers refuse NaN, which these tools write."""

import io
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from evaluations.core import limits
from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.text.decoding import HEAD_BYTES, encoding_of_head

Path = tuple[str, ...]
_WINDOW = limits.MIB  # A value that fits in this many characters is parsed in one call.
_SPACE = re.compile(r"[\s\ufeff\x1a]*+")
_DECODER = json.JSONDecoder(strict=False)


@contextmanager
def text_stream(file: File) -> Iterator[IO[str]]:
    with file.open() as stream:
        encoding = encoding_of_head(stream.read(HEAD_BYTES))
    try:
        with file.open() as stream:
            yield io.TextIOWrapper(stream, encoding)
    except UnicodeError:
        raise Refusal("It mixes encodings or is damaged. Save all of it as UTF-8, and send it again.") from None


def documents(
    file: File, each: Mapping[Path, Callable[[Any], None]] | None = None, unused: Collection[str] = ()
) -> Iterator[Any]:
    """Yield the file's JSON value, or each of its lines' values.

    The entries of a list at one of the paths in `each` go to that function, and are not kept. Nor is a large value
    under one of the `unused` keys.
    """
    with text_stream(file) as stream:
        parser = _Parser(stream, each or {}, unused)
        while parser.peek():
            yield parser.value(())


def document(file: File, each: Mapping[Path, Callable[[Any], None]] | None = None, unused: Collection[str] = ()) -> Any:
    """Return the one JSON value of a file, as `documents` reads it."""
    found: list[Any] = []
    for value in documents(file, each, unused):
        if found:
            raise Refusal("It holds more than one JSON value. Send each result as a file of its own.")
        found.append(value)
    if not found:
        raise Refusal("The file is empty. Check that it was saved.")
    return found[0]


class _Parser:
    def __init__(self, stream: IO[str], each: Mapping[Path, Callable[[Any], None]], unused: Collection[str]) -> None:
        self._stream, self._each, self._unused = stream, each, unused
        self._on_the_way = {path[:length] for path in each for length in range(len(path) + 1)}
        self._text, self._at, self._lines_before, self._is_at_end = "", 0, 0, False

    def peek(self) -> str:
        """Return the next character that is not a space, or nothing at the end."""
        while True:
            self._fill(_WINDOW)
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or self._is_at_end:
                self._fill(_WINDOW)
                return self._text[self._at : self._at + 1]

    def value(self, path: Path, *, is_kept: bool = True) -> Any:
        """Parse the next value whole if it fits, and otherwise part by part."""
        limits.NESTING.check(len(path))
        mark = self.peek()
        if mark not in ("{", "["):
            return self._scalar()
        if path not in self._on_the_way:
            try:
                return self._decode()
            except json.JSONDecodeError:  # It is large, or else the fault is found again in one of its parts.
                pass
        return self._object(path, is_kept) if mark == "{" else self._list(path, is_kept)

    def _object(self, path: Path, is_kept: bool) -> dict[str, Any]:
        fields = {}
        for _ in self._entries("}"):
            if self.peek() != '"':
                raise self._fault("Expecting a name in double quotes")
            key = self._scalar()
            if self.peek() != ":":
                raise self._fault("Expecting a colon")
            self._at += 1
            is_wanted = is_kept and key not in self._unused
            value = self.value((*path, key), is_kept=is_wanted)
            if is_wanted:
                fields[key] = value
        return fields

    def _list(self, path: Path, is_kept: bool) -> list[Any]:
        entries: list[Any] = []
        take = self._each.get(path, entries.append)
        for _ in self._entries("]"):
            value = self.value((*path, "[]"), is_kept=is_kept)
            if is_kept:
                take(value)
        return entries

    def _entries(self, closing: str) -> Iterator[None]:
        self._at += 1
        while self.peek() != closing:
            yield
            if self.peek() == ",":
                self._at += 1
            elif self.peek() != closing:
                raise self._fault(f"Expecting a comma or {closing}")
        self._at += 1

    def _scalar(self) -> Any:
        while True:
            try:
                return self._decode()
            except json.JSONDecodeError as error:
                is_unfinished = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 10
                if self._is_at_end or not is_unfinished:
                    raise self._fault(error.msg.removesuffix(" at"), is_cut_off=is_unfinished) from None
            length = len(self._text) - self._at
            if length > limits.REPORT_BYTES.value:
                raise Refusal(f"One of its texts is over {limits.human_size(limits.REPORT_BYTES.value)} long.")
            self._fill(length + 1)

    def _decode(self) -> Any:
        try:
            value, self._at = _DECODER.raw_decode(self._text, self._at)
        except RecursionError:
            raise limits.NESTING.exceeded() from None
        except json.JSONDecodeError:
            raise
        except ValueError:
            raise self._fault("A number is too long") from None
        return value

    def _fill(self, least: int) -> None:
        if len(self._text) - self._at < least and not self._is_at_end:
            more = self._stream.read(least)
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at, self._is_at_end = self._text[self._at :] + more, 0, len(more) < least

    def _fault(self, cause: str, *, is_cut_off: bool = False) -> Refusal:
        line = self._lines_before + self._text.count("\n", 0, self._at) + 1
        if is_cut_off or self._at >= len(self._text):
            return Refusal("The JSON is cut off: it ends before its closing bracket. Send the whole file.", line)
        return Refusal(f"It is not valid JSON: {cause}.", line)
