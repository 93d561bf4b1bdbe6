"""Holds what a page shows at one moment, and searches its text."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

SEAM = "\ue000"  # Where two text nodes meet, which may or may not be within a word.
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")


@cache
def script(name: str) -> str:
    return (files("evaluations.evaluators.sprint") / "scripts" / f"{name}.js").read_text("utf-8")


@dataclass(frozen=True)
class View:
    url: str = ""
    text: str = ""  # Without what is in fields.
    lasting: str = ""  # Without toasts and status messages too.
    names: str = ""  # Placeholders, alt text and labels that are attributes.
    values: str = ""
    errors: str = ""  # Text that is marked up as an error, and the browser's own validation messages.
    size: int = 0  # How many elements are visible.

    def count_value(self, value: str) -> int:
        """Count how often the page has a value as data: in its lasting text, or in a field."""
        return count(self.lasting, value) + count(self.values, value)

    @property
    def lines(self) -> list[str]:
        lines = [" ".join(line.split()) for line in self.lasting.replace(SEAM, "").split("\n")]
        return list(filter(None, lines))


def count(text: str, wanted: str) -> int:
    """Count a phrase in a text, ignoring case and spacing. "Saved" is not in "Unsaved", nor "1 note" in "11 notes"."""
    return len(_pattern(wanted).findall(text.translate(_PLAIN).replace("…", "..."))) if wanted.strip() else 0


@lru_cache(maxsize=256)
def _pattern(wanted: str) -> re.Pattern[str]:
    words = wanted.translate(_PLAIN).replace("…", "...").split()
    body = rf"[\s{SEAM}]+".join(f"{SEAM}?".join(map(re.escape, word)) for word in words)
    before = "(?<![a-z0-9])" if words[0][0].isascii() and words[0][0].isalnum() else ""
    after = r"(?!\d)" if words[-1][-1].isdigit() else ""
    return re.compile(before + body + after, re.I)
