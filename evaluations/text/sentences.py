"""Where sentences end."""

import re
from collections.abc import Iterator

_ABBREVIATIONS = ("e.g", "i.e", "vs", "cf", "al", "approx", "incl")
_BEFORE_A_NUMBER = ("no", "fig", "eq", "p", "pp", "ca")


def _not_after(words: tuple[str, ...]) -> str:
    return "".join(rf"(?<!\b(?i:{re.escape(word)})\.)" for word in words)


_END = re.compile(
    rf"(?<=[.!?]){_not_after(_ABBREVIATIONS)}"
    r"(?<!\b[A-Z]\.)"  # An initial.
    r"(?:(?<!\betc\.)|(?=\s+[A-Z]))"
    rf"(?:{_not_after(_BEFORE_A_NUMBER)}|(?!\s+\d))"
    r"[\"”)*\]]{0,4}\s+"
    r"|(?<=[。！？])\s*"
)


def split_sentences(text: str) -> Iterator[str]:
    """Yield each sentence with the space that follows it, so that together they are the whole text."""
    start = 0
    for end in _END.finditer(text):
        yield text[start : end.end()]
        start = end.end()
    if start < len(text):
        yield text[start:]


def last_sentence(text: str) -> str:
    """Return what follows the last end of a sentence. It is empty if the text stops there."""
    return _END.split(text)[-1]
