"""Checks a total column against the other columns of each row."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations
from math import prod
from typing import NamedTuple

from evaluations.core.errors import quote
from evaluations.evaluators.output.findings import Fault
from evaluations.evaluators.output.tables import sums
from evaluations.evaluators.output.tables.cells import Column
from evaluations.evaluators.output.tables.parsing import Table
from evaluations.evaluators.output.tables.sums import PLAIN_TOTAL, QUALIFIED_TOTAL, Sum, Unchecked

_QUANTITY = re.compile(r"qty|quantity|units|hours|menge|anzahl", re.I)
_PRICE = re.compile(r"price|rate|unit.cost|preis", re.I)
_PERIOD = re.compile(r"(?:q[1-4]|h[12]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|(?:fy ?)?\d{4}|week|day)", re.I)
_NEAREST, _SAMPLE = 14, 12


class _Formula(NamedTuple):
    terms: Sequence[Column]
    multiplied: bool = False
    implied: bool = False  # The headers alone show that it is meant.

    def result(self, place: int) -> Sum | None:
        numbers = [number for term in self.terms if (number := term.values[place]) is not None]
        if self.multiplied:
            value = prod(numbers, start=Decimal(1))
            return Sum(value, 1, sums.last_place(value)) if len(numbers) == 2 else None
        return Sum(sum(numbers, Decimal(0)), len(numbers), min(map(sums.last_place, numbers))) if numbers else None

    def __str__(self) -> str:
        names = [term.name[:30] for term in self.terms[:6]] + ["…"] * (len(self.terms) > 6)
        return (" x " if self.multiplied else " + ").join(names)


def check_columns(table: Table, total_rows: set[int]) -> Iterator[Fault | Unchecked | None]:
    """Gives an outcome for each cell of each total column. None is for one that adds up."""
    columns = [column for column in table.columns if column.amounts or _is_unread_total(column)]
    totals = [at for at, column in enumerate(columns) if QUALIFIED_TOTAL.search(column.name)]
    neighbours = dict(zip(totals, zip([-1, *totals], [*totals[1:], len(columns)], strict=False), strict=False))
    for at, column in enumerate(columns):
        if at not in neighbours and column.name.lower() not in ("amount", "cost", "revenue"):
            continue
        formulas = list(_products(columns, at))
        if at in neighbours:
            formulas += _additions(columns, at, *neighbours[at])
        places = [place for place in range(len(table.regular)) if place not in total_rows]
        if formula := _best(formulas, column, places, sums.is_rounded(table, column)):
            yield from _check_cells(table, column, formula, places)
        elif at in neighbours and len(table.columns) > 2:
            yield Unchecked(table.line, column.name, "no sum or product of the other columns gives it", needed=False)


def _is_unread_total(column: Column) -> bool:
    """Says whether a total or a period holds figures that cannot be read, so that it is not passed over."""
    is_named = QUALIFIED_TOTAL.search(column.name) or _PERIOD.match(column.name)
    return bool(is_named and column.unread and not column.dates and not re.fullmatch(r"week|day", column.name, re.I))


def _are_terms(columns: list[Column]) -> list[Column]:
    return [column for column in columns if not QUALIFIED_TOTAL.search(column.name) and column.units != {"%"}]


def _products(columns: list[Column], at: int) -> Iterator[_Formula]:
    for a, b in combinations(_are_terms(columns[max(at - _NEAREST, 0) : at])[-6:], 2):
        named = any(_QUANTITY.search(x.name) and _PRICE.search(y.name) for x, y in ((a, b), (b, a)))
        yield _Formula((a, b), multiplied=True, implied=named and at == 2)


def _additions(columns: list[Column], at: int, previous: int, following: int) -> Iterator[_Formula]:
    """Gives the runs of columns that a total may cover. `previous` and `following` are the totals beside it."""
    starts = {*range(max(at - _NEAREST, 0), at), *range(previous + 1, min(previous + _NEAREST, at))}
    runs = [columns[start:at] for start in sorted(starts)] + [columns[at + 1 : following]]
    if previous < 0:
        runs.append(columns[at + 1 :])
    yield from (_Formula(run) for run in runs if len(run) > 1)
    if following == len(columns):  # The last may be a grand total.
        subtotals = [column for column in columns[:at] if QUALIFIED_TOTAL.search(column.name)]
        terms = _are_terms(columns[:at])
        are_periods = all(_PERIOD.match(term.name) for term in terms) and bool(PLAIN_TOTAL.fullmatch(columns[at].name))
        yield from (f for f in (_Formula(terms, implied=are_periods), _Formula(subtotals)) if len(f.terms) > 1)


def _best(formulas: list[_Formula], total: Column, places: list[int], rounded: bool) -> _Formula | None:
    """Chooses the formula that at least half of the rows follow, or failing that one which the headers imply."""
    sample = [(place, number) for place in places if (number := total.values[place])][:_SAMPLE]

    def fitting(formula: _Formula) -> int:
        results = ((formula.result(place), number) for place, number in sample)
        return sum(bool(result and result.gives(number, rounded)) for result, number in results)

    best = max(formulas, key=lambda formula: (fitting(formula), formula.implied), default=None)
    if best and sample and fitting(best) * 2 >= len(sample):
        return best
    return next((formula for formula in formulas if formula.implied), None)


def _check_cells(
    table: Table, total: Column, formula: _Formula, places: list[int]
) -> Iterator[Fault | Unchecked | None]:
    rounded, columns = sums.is_rounded(table, total), [*formula.terms, total]
    for place in places:
        line, cells = table.regular[place]
        stated, result = total.values[place], formula.result(place)
        if unread := [column.cells[place] for column in columns if column.cells[place] in column.unread]:
            yield Unchecked(line, total.name, f"{quote(unread[0])} cannot be read as an amount")
        elif stated is None or result is None:
            continue
        elif _mixes_units(formula, columns, place):
            yield Unchecked(line, total.name, "its row mixes units or currencies")
        elif result.gives(stated, rounded):
            yield None
        else:
            yield sums.wrong_total(table, total, place, f"{formula} is {result.value:,f}", cells[0])


def _mixes_units(formula: _Formula, columns: list[Column], place: int) -> bool:
    amounts = [column.numbers.get(column.cells[place]) for column in columns]
    return not formula.multiplied and len({amount.singular_unit for amount in amounts if amount and amount.unit}) > 1
