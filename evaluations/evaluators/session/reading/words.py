"""Rough measures of a text, in any script."""

import re
from functools import lru_cache

from evaluations.evaluators.shared.scales import share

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
    """Return the words that carry a text's subject, cut to rough stems. Unspaced scripts give pairs of characters."""
    words = set(_WORD.findall(_UNSPACED.sub(" ", text.casefold()))) - _FILLER
    pairs = {run[i : i + 2] for run in _UNSPACED.findall(text) for i in range(len(run) - 1)}
    return frozenset({*map(_stem, words), *pairs})


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:7]


def overlap(wanted: frozenset[str], found: frozenset[str]) -> float:
    return share(len(wanted & found), len(wanted))


def length(text: str) -> int:
    """Return a text's length in words. Unspaced scripts take about two characters to a word."""
    return len(text.split()) + (0 if text.isascii() else sum(map(len, _UNSPACED.findall(text))) // 2)


def is_english(text: str) -> bool:
    """Too short a text to tell counts as English."""
    sample = text[:6000]
    return length(sample) < 60 or len(_ENGLISH.findall(sample)) >= 0.03 * length(sample)
