"""Tables from delimited text, Markdown and JSON or YAML records."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluations.evaluators.output.cells import Column
from evaluations.evaluators.output.outline import Block, Row
from evaluations.evaluators.output.source import Source
from evaluations.evaluators.output.structured import Record, as_text

MOST_COLUMNS = 500
_SAMPLE = 50_000
_BY_ROW = re.compile(
    r"(?i)\W*(?:metrics?|measures?|kpi|statistic|indicator|parameter|property|attribute|setting|feature|spec)s?\W*"
)


@dataclass(frozen=True)
class Table:
    line: int
    header: list[str]
    rows: list[Row]
    notes: str = ""  # The text round it.
    decimal: str = "."  # Where its numbers do not show which mark they use.

    @cached_property
    def regular(self) -> list[Row]:
        """Rows whose cells can be matched to the columns. A short one is taken to lack its last cells."""
        width = len(self.header)
        return [(line, cells + [""] * (width - len(cells))) for line, cells in self.rows if len(cells) <= width]

    @cached_property
    def columns(self) -> list[Column]:
        columns = [
            Column(name or f"column {index + 1}", [cells[index] for _, cells in self.regular], self.decimal)
            for index, name in enumerate(self.header[:MOST_COLUMNS])
        ]
        marks = {mark for column in columns for mark in column.marks}
        for column in columns if len(marks) == 1 else ():
            column.decimal = min(marks)
        return columns

    @property
    def lists_measures(self) -> bool:
        """Whether each row is another measure, so that a column rightly mixes units."""
        return bool(_BY_ROW.fullmatch(self.header[0])) or [name.lower() for name in self.header[1:]] == ["value"]


def read_tables(source: Source) -> list[Table]:
    if source.tree is not None or source.suffix in ("json", "jsonl"):
        return from_records(source.tree)
    if table := delimited(source, sure=source.suffix not in ("csv", "tsv")):
        return [table]
    return from_markdown(source.blocks) or ([table] if (table := delimited(source, sure=False)) else [])


def from_markdown(blocks: list[Block]) -> list[Table]:
    tables = []
    for place, block in enumerate(blocks):
        if block.rows:
            near = blocks[max(place - 1, 0) : place + 3]
            notes = " ".join(other.text[:1000] for other in near if other.kind in ("paragraph", "item"))
            tables.append(Table(block.line, block.rows[0][1], [row for row in block.rows[1:] if any(row[1])], notes))
    return tables


def from_records(tree: Any) -> list[Table]:
    tables = []
    for records in tree.values() if isinstance(tree, Record) else [tree]:
        if isinstance(records, list) and records and all(isinstance(record, Record) for record in records):
            keys = Counter(key for record in records for key in record)
            header = list(keys)[:MOST_COLUMNS]
            rows = [(record.line, [as_text(record.get(key)).strip() for key in header]) for record in records]
            tables += [Table(records[0].line, header, rows)] if header else []
    return tables


def delimited(source: Source, sure: bool) -> Table | None:
    """`sure` asks for rows so even, and cells so short, that the text cannot be prose."""
    sample = source.text[:_SAMPLE]
    if re.search(r"(?m)^[ |:]*+-{2,}+[ :]*+\|", sample):
        return None
    fit, width, mark = max(_fit(sample, mark) for mark in "\t;,|")
    if width < 2 and (sure or source.suffix not in ("csv", "tsv")):
        return None
    if sure and (fit < 0.6 or _is_prose(_rows(sample, mark), width)):
        return None
    rows = _rows(source.text, mark)
    # A title above the header and a note below the rows fill one cell.
    wide = [place for place, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1 or width < 2]
    if not wide:
        return None
    first = 0 if len(rows[0][1]) == width and not rows[0][1][0] else wide[0]
    last = next(
        p for p in range(len(rows) - 1, -1, -1) if p <= wide[-1] or not re.match(r"[#*]|\S+ \S+ |\w+:", rows[p][1][0])
    )
    notes = " ".join(cells[0] for _, cells in (*rows[:first], *rows[last + 1 :]))
    (line, header), body = rows[first], rows[first + 1 : last + 1]
    while len(header) > 1 and not header[-1] and not any(any(cells[len(header) - 1 :]) for _, cells in body):
        header = header[:-1]
    body = [(number, cells if any(cells[len(header) :]) else cells[: len(header)]) for number, cells in body]
    return Table(line, header, body, notes, "," if mark == ";" else ".")


def _fit(sample: str, mark: str) -> tuple[float, int, str]:
    """The share of rows that have the usual width, if the header has it too, and that width."""
    widths = [len(cells) for _, cells in _rows(sample, mark)]
    usual = Counter(width for width in widths if width > 1).most_common(1)
    if not usual:
        return 0, 1, mark
    width, times = usual[0]
    # Decimal commas split the rows of a semicolon table evenly too, but not its header.
    return times / len(widths) * (1 if widths[0] == width else 0.95), width, mark


def _is_prose(rows: list[Row], width: int) -> bool:
    even = [cells for _, cells in rows if len(cells) == width and any(cells[1:])]
    if len(even) < 2:
        return True
    listed = sum(bool(re.match(r"[-*#•] |\d+[.)] |(?i:step) \d", cells[0])) for cells in even)
    wordy = any(len(cell.split()) > 5 or (cell.endswith((".", "!")) and " " in cell) for cell in even[0])
    return listed * 2 > len(even) or wordy


def _rows(text: str, mark: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)
    rows: list[Row] = []
    line = 1
    while True:
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return rows
        except csv.Error:  # A quote that is never closed. The row then shows as ragged.
            cells = ["…"]
        if any(cells) and not (line == 1 and cells[0].startswith("sep=")):
            rows.append((line, cells))
        line = reader.line_num + 1
