"""Reads a JSON export one row at a time, so that its size is no limit."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from evaluations.core import limits
from evaluations.core.errors import Problem, Refusal, quote
from evaluations.core.files import File
from evaluations.core.storable import storable
from evaluations.ingest.exports.seal import FORMAT_FIELD
from evaluations.ingest.items import Item, problem_from
from evaluations.text.decoding import HEAD_BYTES, encoding_note, encoding_of_head

SUFFIXES = (".json", ".jsonl")
CSV_ADVICE = (
    "This is Evalsite's CSV export, which lacks what is needed to rebuild a run. "
    "Upload the JSON export instead, which the Runs page and `evalsite export` both give."
)

_OPENING = re.compile(r"\s*+(?:```\w*+\s*+)?(\[)?(\s*+)(?=\{)")
_BETWEEN = re.compile(r"[\s,]*+")
_MARK = re.compile(rf'"{FORMAT_FIELD}"\s*+:')
_CSV_HEADER = re.compile(rb"^\W{0,5}id\W{1,5}rubric\W{1,5}judge\W[^\n]*\Wdefault_overall\W", re.M)
_MOST_BAD_ROWS = 10_000


def is_export(file: File, *, named: bool = False) -> bool:
    if file.opener is None or not (named or file.name.lower().endswith(SUFFIXES)):
        return False
    try:
        with file.open() as stream:
            head = stream.read(HEAD_BYTES)
    except Refusal:  # Reading it as a report will give the cause.
        return False
    if FORMAT_FIELD.encode() not in head.replace(
        b"\0", b""
    ):  # Most JSON files are reports, and need decoding only once.
        return False
    text = head.decode(encoding_of_head(head), "replace").lstrip("\ufeff")
    return bool(_OPENING.match(text) and _MARK.search(text))


def is_csv_export(file: File) -> bool:
    """Say whether a file has the header of the CSV export, even as a spreadsheet saves it again."""
    try:
        with file.open() as stream:
            return bool(_CSV_HEADER.search(stream.read(2000).replace(b"\0", b"")))
    except Refusal:
        return False


def read_export(file: File, path: str) -> Iterator[Item]:
    """Yield an item for each row."""
    from evaluations.ingest.exports.rows import found_run

    bad = 0
    try:
        with file.open() as stream:
            rows = _Rows(stream)
            if note := encoding_note(rows.encoding):
                yield Item(path, notes=[Problem(path, note)])
            for number, row in enumerate(rows, 1):
                try:
                    if isinstance(row, Refusal):
                        raise row
                    yield Item(path, runs=[found_run(row, file, path)])
                except Exception as error:
                    name = f" ({quote(storable(str(row['name'])))})" if isinstance(row, dict) and "name" in row else ""
                    message = storable(f"Row {number}{name}: {problem_from(path, error).message}")
                    yield Item(path, problems=[Problem(path, message)])
                    bad += 1
                if bad >= _MOST_BAD_ROWS:
                    raise Refusal(f"{bad:,} of its rows are bad, so it was not read past row {number:,}.")
    except Refusal as refusal:
        yield Item(path, problems=[Problem(path, str(refusal))])


class _Rows:
    """The values of a JSON array, or of JSON Lines. After a broken one it goes on from where the next begins."""

    def __init__(self, stream: IO[bytes]) -> None:
        head = stream.read(HEAD_BYTES)
        self.encoding = encoding_of_head(head)
        self._stream, self._decoder = stream, codecs.getincrementaldecoder(self.encoding)()
        self._text = self._decode(head).lstrip("\ufeff")
        opening = _OPENING.match(self._text)
        if opening is None:
            raise Refusal("The export changed while it was being read.")
        self._at, self._is_open = opening.end(), bool(opening[1])
        indent = opening[2].rpartition("\n")[2][:100]
        self._next_row = re.compile(rf'\n{indent}\{{|\{{\s{{0,100}}"{FORMAT_FIELD}"')

    def __iter__(self) -> Iterator[Any]:
        while mark := self._peek():
            if mark in "[]":  # Several exports may be joined end to end.
                self._at, self._is_open = self._at + 1, mark == "["
            elif mark in "`\x1a" and not self._is_open:
                self._at += 1
            else:
                yield self._row()
        if self._is_open:
            raise Refusal("The export is cut off: it ends before its closing bracket. Export it again.")

    def _more(self) -> bool:
        data = self._stream.read(max(HEAD_BYTES, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + self._decode(data), 0
        return bool(data)

    def _decode(self, data: bytes) -> str:
        try:
            return self._decoder.decode(data)
        except UnicodeDecodeError:
            raise Refusal(
                "The export mixes encodings or is damaged, so its end was not read. Export it again."
            ) from None

    def _peek(self) -> str:
        while True:
            gap = _BETWEEN.match(self._text, self._at)
            self._at = gap.end() if gap else self._at
            if self._at < len(self._text) or not self._more():
                return self._text[self._at : self._at + 1]

    def _row(self) -> Any:
        while True:
            try:
                row, end = json.JSONDecoder().raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # Unless another row is in sight, the rest of this one may only be unread.
                if self._next_row.search(self._text, error.pos) is None:
                    if len(self._text) - self._at > limits.REPORT_BYTES.value:
                        return self._skip(limits.REPORT_BYTES.exceeded())
                    if self._more():
                        continue
                return self._skip(Refusal(f"It is not valid JSON: {error.msg.removesuffix(' at')}."))
            except RecursionError:
                return self._skip(limits.NESTING.exceeded())
            except ValueError:
                return self._skip(Refusal("It has a number that is too long."))
            if not isinstance(row, dict) and self._text[end : end + 200].lstrip().startswith(":"):
                return self._skip(Refusal("It is not valid JSON: a brace is missing or out of place."))
            self._at = end
            return row

    def _skip(self, refusal: Refusal) -> Refusal:
        while (match := self._next_row.search(self._text, self._at + 1)) is None:
            self._at = max(self._at, len(self._text) - 200)
            if not self._more():
                self._is_open &= not self._text.rstrip().endswith("]")
                break
        self._at = match.start() if match else len(self._text)
        return refusal
