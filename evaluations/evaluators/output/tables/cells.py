"""What a cell holds: nothing, an amount with its unit, or a date."""

import calendar
import re
import unicodedata
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from evaluations.evaluators.output.tables import currencies

_BLANK = {"", "null", "nan", "n/a", "#n/a", "tbd", "?", "??", "undefined"}
_BLANK_AMONG_NUMBERS = {"na", "none", "nil", "-", "--", "–", "—", "missing", "unknown", "n.a."}
_MINUS = "-−–"
_SIGNS = rf"[ ()+{re.escape(_MINUS)}]*+"
_MARK = rf"[^\d ()+{re.escape(_MINUS)}]"
# A sign or a bracket may stand on either side of the currency: -$5, $-5, ($5), $(5), (5) €, 5-.
_AMOUNT = re.compile(
    rf"{_SIGNS}(?P<before>{_MARK}{{1,5}}?(?:(?<=[^\W\d])\.)?)??{_SIGNS}"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[.]?\d[\d.,]*+)(?P<power>[eE][-+]?\d{1,2})?"
    rf"{_SIGNS}(?P<after>{_MARK}{{1,12}}(?: {_MARK}{{1,5}})?)?{_SIGNS}"
)
_UNIT = re.compile(r"%|°?[^\W\d_⁰¹²³⁴-⁹¼½¾](?:[^\W_]|/)*\.?|°")
_WIDE = re.compile("[\uff01-\uffee]+")
# The dash for no cents in "20,- kr", and the remark in "20 (estimated)" or "20 (5%)".
_SUFFIXES = re.compile(rf"(?<=\d)[.,:][{_MINUS}—]{{1,2}}|(?<=.) \((?:[^\W\d][^()]*|[\d., ]+%)\)$")
_WORDS = re.compile(r"[A-Za-z ]{6}")  # Longer than any currency, so most text is passed over quickly.
_DRESSING = re.compile("[*_\\\\†‡\u200e\u200f\u061c]")  # Markdown, footnote marks and marks of direction.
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
    r"(?i)(?:^|[\W_])(?:id|code|zip|postcode|phone|sku|version|no|rank|ref|address|name|model)$|^#$|^year$"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?![.,]?\d)")


class Amount(NamedTuple):
    digits: str
    negative: bool
    unit: str
    power: str
    marks: str  # The decimal marks with which it can be read.

    @property
    def singular_unit(self) -> str:
        return self.unit.removesuffix("s") if len(self.unit) > 2 else self.unit

    def value(self, mark: str) -> Decimal:
        mark = mark if mark in self.marks else self.marks
        number = Decimal(self.digits.replace("," if mark == "." else ".", "").replace(",", ".") + self.power)
        return -number if self.negative else number


class Date(NamedTuple):
    form: str
    order: str = ""  # Day or month first, where the numbers show it.
    exists: bool = True


def is_currency(unit: str) -> bool:
    """Says whether this is a currency's sign, alone or as in US$, its ISO code, or its usual abbreviation."""
    sign = re.fullmatch(r"[A-Za-z]{0,3}(\W)[A-Z]{0,3}", unit)
    if sign and unicodedata.category(sign[1]) == "Sc":
        return True
    return unit in currencies.CODES or unit.lower().rstrip(".") in currencies.ABBREVIATIONS


def amount(text: str) -> Amount | None:
    if text.isascii() and text.isdigit() and len(text) < 25:
        return Amount(text, False, "", "", ".,")
    if len(text) > 120 or _WORDS.match(text):
        return None
    if _is_accounting_zero(text):
        text = text.replace("-", "0")
    text = _SUFFIXES.sub("", _plain(text))
    match = _AMOUNT.fullmatch(text)
    if not match or (unit := _unit(match)) is None:
        return None
    lead, tail = text[: match.start("digits")], text[max(match.end("digits"), match.end("power")) :]
    signs = re.sub(rf"[^{_MINUS}()]", "", lead), re.sub(rf"[^{_MINUS}()]", "", tail)
    negative = "".join(signs) != ""
    if negative and signs != ("(", ")") and "".join(signs) not in tuple(_MINUS):
        return None
    digits = re.sub(r"[ '’]", "", match["digits"])
    marks = "".join(mark for mark, form in _FORMS.items() if form.fullmatch(digits))
    # "5+" is a bound, and "3-day" a word.
    if not marks or len(digits) > 34 or "+" in tail or re.match(rf"[{_MINUS}]\w", tail):
        return None
    return Amount(digits, negative, unit, match["power"] or "", marks)


def _plain(text: str) -> str:
    """Gives a cell with ASCII digits, signs and spaces, whichever script or width it was typed in."""
    if not text.isascii():
        text = _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text).replace("٫", ".").replace("٬", ",")
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    return " ".join(_DRESSING.sub("", text).split())


def _unit(match: re.Match[str]) -> str | None:
    """Gives what stands round the digits, or None if that makes them no amount, as in Q1 and 1st."""
    before, after = match["before"] or "", (match["after"] or "").split()
    is_label = re.fullmatch(r"[^\W\d]\d\d?", match[0])  # R1 is seldom one rand.
    if before and (is_label or not is_currency(before)):
        return None
    if len(after) > 1 and not any(map(is_currency, after)):  # Two words may be a scale and a currency: Mio. €.
        return None
    if any(word in ("st", "nd", "rd", "th") or not (is_currency(word) or _UNIT.fullmatch(word)) for word in after):
        return None
    return " ".join(word.rstrip(".") for word in (before, *after) if word)


def _is_accounting_zero(text: str) -> bool:
    """Says whether this is the dash, beside a currency, that a spreadsheet's accounting format shows for 0."""
    return len(text) < 20 and text.count("-") == 1 and is_currency(text.replace("-", "").strip())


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
    def numbers(self) -> dict[str, Amount]:
        """Return the cells that can be read as amounts, by their text, whatever the column is for."""
        return {text: parsed for text in self.counts if (parsed := amount(text))}

    @cached_property
    def unread(self) -> set[str]:
        """Return the cells that hold a figure but cannot be read as an amount, such as "about 5"."""
        return {text for text in self.counts if text not in self.numbers and re.search(r"\d", text)}

    @cached_property
    def identifies(self) -> bool:
        """Return whether its numbers name things. Under a header such as "Last year", the cells decide."""
        if self.name.lower().endswith("year") and all(map(_YEAR.match, map(_plain, self.numbers))):
            return True
        return bool(_LABEL.search(self.name))

    @cached_property
    def amounts(self) -> dict[str, Amount]:
        """Return the amounts by the cell's text. Empty unless it is a column of amounts."""
        return self.numbers if not self.identifies and self._is_mostly(self.numbers.keys()) else {}

    @cached_property
    def dates(self) -> dict[str, Date]:
        parsed_dates = {} if self.amounts else {text: parsed for text in self.counts if (parsed := date(text))}
        return parsed_dates if self._is_mostly(parsed_dates.keys()) else {}

    @cached_property
    def blanks(self) -> set[str]:
        words = _BLANK | _BLANK_AMONG_NUMBERS if self.amounts or self.dates else _BLANK
        return {text for text in self.counts if text.lower() in words}

    @cached_property
    def marks(self) -> Counter[str]:
        """Return how many cells can be read with only one decimal mark, by that mark."""
        return Counter(amount.marks for amount in self.amounts.values() if len(amount.marks) == 1)

    @cached_property
    def values(self) -> list[Decimal | None]:
        mark = self.marks.most_common(1)[0][0] if self.marks else self.decimal
        if not self.marks and self.units and all(map(is_currency, self.units)):
            # Among whole sums of money, such as 900 zł, the mark in 1.200 zł parts thousands.
            written = {re.sub(r"\d", "", number.digits) for number in self.numbers.values()}
            mark = "," if written == {"", "."} else "." if written == {"", ","} else mark
        known = {text: number.value(mark) for text, number in self.numbers.items()}
        return [known.get(text) for text in self.cells]

    @cached_property
    def units(self) -> set[str]:
        return {number.singular_unit for number in self.numbers.values()} - {""}

    def _is_mostly(self, texts: Set[str]) -> bool:
        empty = _BLANK | _BLANK_AMONG_NUMBERS
        others = sum(times for text, times in self.counts.items() if text not in texts and text.lower() not in empty)
        return sum(self.counts[text] for text in texts) >= 2 * others
