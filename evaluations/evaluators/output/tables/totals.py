"""Whether a table's total rows and total columns add up, and which of them could not be checked."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from evaluations.core.errors import quote
from evaluations.evaluators.output.findings import Fault
from evaluations.evaluators.output.tables import formulas, sums
from evaluations.evaluators.output.tables.cells import Column, amount, date
from evaluations.evaluators.output.tables.parsing import Table
from evaluations.evaluators.output.tables.sums import PLAIN_TOTAL, QUALIFIED_TOTAL, Sum, Unchecked

_STATISTIC = re.compile(r"\W*(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|of which\b.*)\W*", re.I)
_DEDUCTION = re.compile(r"discount|less\b|refund|rebate|credit", re.I)
_NOT_ADDITIVE = re.compile(
    r"(?:^|[\W_])(?:avg|average|mean|median|rate|ratio|price|preis|each|unit cost|min|max|p\d\d|score|margin|growth"
    r"|change|age|unique|distinct|balance|cumulative|running|per(?![ _](?:year|annum|quarter|month|week|day)))"
    r"(?:$|[\W_])|%",
    re.I,
)


@dataclass
class Totals:
    rows: set[int] = field(default_factory=set)  # Places among the table's regular rows.
    checked: int = 0
    faults: list[Fault] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)

    def record(self, outcome: Fault | Unchecked | None) -> None:
        # None is for a total that adds up.
        if isinstance(outcome, Unchecked):
            self.unchecked.append(outcome)
        else:
            self.checked += 1
            self.faults += [outcome] if outcome else []


@dataclass(frozen=True)
class _Cell:
    """A cell of a total row, with the sums that it may stand for."""

    column: Column
    place: int
    label: str
    candidates: list[Sum]
    adds_up: bool

    @property
    def stated(self) -> Decimal:
        return self.column.values[self.place] or Decimal(0)

    @property
    def nearest(self) -> Sum:
        return min(self.candidates, key=lambda candidate: abs(candidate.value - self.stated))

    @property
    def is_total(self) -> bool:
        """Return whether this cell alone shows its row to be a total: "Total Energies" may be a company."""
        if self.adds_up or PLAIN_TOTAL.fullmatch(self.label):
            return True
        return self.nearest.terms > 1 and abs(self.nearest.value - self.stated) <= abs(self.stated) / 4


def check(table: Table) -> Totals:
    worded = [column for index, column in enumerate(table.columns) if not (index and column.amounts)]
    labels = [_label([column.cells[place] for column in worded]) for place in range(len(table.regular))]
    marked = {place for place, label in enumerate(labels) if len(label) < 60 and QUALIFIED_TOTAL.search(label)}
    totals = Totals({place for place in marked if PLAIN_TOTAL.fullmatch(labels[place]) or not table.lists_measures})
    if spoiled := _spoiled_by_long_row(table, totals.rows):
        totals.record(spoiled)
    elif totals.rows:
        _check_rows(table, labels, totals)
    for outcome in formulas.check_columns(table, totals.rows):
        totals.record(outcome)
    return totals


def _as_label(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell[:60])


def _label(cells: list[str]) -> str:
    """Gives a row's word for a total, or else its first words. A number or a date before them is no label."""
    texts = [_as_label(cell) for cell in cells if cell]
    for text in texts:
        if PLAIN_TOTAL.fullmatch(text):
            return text
    return next((text for text in texts if not (text[0].isdigit() and (amount(text) or date(text)))), "")


def _spoiled_by_long_row(table: Table, total_rows: set[int]) -> Unchecked | None:
    # A row with too many cells has figures in no known column, so no total that covers it can be judged.
    last_total = table.regular[max(total_rows)][0] if total_rows else 0
    for line, cells in table.rows:
        if len(cells) > len(table.header) and (line < last_total or 0 in total_rows or PLAIN_TOTAL.fullmatch(cells[0])):
            return Unchecked(line, "", "a row has more cells than the header")
    return None


def _check_rows(table: Table, labels: list[str], totals: Totals) -> None:
    columns = [column for index, column in enumerate(table.columns) if _states_total(table, index, labels, totals.rows)]
    cells: list[_Cell] = []
    for column in columns:
        if unchecked := _unreadable(table, column, labels, totals.rows):
            totals.record(unchecked)
        else:
            cells += _total_cells(table, column, labels, totals.rows)
    confirmed = {cell.place for cell in cells if cell.adds_up and cell.nearest.terms > 1 and cell.stated}
    for cell in cells:
        if cell.adds_up:
            totals.record(None)
        elif reason := _why_no_sum(cell, is_alone=len(columns) == 1, is_confirmed=cell.place in confirmed):
            totals.record(Unchecked(table.regular[cell.place][0], cell.column.name, reason, needed=False))
        else:
            truth = f"its rows add up to {cell.nearest.value:,f}"
            totals.record(sums.wrong_total(table, cell.column, cell.place, truth, cell.label))


def _states_total(table: Table, index: int, labels: list[str], total_rows: set[int]) -> bool:
    """Says whether a column has a figure in a total row, as opposed to a label such as Q1, a date or a remark."""
    column = table.columns[index]
    if column.amounts:
        return any(re.search(r"\d", column.cells[place]) or column.values[place] == 0 for place in total_rows)
    with_digits = sum(column.counts[text] for text in (*column.numbers, *column.unread))
    if column.dates or (not column.numbers and with_digits * 2 <= len(column.cells)):
        return False
    for place in total_rows:
        text, later = column.cells[place], table.regular[place][1][index:]
        is_repeated = column.counts[text] > 1 and (column.identifies or text in column.unread)
        is_label = is_repeated or labels[place] in map(_as_label, later)
        if re.search(r"\d", text) and with_digits > 1 and not is_label:
            return True
    return False


def _unreadable(table: Table, column: Column, labels: list[str], total_rows: set[int]) -> Unchecked | None:
    needed = not (column.identifies or _NOT_ADDITIVE.search(column.name))
    last = len(labels) if 0 in total_rows else max(total_rows)
    for place, text in enumerate(column.cells[: last + 1]):
        if text in column.unread and not _STATISTIC.fullmatch(labels[place]):
            if place in total_rows and _as_label(text) == labels[place]:
                continue
            reason = f"{quote(text)} cannot be read as an amount"
            return Unchecked(table.regular[place][0], column.name, reason, needed)
    if reason := sums.why_not_summable(column):
        return Unchecked(table.regular[min(total_rows)][0], column.name, reason, needed)
    return None


def _total_cells(table: Table, column: Column, labels: list[str], total_rows: set[int]) -> Iterator[_Cell]:
    # A total may cover the rows since the last one, every row, or the subtotals and the rows after them.
    rounded = sums.is_rounded(table, column)
    group = everything = carried = subtotals = Sum()
    for place, number in enumerate(column.values):
        if number is None or _STATISTIC.fullmatch(labels[place]):
            continue
        if place in total_rows:
            candidates = _below(column, place, total_rows) if 0 in total_rows else []
            candidates += [total for total in (group, everything, carried, subtotals) if total.terms]
            adds_up = any(candidate.gives(number, rounded) for candidate in candidates)
            if candidates:
                cell = _Cell(column, place, labels[place], candidates, adds_up)
                yield cell
                if cell.is_total:
                    subtotals = subtotals.plus(number)
                    group, carried = Sum(), subtotals
                    continue
        signed = -abs(number) if subtotals.terms and _DEDUCTION.search(labels[place]) else number
        group, everything, carried = group.plus(number), everything.plus(number), carried.plus(signed)


def _below(column: Column, start: int, total_rows: set[int]) -> list[Sum]:
    # For a total that heads its rows: those up to the next total, and for the first, all of them.
    groups, running = [], Sum()
    for place in range(start + 1, len(column.values)):
        if place in total_rows:
            groups.append(running)
            if start:
                break
        elif (number := column.values[place]) is not None:
            running = running.plus(number)
    return [total for total in (*groups[:1], running) if total.terms]


def _why_no_sum(cell: _Cell, is_alone: bool, is_confirmed: bool) -> str:
    """Gives the reason that a cell which does not add up may still be right, if there is one."""
    column = cell.column
    if column.identifies:
        return "its header suggests names, not amounts"
    is_rate = _NOT_ADDITIVE.search(column.name) and not (column.name.lower() == "price" and is_alone)
    if is_rate or ("%" in column.units and cell.stated != 100):  # Any other percentage is the rate of the whole.
        return "it is not the sum of its rows, and may be a rate or an average"
    if not (cell.is_total or is_confirmed):
        return f"{quote(cell.label)} is far from the sum of its rows, and may be no total"
    return ""
