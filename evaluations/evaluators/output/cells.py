"""What a cell holds: nothing, an amount with its unit, or a date."""

import calendar
import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

_BLANK = {"", "null", "nan", "n/a", "#n/a", "tbd", "?", "??", "undefined"}
_BLANK_AMONG_NUMBERS = {"na", "none", "nil", "-", "--", "–", "—", "missing", "unknown", "n.a."}
_CODES = "USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN|BRL"
_CURRENCY = rf"[A-Z]{{0,2}}\$|[€£¥₹₩₽]|{_CODES}"
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-−–+])?(?P<before>{_CURRENCY})? ?(?P<late>[-−])?"
    r"(?P<digits>\d{1,3}(?:[ '’\u00a0\u202f]\d{3})+(?:[.,]\d+)?|[.]?\d[\d.,]*+)(?P<power>[eE][-+]?\d{1,2})?"
    rf"\s?(?P<after>{_CURRENCY}|%|[°µA-Za-z][A-Za-z/²³]{{0,11}})?\)?"
)
_FORMS = {
    ".": re.compile(r"(?:[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+|\d*)(?:\.\d+)?"),
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d+)?"),
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_TIME = r"(?:[T ,]+\d\d?:\d\d.{0,20})?"
_NUMERIC_DATE = re.compile(rf"(\d{{4}}|\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d?){_TIME}")
_WRITTEN_DATES = {
    "Month D, YYYY": re.compile(rf"{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}{_TIME}", re.I),
    "D Month YYYY": re.compile(rf"\d\d?(?:st|nd|rd|th)?[ -]{_MONTH}[ -]\d\d(?:\d\d)?{_TIME}", re.I),
}
_LABEL = re.compile(
    r"(?i)(?:^|[\W_])(?:id|code|zip|postcode|phone|sku|version|year|no|rank|ref|address|name|model)$|^#$"
)


class Amount(NamedTuple):
    digits: str
    negative: bool
    unit: str
    power: str
    marks: str  # The decimal marks with which it can be read.

    def value(self, mark: str) -> Decimal:
        mark = mark if mark in self.marks else self.marks
        number = Decimal(self.digits.replace("," if mark == "." else ".", "").replace(",", ".") + self.power)
        return -number if self.negative else number


class Date(NamedTuple):
    form: str
    order: str = ""  # Day or month first, where the numbers show it.
    exists: bool = True


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def amount(text: str) -> Amount | None:
    if text.isascii() and text.isdigit() and len(text) < 25:
        return Amount(text, False, "", "", ".,")
    match = _AMOUNT.fullmatch(text) if len(text) < 40 else None
    if not match or match["after"] in ("st", "nd", "rd", "th"):
        return None
    digits = re.sub(r"[\s'’]", "", match["digits"])
    marks = "".join(mark for mark, form in _FORMS.items() if form.fullmatch(digits))
    negative = bool(match["open"] or match["late"]) or (match["sign"] or "+") != "+"
    unit = " ".join(filter(None, (match["before"], match["after"])))
    return Amount(digits, negative, unit, match["power"] or "", marks) if marks else None


def date(text: str) -> Date | None:
    match = _NUMERIC_DATE.fullmatch(text)
    if not match:
        return next((Date(form) for form, pattern in _WRITTEN_DATES.items() if pattern.fullmatch(text)), None)
    first, second, last, mark = int(match[1]), int(match[3]), int(match[4]), match[2]
    if len(match[1]) == 4:
        return Date(mark.join(("YYYY", "MM", "DD")), "", _exists(first, second, last))
    if len(match[4]) < (4 if mark == "." else 2):  # A version, such as 1.2.10.
        return None
    order = "day first" if first > 12 else "month first" if second > 12 else ""
    exists = _exists(last, second, first) or _exists(last, first, second)
    return Date(mark.join(("NN", "NN", "Y" * len(match[4]))), order if exists else "", exists)


def _exists(year: int, month: int, day: int) -> bool:
    return 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year or 2000, month)[1]


@dataclass
class Column:
    name: str
    cells: list[str]
    decimal: str

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.cells)

    @cached_property
    def amounts(self) -> dict[str, Amount]:
        """By the cell's text. Empty unless it is a column of amounts."""
        if _LABEL.search(self.name):
            return {}
        found = {text: parsed for text in self.counts if (parsed := amount(text))}
        return found if self._is_mostly(found.keys()) else {}

    @cached_property
    def dates(self) -> dict[str, Date]:
        found = {} if self.amounts else {text: parsed for text in self.counts if (parsed := date(text))}
        return found if self._is_mostly(found.keys()) else {}

    @cached_property
    def blanks(self) -> set[str]:
        words = _BLANK | _BLANK_AMONG_NUMBERS if self.amounts or self.dates else _BLANK
        return {text for text in self.counts if text.lower() in words}

    @cached_property
    def marks(self) -> Counter[str]:
        """How many cells can be read with only one decimal mark, by that mark."""
        return Counter(found.marks for found in self.amounts.values() if len(found.marks) == 1)

    @cached_property
    def values(self) -> list[Decimal | None]:
        mark = self.marks.most_common(1)[0][0] if self.marks else self.decimal
        known = {text: found.value(mark) for text, found in self.amounts.items()}
        return [known.get(text) for text in self.cells]

    @cached_property
    def units(self) -> set[str]:
        return {found.unit for found in self.amounts.values()} - {""}

    def _is_mostly(self, texts: Set[str]) -> bool:
        empty = _BLANK | _BLANK_AMONG_NUMBERS
        others = sum(times for text, times in self.counts.items() if text not in texts and text.lower() not in empty)
        return sum(self.counts[text] for text in texts) >= 2 * others
