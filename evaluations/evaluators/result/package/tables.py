"""The shape of a data file: its columns, and the counts that a write-up may quote. Read as a stream."""

import csv
import gzip
import io
import json
import warnings
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import IO, Any, cast

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.core.storable import storable
from evaluations.text.decoding import HEAD_BYTES, decode, encoding_of_head

DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".csv.gz", ".tsv.gz", ".txt.gz")
WORKBOOKS = (".xlsx", ".xlsm")
LINES = (".jsonl", ".ndjson")
_NULLS = frozenset(("", "na", "n/a", "nan", "null", "none", "#n/a", "<na>"))
_HEAD, _LEVELS, _MOST_ROWS, _MOST_CELLS = 500, 2000, 20_000_000, 2_000_000


@dataclass
class Table:
    path: str
    sheet: str = ""
    columns: list[str] = field(default_factory=list)
    rows: int = 0
    head: list[list[str]] = field(default_factory=list)
    headless: bool = False  # Its first line may be data.
    profiled: bool = True  # False where it was too large to count more than its rows.
    gaps: Counter[frozenset[int]] = field(default_factory=Counter)  # Rows, by which of their cells are empty.
    levels: list[Counter[str]] = field(default_factory=list)
    distinct: int = 0
    blank: int = 0  # Rows of empty cells, which some readers count.

    @property
    def name(self) -> str:
        return f"{self.path} (sheet {self.sheet})" if self.sheet else self.path

    @property
    def incomplete(self) -> int:
        return sum(count for empty, count in self.gaps.items() if empty)

    def filled(self, *columns: int) -> int:
        return sum(count for empty, count in self.gaps.items() if empty.isdisjoint(columns))

    @cached_property
    def counts(self) -> set[int]:
        """Return every size that it has without being filtered by value."""
        holed = sorted({column for empty in self.gaps for column in empty})
        subsets: list[tuple[int, ...]] = [()]
        for column in holed[:6]:
            subsets += [(*subset, column) for subset in subsets]
        kept = {self.filled(*subset) for subset in [*subsets, *((column,) for column in holed[:100]), tuple(holed)]}
        kept |= {self.distinct, *(size for level in self.levels if len(level) <= 50 for size in level.values())}
        sizes = {self.rows, self.rows + self.headless, self.rows + self.blank, len(self.columns), len(self.columns) - 1}
        return sizes | kept | {self.rows - size for size in kept} | {len(level) for level in self.levels}


def read_tables(path: str, file: File) -> list[Table]:
    name = path.lower()
    try:
        if name.endswith(WORKBOOKS):
            return _workbook(path, file)
        if name.endswith(".json"):
            return [_records(path, key, rows) for key, rows in _lists(json.loads(decode(file.read())))]
        if not name.endswith(DELIMITED + LINES):
            raise Refusal("The rules do not read this format.")
        with file.open() as raw:
            lines = _lines(cast("IO[bytes]", gzip.GzipFile(fileobj=raw)) if name.endswith(".gz") else raw)
            if name.endswith(LINES):
                return [_records(path, "", (json.loads(line) for line in lines if line.strip()))]
            return [profile(path, "", split_rows(lines))]
    except (ValueError, csv.Error, OSError, EOFError, RecursionError, zlib.error) as error:
        raise Refusal(f"It cannot be parsed: {str(error)[:120]}.") from error


def _lines(stream: IO[bytes]) -> Iterator[str]:
    buffered = io.BufferedReader(_Raw(stream), HEAD_BYTES)
    text = io.TextIOWrapper(buffered, encoding_of_head(buffered.peek(HEAD_BYTES)), "replace")
    while line := text.readline(1 << 24):
        yield storable(line.replace("\ufeff", "").replace("\x1a", ""))


class _Raw(io.RawIOBase):
    """An archive's member may offer nothing but `read`."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def split_rows(lines: Iterable[str]) -> Iterator[list[str]]:
    """Streams, where `output.tables` holds every row with its line."""
    rest = (line for line in lines if not line.startswith(("# ", "##", "sep=", "```")))
    first = list(islice(rest, 30))

    def fit(delimiter: str) -> int:
        widths = Counter(len(row) for row in csv.reader(first, delimiter=delimiter) if len(row) > 1)
        return max(widths.values(), default=0)

    best = max("\t;,|", key=fit)
    if not fit(best) and len({len(line.split()) for line in first if line.strip()}) == 1:
        return (line.split() for line in chain(first, rest))
    return csv.reader(chain(first, rest), delimiter=best, skipinitialspace=True)


def _is_title_with_commas(rows: list[list[str]]) -> bool:
    """Return whether the first row is narrower than a row of words below it, which is then the header."""
    if len(rows) < 3 or not len(rows[0]) < len(rows[1]) == len(rows[2]):
        return False
    return not any(cell.strip().lstrip("-").replace(".", "", 1).isdigit() for cell in rows[1]) and any(
        character.isdigit() for cell in rows[2] for character in cell
    )


def profile(path: str, sheet: str, source: Iterable[list[str]], titled: bool = True) -> Table:
    blank: list[bool] = []
    rows = _filled(source, blank)
    first = list(islice(rows, 10))
    # A title above the header fills one cell.
    wide = (n for n, row in enumerate(first) if sum(bool(cell.strip()) for cell in row) > 1)
    start = next(wide, 0) if titled and first and first[0][0].strip() else 0
    if titled and _is_title_with_commas(first[start:]):
        start += 1
    table = Table(path, sheet, [cell.strip() for cell in first[start]] if first else [])
    table.headless = all(cell.lstrip("-").replace(".", "", 1).isdigit() for cell in table.columns)
    table.levels = [Counter() for _ in table.columns]
    seen, width = set(), len(table.columns)
    for row in chain(first[start + 1 :], rows):
        table.rows += 1
        if table.rows > _MOST_ROWS:
            raise Refusal(f"It has more than {_MOST_ROWS:,} rows.")
        if table.rows * width > _MOST_CELLS:
            table.profiled = False
            continue
        cells = [cell.strip() for cell in row[:width]] + [""] * (width - len(row))
        if table.rows <= _HEAD:
            table.head.append(cells)
        seen.add(hash(tuple(cells)))
        empty = frozenset(n for n, cell in enumerate(cells) if cell.lower() in _NULLS)
        table.gaps[empty] += 1
        for n, (level, cell) in enumerate(zip(table.levels, cells, strict=True)):
            if n not in empty and (len(level) < _LEVELS or cell in level):
                level[cell] += 1
    table.distinct, table.blank = len(seen), len(blank)
    return table


def _filled(source: Iterable[list[str]], blank: list[bool]) -> Iterator[list[str]]:
    for row in source:
        if any(cell.strip() for cell in row):
            yield row
        elif len(row) > 1:
            blank.append(True)


def _workbook(path: str, file: File) -> list[Table]:
    from openpyxl import load_workbook

    with file.open() as stream, warnings.catch_warnings(action="ignore"):
        try:
            book = load_workbook(stream if stream.seekable() else io.BytesIO(file.read()), True, data_only=True)
            for sheet in book.worksheets:
                cast("Any", sheet).reset_dimensions()  # Some writers record a wrong size.
            return [profile(path, s.title, map(_cells, s.iter_rows(values_only=True))) for s in book.worksheets]
        except Refusal:
            raise
        except Exception as error:  # openpyxl has no one error for a damaged file.
            raise Refusal("It is not a readable workbook.") from error


def _cells(values: Iterable[Any]) -> list[str]:
    return ["" if value is None else storable(str(value)) for value in values]


def _lists(value: Any) -> list[tuple[str, list[Any]]]:
    if isinstance(value, list):
        return [("", value)]
    members = value if isinstance(value, dict) else {}
    if nested := [(k, v) for k, v in members.items() if isinstance(v, list) and v and isinstance(v[0], dict)]:
        return [(storable(key), rows) for key, rows in nested]
    if columns := {key: cells for key, cells in members.items() if isinstance(cells, list)}:
        return [("", [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=False)])]
    raise Refusal("It holds no list of records.")


def _records(path: str, key: str, source: Iterable[Any]) -> Table:
    records = (_flat(record) for record in source)
    first = list(islice(records, 1000))
    columns = list(dict.fromkeys(name for record in first for name in record))
    rows = (_cells(record.get(name) for name in columns) for record in chain(first, records))
    return profile(path, key, chain([_cells(columns)], rows), titled=False)


def _flat(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        return {"value": record}
    return record | {k: v for inner in record.values() if isinstance(inner, dict) for k, v in inner.items()}
