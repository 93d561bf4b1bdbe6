"""Small tools for comparing texts and for writing findings."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

_WORD = re.compile(r"[^\W_]{2,40}")
_UNSPACED = re.compile(r"[\u3040-\u9fff]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ing|ed|es|(?<!s)s|e|y)$")
_ENGLISH = re.compile(r"\b(?:the|and|of|to|is|are|that|with|for|from|was|were)\b", re.I)
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """about after all also an and any are as at be been before between both but by can could did do does for from
        had has have how if in into is it its known many may more most much no not of on or other our over say should
        so some such than that the their them there these they this those to under us vs was we were what when where
        whether which who why will with would evidence literature research studies study""",
    )
)


def terms(text: str) -> frozenset[str]:
    """The words that carry a text's subject, cut to rough stems. Unspaced scripts give pairs of characters."""
    words = set(_WORD.findall(_UNSPACED.sub(" ", text.casefold()))) - _FILLER
    pairs = {run[i : i + 2] for run in _UNSPACED.findall(text) for i in range(len(run) - 1)}
    return frozenset({*map(_stem, words), *pairs})


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:7]


def overlap(wanted: frozenset[str], found: frozenset[str]) -> float:
    return share(len(wanted & found), len(wanted))


def length(text: str) -> int:
    """In words. Unspaced scripts take about two characters to a word."""
    return len(text.split()) + (0 if text.isascii() else sum(map(len, _UNSPACED.findall(text))) // 2)


def is_english(text: str) -> bool:
    """Too short a text to tell counts as English."""
    sample = text[:6000]
    return length(sample) < 60 or len(_ENGLISH.findall(sample)) >= 0.03 * length(sample)


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def ramp(value: float, worst: float, best: float) -> float:
    """0 at `worst` and beyond, 1 at `best` and beyond, and a straight line between."""
    return min(1.0, max(0.0, (value - worst) / (best - worst)))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def some(names: Sequence[object], most: int = 3) -> str:
    """The first few of a list that may be long."""
    shown = ", ".join(" ".join(str(name).split())[:60] for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")


def aside(names: Sequence[object], label: str = "") -> str:
    """Examples in brackets, to end a sentence with, or nothing."""
    return f" ({label}{some(names)})" if names else ""


def lines(numbers: Collection[int], file: str = "report.md") -> str:
    return f"{file} line{'s' * (len(set(numbers)) > 1)} {some(sorted(set(numbers)))}"


def sentences(parts: Iterable[str]) -> str:
    return " ".join(filter(None, parts))
