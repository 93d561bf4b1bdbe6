"""Scores, weights and verdicts as models type them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from evaluations.core.errors import BlankTemplate, Refusal, quote
from evaluations.rubrics import INCOMPLETE, OUT_OF_TEN, Rubric, Scale
from evaluations.text.decoding import without_colour
from evaluations.text.slugs import slug

_NOTHING = {"", "n_a", "na", "none", "null", "nan", "nil", "unscored", "not_scored", "not_applicable", "tbd"}
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)"
_SCORE = re.compile(rf"[^\w.+<>≤≥-]*({_NUMBER})[\s\])]*(?:(?:/|out of|of)\s*({_NUMBER}|ten\b))?(.*)", re.I | re.S)
# What may not follow a score: a second number, arithmetic, a scale in words, a percent sign, or a letter stuck to it.
_SECOND_VALUE = re.compile(
    r"[\w%]|[.,/]\d|\s*+(?:[%/]|[+×]\s*\d|\d⁄|out of|stars?\b|\((?:out )?of (?!10\b)\d)"
    r"|\s*+(?:[-–—~→>]++|to|or)?\s*+\d++(?:[.,]\d+)?\s*+(?:/\s*10|$)"
)
_WORKING = re.compile(r"[\d\s().,]+[+×*x/][\d\s().,+×*x/]*[=≈]")
_LEADING_SCORE = re.compile(r"\W*\d[\d.,]*[\W_]*(?:(?:out of )?\b10\b)?|\W*N/A")
_PLACEHOLDER = re.compile(r"\W*(?:[XYN](?:\.[XYN])?\W*(?:/\s*10|$)|[01]\s*[-–]\s*10\W*$)|\s*[{<]+[A-Za-z_ ]+[}>]")
_DENIAL = re.compile(r"(?:^|_)(?:not|no|never)_$")


def is_nothing(value: Any) -> bool:
    return value is None or (isinstance(value, str) and slug(value) in _NOTHING)


def _undress(value: Any) -> str:
    text = unicodedata.normalize("NFKC", without_colour(str(value)[:500]))
    text = re.sub(r"(?<=\d) ?\* ?(?=\d)", "×", re.sub(r"^[−–](?=\d)", "-", text))
    return re.sub("</?(?:b|strong|em)>|[*`\u200b-\u200f]|(?<![A-Za-z])_|_(?![A-Za-z])", "", text).strip()


def _is_unscored(value: Any) -> bool:
    if not isinstance(value, str):
        return value is None
    if re.match(r"\W*(?:N/A\b|not (?:scored|assessed|evaluated)|[-–—?]\s*/\s*10)", value[:100], re.I):
        return True
    return is_nothing(value) and not re.search("[★☆⭐●]", value[:100])  # Stars are a score, in no known scale.


def number(value: Any, what: str, line: int | None = None, scale: Scale = OUT_OF_TEN) -> Decimal | None:
    """Return a mark on the scale, with no check of its range."""
    if _is_unscored(value):
        return None
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return Decimal(value)
    text = _undress(value) if isinstance(value, str) else ""
    if _PLACEHOLDER.match(text):
        raise BlankTemplate(line)
    working = _WORKING.match(text)
    match = _SCORE.fullmatch(text[working.end() :] if working and "+" in working[0] else text)
    value = str(value)[:200]
    if not match or _SECOND_VALUE.match(match[3]):
        example = scale.from_tenths(7.5)
        raise Refusal(
            f"{what} is {quote(value)}, which is not one number from {scale}. Write it like {example:g}.",
            line,
        )
    if match[2] and _decimal(match[2].lower().replace("ten", "10")) != scale.highest:
        raise Refusal(f"{what} is {quote(value)}, but scores are out of {scale.highest:g}. Convert it.", line)
    return _decimal(match[1])


def score(value: Any, what: str, line: int | None = None, scale: Scale = OUT_OF_TEN) -> float | None:
    amount = number(value, what, line, scale)
    if amount is not None and float(amount) not in scale:
        raise Refusal(f"{what} is {quote(str(value)[:200])}, outside the range {scale}. Correct it.", line)
    return None if amount is None else float(amount) or 0.0  # Never -0.0.


def shares(weights: Mapping[str, tuple[Any, int | None]]) -> dict[str, float]:
    """Weights written as 0.2, 20 or 20%, each with its line, as shares of 1."""
    read: dict[str, tuple[Decimal, bool]] = {}
    for label, (value, line) in weights.items():
        if is_nothing(value):
            continue
        match = re.fullmatch(rf"[^\w.+-]*({_NUMBER})\s*(%?)\s*(?:\(.*\)|[^\w%]*)", _undress(value))
        if not match or not 0 <= _decimal(match[1]) <= 1000:
            raise Refusal(f"The weight of {label} is {quote(str(value)[:200])}. Write it like 0.2, 20 or 20%.", line)
        read[label] = (_decimal(match[1]), bool(match[2]))
    # A bare 1 is all of the weight among fractions, and one percent among larger numbers.
    percents = any(amount > 1 for amount, _ in read.values())
    least = 0 if sum(amount for amount, _ in read.values()) == 100 else 1
    return {
        label: abs(float(amount / 100 if percent or (percents and amount >= least) else amount))
        for label, (amount, percent) in read.items()
    }


def count(value: Any) -> Any:
    """Return a metric, as a number if it was typed as one."""
    if not isinstance(value, str):
        return plain(value)
    text = value.strip()
    if is_nothing(text):
        return None
    if len(text) > 20:
        return text
    if re.fullmatch(r"[1-9]\d{0,2}(?:[,\s']\d{3}){1,4}", text):
        return int(re.sub(r"\D", "", text))
    return plain(_decimal(text)) if re.fullmatch(_NUMBER, text) else text


def plain(value: Any) -> Any:
    """Parsed JSON in types that any database stores."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, Decimal):
        amount = float(value)
        if not math.isfinite(amount):
            return None
        return int(amount) if amount.is_integer() and abs(amount) < 2**53 else amount
    return value


def choice(value: Any, options: Iterable[str], line: int | None = None) -> str | None:
    """Return the first of `options` that the text names."""
    text = f"_{slug(str(value))}_"
    spans = [(m.start(), -m.end(), o) for o in options if (m := re.search(rf"_{slug(o)}(?=_)", text))]
    offered = {slug(part) for part in re.split(r"[|/]", str(value)[:300])}
    if len(offered) > 1 and offered <= set(map(slug, options)):
        raise BlankTemplate(line)
    if not spans or _DENIAL.search(text[: min(spans)[0] + 1]):
        return None
    return min(spans)[2]


def band(value: Any, rubric: Rubric, line: int | None = None) -> str | None:
    """Return the rubric's own spelling of a band. Any other word is kept, for the audit to question."""
    if is_nothing(value):
        return None
    names = {name: item.name for item in rubric.bands for name in (item.name, *item.aliases)}
    names[INCOMPLETE] = INCOMPLETE
    band_name = choice(value, list(names), line)
    return names[band_name] if band_name else _undress(value).strip(" -–—|()")[:40]


def before_band(overall: Any) -> Any:
    """Return the overall with its number first, where it was written as "PASS (7.2/10)"."""
    match = isinstance(overall, str) and re.fullmatch(r"\W*[A-Za-z_]{4,}\W+?(\d[\d.,]* ?/ ?10)\W*", overall[:200])
    return match[1] if match else overall


def band_after(overall: str | None, rubric: Rubric) -> str | None:
    """Return the band in "7.1/10 — Good". Of other remarks, only a lone word is taken for one."""
    remark = _undress(overall or "")
    if score := _LEADING_SCORE.match(remark):
        remark = remark[score.end() :]
    stated_band = band(remark, rubric)
    is_known = stated_band in (INCOMPLETE, *(item.name for item in rubric.bands))
    return stated_band if is_known or re.fullmatch(r"\s*[-–—|]\s*[^\W\d]+\W*", remark) else None


def status(value: Any) -> bool | None:
    if isinstance(value, bool) or value is None:
        return value
    value = str(value)[:300]
    words = slug(value).split("_")
    for marks, passed in (("✅✔✓☑", True), ("❌✗✘✖", False)):
        if words == [""] and any(mark in value for mark in marks):
            return passed
    return {"pass": True, "passed": True, "fail": False, "failed": False}.get(words[0])


def _decimal(text: str) -> Decimal:
    return Decimal(text.replace(",", "."))
