"""Whether a table's total rows and total columns add up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import combinations
from math import prod

from evaluations.errors import quote
from evaluations.evaluators.output.cells import Column
from evaluations.evaluators.output.findings import Fault
from evaluations.evaluators.output.tables import Table

_WORD = (
    r"(?:(?:grand |sub[ -]?)?totals?|sum|totale|totaal|gesamt|(?:gesamt|zwischen)?summe|sous-total"
    r"|合计|合計|总计|итого)"
)
_PLAIN = re.compile(rf"\W*{_WORD}(?: ?\([^()]*\))?\W*|.*\bsub[ -]?total\b.*", re.I)
_QUALIFIED = re.compile(rf"(?:^|[\W_]){_WORD}(?:$|[\W_])", re.I)
_STATISTIC = re.compile(r"\W*(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|of which\b.*)\W*", re.I)
_DEDUCTION = re.compile(r"discount|less\b|refund|rebate|credit", re.I)
_NOT_ADDITIVE = re.compile(
    r"(?:^|[\W_])(?:avg|average|mean|median|rate|ratio|per|price|preis|each|unit cost|min|max|p\d\d|score|margin|growth"
    r"|change|age|unique|distinct|balance|cumulative|running)(?:$|[\W_])|%",
    re.I,
)
_QUANTITY = re.compile(r"qty|quantity|units|hours|menge|anzahl", re.I)
_PRICE = re.compile(r"price|rate|unit.cost|preis", re.I)
_PERIOD = re.compile(r"(?:q[1-4]|h[12]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|(?:fy ?)?\d{4}|week)", re.I)
_MOST_TERMS, _SAMPLE = 60, 50


@dataclass
class Totals:
    rows: set[int] = field(default_factory=set)  # Places among the table's regular rows.
    checked: int = 0
    faults: list[Fault] = field(default_factory=list)


@dataclass(frozen=True)
class _Sum:
    value: Decimal = Decimal(0)
    terms: int = 0
    step: Decimal = Decimal(0)  # The last decimal place of the finest term, or 0 with no term.

    def plus(self, number: Decimal) -> "_Sum":
        return _Sum(self.value + number, self.terms + 1, min(self.step or _step(number), _step(number)))

    def gives(self, stated: Decimal, rounded: bool) -> bool:
        """Whole numbers are counts and must agree, unless they are known to be rounded."""
        slack = self.step * min(Decimal(self.terms) / 2, Decimal(self.terms).sqrt()) if self.step < 1 or rounded else 0
        own = _step(stated) / 2 if _step(stated) > self.step else 0
        return abs(self.value - stated) <= slack + own


def _step(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(min(int(number.as_tuple().exponent), 0))


def check(table: Table) -> Totals:
    totals = Totals()
    worded = [column for index, column in enumerate(table.columns[:20]) if not (index and column.amounts)]
    labels = [_label([column.cells[place] for column in worded]) for place in range(len(table.regular))]
    marked = {place for place, label in enumerate(labels) if len(label) < 60 and _QUALIFIED.search(label)}
    totals.rows = {place for place in marked if _PLAIN.fullmatch(labels[place]) or not table.lists_measures}
    # Amounts in several units have no sum, and are reported as mixed.
    columns = [column for column in table.columns if column.amounts and len(column.units) < 2]
    for column in columns if totals.rows else ():
        if not _NOT_ADDITIVE.search(column.name) or (column.name.lower() == "price" and len(columns) == 1):
            _down(table, column, labels, totals)
    for column in columns[-_MOST_TERMS:]:
        if _QUALIFIED.search(column.name) or column.name.lower() in ("amount", "cost", "revenue"):
            _across(table, column, columns[-_MOST_TERMS:], totals)
    return totals


def _label(cells: list[str]) -> str:
    return next((cell for cell in cells if _PLAIN.fullmatch(cell[:60])), None) or next(filter(None, cells), "")


def _is_rounded(table: Table, column: Column) -> bool:
    scaled = any(re.search(r"%|(?<![A-Za-z])(?:k|K|M|bn|B)$", unit) for unit in column.units)
    return scaled or bool(re.search(r"(?i)round|thousands|millions|percent|share", f"{table.notes} {column.name}"))


def _down(table: Table, column: Column, labels: list[str], totals: Totals) -> None:
    """A total may cover the rows since the last one, every row, or the subtotals and the rows after them."""
    rounded = _is_rounded(table, column)
    group = everything = carried = subtotals = _Sum()
    for place, number in enumerate(column.values):
        if number is None or _STATISTIC.fullmatch(labels[place]):
            continue
        if place in totals.rows:
            above = [total for total in (group, everything, carried, subtotals) if total.terms]
            sums = _below(column, place, totals) + above if 0 in totals.rows else above
            if _judge(table, column, place, labels[place], sums, rounded, totals):
                subtotals = subtotals.plus(number)
                group, carried = _Sum(), subtotals
                continue
        signed = -abs(number) if subtotals.terms and _DEDUCTION.search(labels[place]) else number
        group, everything, carried = group.plus(number), everything.plus(number), carried.plus(signed)


def _below(column: Column, start: int, totals: Totals) -> list[_Sum]:
    """For a total that heads its rows: those up to the next total, and for the first, all of them."""
    found, running = [], _Sum()
    for place in range(start + 1, len(column.values)):
        if place in totals.rows:
            found.append(running)
            if start:
                break
        elif (number := column.values[place]) is not None:
            running = running.plus(number)
    return [total for total in (*found[:1], running) if total.terms]


def _judge(
    table: Table, column: Column, place: int, label: str, sums: list[_Sum], rounded: bool, totals: Totals
) -> bool:
    """Whether the row is a total at all: "Total Energies" may be a company."""
    stated = column.values[place]
    if stated is None or not sums:
        return False
    if any(total.gives(stated, rounded) for total in sums):
        totals.checked += 1
        return True
    nearest = min(sums, key=lambda total: abs(total.value - stated))
    if not _PLAIN.fullmatch(label) and (nearest.terms < 2 or abs(nearest.value - stated) > abs(stated) / 4):
        return False
    if "%" not in column.units or stated == 100:  # Any other percentage is the rate of the whole.
        totals.checked += 1
        totals.faults.append(_fault(table, column, place, f"its rows add up to {nearest.value:,f}", label))
    return True


def _fault(table: Table, column: Column, place: int, truth: str, label: str) -> Fault:
    detail = f"{quote(column.name)} says {column.cells[place]}, but {truth}"
    fix = f"correct {quote(column.name)} or the figures behind it: {truth}"
    return Fault(table.regular[place][0], "Wrong total", detail, fix, f"{column.name} {label}")


def _formulas(total: Column, columns: list[Column]) -> Iterator[tuple[Sequence[Column], bool, bool]]:
    """Its terms, whether they are multiplied, and whether their names alone show that it is meant."""
    at = next(index for index, column in enumerate(columns) if column is total)
    left = [column for column in columns[:at] if not _QUALIFIED.search(column.name) and column.units != {"%"}]
    for a, b in combinations(left[-6:], 2):
        named = any(_QUANTITY.search(x.name) and _PRICE.search(y.name) for x, y in ((a, b), (b, a)))
        yield (a, b), True, named and at == 2
    if _QUALIFIED.search(total.name):
        for terms in (*(columns[start:at] for start in range(at - 1)), left, columns[at + 1 :]):
            if len(terms) > 1:
                periods = terms is left and all(_PERIOD.match(term.name) for term in terms)
                yield terms, False, periods and bool(_PLAIN.fullmatch(total.name))


def _result(terms: Sequence[Column], multiplied: bool, place: int) -> _Sum | None:
    numbers = [number for term in terms if (number := term.values[place]) is not None]
    if multiplied:
        value = prod(numbers, start=Decimal(1))
        return _Sum(value, 1, _step(value)) if len(numbers) == 2 else None
    return _Sum(sum(numbers, Decimal(0)), len(numbers), min(map(_step, numbers))) if numbers else None


def _across(table: Table, total: Column, columns: list[Column], totals: Totals) -> None:
    """The formula is the one that most rows follow. With none, the column is not judged."""
    rounded = _is_rounded(table, total)
    stated = [(place, n) for place, n in enumerate(total.values) if n is not None and place not in totals.rows]
    sample = [(place, number) for place, number in stated if number][:_SAMPLE]

    def fitting(formula: tuple[Sequence[Column], bool, bool]) -> tuple[int, bool]:
        results = ((_result(formula[0], formula[1], place), number) for place, number in sample)
        return sum(bool(result and result.gives(number, rounded)) for result, number in results), formula[2]

    best = max(_formulas(total, columns), key=fitting, default=None)
    if not best or not sample or not (best[2] or fitting(best)[0] * 2 >= len(sample)):
        return
    terms, multiplied, _ = best
    names = (" x " if multiplied else " + ").join(term.name[:30] for term in terms[:6]) + " + …" * (len(terms) > 6)
    for place, number in stated:
        if result := _result(terms, multiplied, place):
            totals.checked += 1
            if not result.gives(number, rounded):
                label = table.regular[place][1][0]
                totals.faults.append(_fault(table, total, place, f"{names} is {result.value:,f}", label))
