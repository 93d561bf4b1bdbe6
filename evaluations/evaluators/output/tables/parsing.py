"""Tables from delimited text, Markdown and JSON or YAML records."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.evaluators.output.outline import Block, Row
from evaluations.evaluators.output.source import Source
from evaluations.evaluators.output.structured import Record, as_text
from evaluations.evaluators.output.tables.cells import Column, amount, date, is_currency

_MOST_CELLS = 15_000_000  # More than a file within the size limit can hold, unless most of them are left out.
_MOST_TITLES = 20
_SAMPLE = 50_000
_FOOTNOTE = re.compile(r"\*+ ?\w+ \w|# |(?:sources?|notes?)\b[^:]{0,5}:", re.I)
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
        _check_size(len(self.rows), width)
        return [(line, cells + [""] * (width - len(cells))) for line, cells in self.rows if len(cells) <= width]

    @cached_property
    def columns(self) -> list[Column]:
        columns = [
            Column(name or f"column {index + 1}", [cells[index] for _, cells in self.regular], self.decimal)
            for index, name in enumerate(self.header)
        ]
        marks = {mark for column in columns for mark in column.marks}
        for column in columns if len(marks) == 1 else ():
            column.decimal = min(marks)
        return columns

    @property
    def lists_measures(self) -> bool:
        """Return whether each row is another measure, so that a column rightly mixes units."""
        return bool(_BY_ROW.fullmatch(self.header[0])) or [name.lower() for name in self.header[1:]] == ["value"]


def _check_size(rows: int, width: int) -> None:
    if rows * width > _MOST_CELLS:
        raise Refusal(f"A table has {rows:,} rows of {width:,} columns, over {_MOST_CELLS:,} cells. Split it.")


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
            rows = [block.rows[0], *(row for row in block.rows[1:] if any(row[1]))]
            first = _header_place(rows, [])
            line, header = rows[first]
            tables.append(Table(line, header, _without_units(rows[first + 1 :]), f"{notes} {_text_of(rows[:first])}"))
    return tables


def from_records(tree: Any) -> list[Table]:
    tables = []
    for records in tree.values() if isinstance(tree, Record) else [tree]:
        if isinstance(records, list) and records and all(isinstance(record, Record) for record in records):
            keys = Counter(key for record in records for key in record)
            header = list(keys)
            _check_size(len(records), len(header))
            rows = [(record.line, [as_text(record.get(key)).strip() for key in header]) for record in records]
            tables += [Table(records[0].line, header, rows)] if header else []
    return tables


def delimited(source: Source, sure: bool) -> Table | None:
    """Read a delimited table. `sure` asks for rows so even, and cells so short, that the text cannot be prose."""
    sample = source.text[:_SAMPLE]
    if re.search(r"(?m)^[ |:]*+-{2,}+[ :]*+\|", sample):
        return None
    fit, width, mark = max(_fit(sample, mark) for mark in "\t;,|")
    if width < 2 and (sure or source.suffix not in ("csv", "tsv")):
        return None
    if sure and (fit < 0.6 or _is_prose(_rows(sample, mark), width)):
        return None
    rows = _rows(source.text, mark)
    # Most titles above the header, and notes below the rows, fill one cell.
    wide = [place for place, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1 or width < 2]
    if not wide:
        return None
    first = 0 if len(rows[0][1]) == width and not rows[0][1][0] and width == 2 else wide[0]
    first += _header_place(rows[first:], source.lines)
    last = len(rows) - 1
    while last > first and _is_note(rows[last][1], is_wide=last <= wide[-1]):
        last -= 1
    notes = _text_of([*rows[:first], *rows[last + 1 :]])
    (line, header), body = rows[first], _without_units(rows[first + 1 : last + 1])
    while len(header) > 1 and not header[-1] and not any(any(cells[len(header) - 1 :]) for _, cells in body):
        header = header[:-1]
    body = [(number, cells if any(cells[len(header) :]) else cells[: len(header)]) for number, cells in body]
    return Table(line, header, body, notes, "," if mark == ";" else ".")


def _without_units(body: list[Row]) -> list[Row]:
    """Drops a first row that only gives the columns' units, such as "$" or "(kg)"."""
    cells = [cell for cell in body[0][1] if cell.strip("-")] if len(body) > 1 else []
    are_units = all(re.fullmatch(r"%|[(\[]\D{1,20}[)\]]", cell) or is_currency(cell) for cell in cells)
    return body[1:] if cells and are_units else body


def _text_of(rows: list[Row]) -> str:
    return " ".join(cell for _, cells in rows for cell in cells if cell)


def _is_note(cells: list[str], is_wide: bool) -> bool:
    if is_wide:  # A comma may have split it.
        return bool(_FOOTNOTE.match(cells[0])) and not any(map(_is_figure, cells))
    return bool(re.match(r"[#*]|\S+ \S+ |\w+:", cells[0]))


def _is_figure(cell: str) -> bool:
    """Says whether a cell is a value and no header, which a year may be."""
    return bool(amount(cell) or date(cell)) and not re.match(r"(?:19|20)\d\d(?![.,]?\d|[-/.]\d\d?[-/.])", cell)


def _extent(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell), default=0)


def _header_place(rows: list[Row], lines: list[str]) -> int:
    """Finds the header below any titles. `lines` are those of delimited text, which show how each row was typed."""
    sample = rows[: 10 * _MOST_TITLES]
    width = Counter(_extent(cells) for _, cells in sample[len(sample) // 2 :]).most_common(1)[0][0]
    if lines and (place := _header_after_gap(sample, width)):
        return place
    for place, (line, cells) in enumerate(sample[: min(_MOST_TITLES, len(sample) - 1)]):
        next_line = sample[place + 1][0]
        if _extent(cells) < width or (lines and _is_split_title(lines[line - 1], lines[next_line - 1])):
            continue
        if place == 0 or any(map(_is_figure, cells)):
            return 0
        # Over rows of words alone, a short first row may as well be a header that lacks a name.
        below = [any(map(_is_figure, row)) for _, row in sample[place + 1 : place + 5]]
        heads_figures = sum(below) * 2 > len(below)
        is_set_apart = bool(lines) and line > sample[place - 1][0] + 1
        return place if heads_figures or is_set_apart or sum(map(bool, sample[0][1])) * 3 <= width else 0
    return 0


def _header_after_gap(rows: list[Row], width: int) -> int:
    """Finds a header that a blank line parts from pairs such as "Prepared by,Ann". Gives 0 if there is none."""
    for place in range(1, min(_MOST_TITLES, len(rows) - 1)):
        (above_line, above), (line, cells) = rows[place - 1], rows[place]
        if _extent(above) > 2:
            break
        if line == above_line + 1 or _extent(cells) < width or not all(cells[:width]) or any(map(_is_figure, cells)):
            continue
        below = [any(map(_is_figure, row)) for _, row in rows[place + 1 : place + 5]]
        # Amounts under a first row of words are a table of their own, and its sums must still be checked.
        is_table_above = place > 2 and sum(any(map(amount, row[1:])) for _, row in rows[1:place]) * 2 > place
        if sum(below) * 2 > len(below) and not is_table_above:
            return place
    return 0


def _is_split_title(line: str, next_line: str) -> bool:
    """Says whether the commas in a line are a sentence's, with a space after each, and those below it are not."""
    unquoted, below = re.sub(r'"[^"]*"', "", line), re.sub(r'"[^"]*"', "", next_line)
    is_spaced = ", " in unquoted and not re.search(r",\S|[;\t|]", unquoted)
    return (is_spaced and "," in below and ", " not in below) or bool(re.match(r'"?[^,;\t"]+:"?[,;\t]', line))


def _fit(sample: str, mark: str) -> tuple[float, int, str]:
    """Return the share of rows that have the usual width, and that width."""
    widths = [len(cells) for _, cells in _rows(sample, mark)]
    usual = Counter(width for width in widths if width > 1).most_common(1)
    if not usual:
        return 0, 1, mark
    width, times = usual[0]
    # Decimal commas split the rows of a semicolon table evenly too, but not its header. Titles count half.
    titles = min(widths.index(width), 6)
    return times / (len(widths) - titles / 2), width, mark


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
