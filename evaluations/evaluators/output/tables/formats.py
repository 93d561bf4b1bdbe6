"""Columns whose cells are not written alike."""

from collections import Counter
from collections.abc import Iterator

from evaluations.core.errors import quote
from evaluations.evaluators.output.findings import Fault
from evaluations.evaluators.output.tables.cells import Column, is_currency
from evaluations.evaluators.output.tables.parsing import Table


def mixed(table: Table, column: Column) -> Iterator[Fault]:
    amounts, dates = column.amounts, column.dates
    units = {text: amount.singular_unit or "no unit" for text, amount in amounts.items() if amount.digits != "0"}
    money = all(is_currency(unit) for unit in column.units)
    for what, forms in (
        ("currencies" if money else "units", {} if table.lists_measures else units),
        ("decimal marks", {text: quote(amount.marks) for text, amount in amounts.items() if len(amount.marks) == 1}),
        ("date formats", {text: amount.form for text, amount in dates.items()}),
        ("orders of day and month", {text: amount.order for text, amount in dates.items() if amount.order}),
    ):
        if len(set(forms.values())) > 1:
            yield _odd_one(table, column, what, forms)


def _odd_one(table: Table, column: Column, what: str, forms: dict[str, str]) -> Fault:
    tally = Counter(forms[cell] for cell in column.cells if cell in forms)
    usual, times = tally.most_common(1)[0]
    place = next(place for place, cell in enumerate(column.cells) if forms.get(cell, usual) != usual)
    model = next(cell for cell in column.cells if forms.get(cell) == usual)
    others = tally.total() - times - 1
    odd = quote(column.cells[place]) + (f" and {others:,} more" if others else "")
    detail = f"{quote(column.name)} has {odd} among values like {quote(model)}"
    fix = f"convert {odd} in {quote(column.name)} to the form of {quote(model)}"
    return Fault(table.regular[place][0], f"Mixed {what}", detail, fix, f"{column.name} {what}")
