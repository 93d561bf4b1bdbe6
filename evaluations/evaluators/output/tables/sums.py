"""What the checks of total rows and of total columns share: the words for a total, and adding with rounding."""

import re
from dataclasses import dataclass
from decimal import Decimal

from evaluations.core.errors import quote
from evaluations.evaluators.output.findings import Fault
from evaluations.evaluators.output.tables.cells import Column
from evaluations.evaluators.output.tables.parsing import Table

_WORD = (
    r"(?:(?:grand |sub[ -]?)?totals?|sum|summ?a|totale|totaal|totalt|gesamt|(?:gesamt|zwischen)?summe|sous-total"
    r"|insgesamt|i alt|razem|ogółem|łącznie|celkem|összesen|yhteensä|toplam|jumlah"
    r"|[合总總総小][计計]|합계|총계|итого|всего|разом|المجموع)"
)
PLAIN_TOTAL = re.compile(rf"[\W_]*{_WORD}(?: ?\([^()]*\))?[\W_]*|.*\bsub[ -]?total\b.*", re.I)
QUALIFIED_TOTAL = re.compile(rf"(?:^|[\W_]){_WORD}(?:$|[\W_])", re.I)


@dataclass(frozen=True)
class Unchecked:
    """A total that was neither confirmed nor found wrong."""

    line: int
    column: str
    reason: str
    needed: bool = True  # False where it may rightly be no sum, as a rate is none.


@dataclass(frozen=True)
class Sum:
    value: Decimal = Decimal(0)
    terms: int = 0
    step: Decimal = Decimal(0)  # The last decimal place of the finest term, or 0 with no term.

    def plus(self, number: Decimal) -> "Sum":
        return Sum(self.value + number, self.terms + 1, min(self.step or last_place(number), last_place(number)))

    def gives(self, stated: Decimal, rounded: bool) -> bool:
        """Whole numbers are counts and must agree, unless they are known to be rounded."""
        slack = self.step * min(Decimal(self.terms) / 2, Decimal(self.terms).sqrt()) if self.step < 1 or rounded else 0
        rounding = last_place(stated) / 2 if last_place(stated) > self.step else 0
        return abs(self.value - stated) <= slack + rounding


def last_place(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(min(int(number.as_tuple().exponent), 0))


def is_rounded(table: Table, column: Column) -> bool:
    scaled = any(re.search(r"%|(?<![A-Za-z])(?:k|K|M|bn|B)$", unit) for unit in column.units)
    return scaled or bool(re.search(r"(?i)round|thousands|millions|percent|share", f"{table.notes} {column.name}"))


def why_not_summable(column: Column) -> str:
    """Gives the reason that a column's amounts cannot be added as they stand, if there is one."""
    if any(re.search(r"\b(?:CR|DR)$", unit) for unit in column.units):
        return "it marks credits or debits, whose sign is not known"
    return "it mixes units or currencies" if len(column.units) > 1 else ""


def wrong_total(table: Table, column: Column, place: int, truth: str, label: str) -> Fault:
    detail = f"{quote(column.name)} says {column.cells[place]}, but {truth}"
    fix = f"correct {quote(column.name)} or the figures behind it: {truth}"
    return Fault(table.regular[place][0], "Wrong total", detail, fix, f"{column.name} {label}")
