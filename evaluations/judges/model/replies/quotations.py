"""Finds a model's quotations in what it was sent."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from evaluations.judges.model.prompts.budget import Block

REMOVED = "[…]"

_DRESSING = "*_`'\"‘’‚‛“”„‟«»‹›′″「」"
# An opening mark with no partner runs to the end, as it does in a reason that was cut short.
_QUOTED = re.compile(
    r'"([^"]*)(?:"|$)|[“„]([^“”]*)(?:[”“]|$)|«([^»]*)(?:»|$)|「([^」]*)(?:」|$)|`([^`]*)(?:`|$)'
    r"|(?<![^\s(\[:])['‘](?!\d\ds)((?:[^'’]|(?<=\w)['’](?=\w))*+)(?:['’]|$)"
)
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+")
_TERM_WORDS = 3
# "safe" is no quotation of "unsafe", nor "2" of "21". A limit on length may end one inside a word, though.
_INSIDE_WORD = re.compile(r"(?<=[A-Za-z0-9])[A-Za-z0-9]")
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,]?\d")


@dataclass(frozen=True)
class Quotation:
    text: str  # As the source has it, not as the model typed it.
    place: str


class _Source:
    def __init__(self, block: Block) -> None:
        self._block = block
        self._folded = _fold(block.text)
        self._origins = [index for index, character in enumerate(block.text) for _ in _plain(character)]

    def locate(self, needle: str) -> Quotation | None:
        block = self._block
        for match in re.finditer(re.escape(needle), self._folded):
            start, end = self._origins[match.start()], self._origins[match.end() - 1] + 1
            if not (_INSIDE_WORD.match(block.text, start) or _INSIDE_NUMBER.match(block.text, end)):
                line = block.text.count("\n", 0, start) + 1
                text = " ".join(block.text[start:end].split())
                return Quotation(text, f"{block.name}:{line}" if block.is_file else block.name)
        return None


class Sources:
    def __init__(self, blocks: Sequence[Block]) -> None:
        # A passage that the evidence repeats is better cited from its file.
        self._sources = [_Source(block) for block in sorted(blocks, key=lambda block: not block.is_file)]

    def find(self, quote: str) -> Quotation | None:
        needle = _fold(quote).strip(".,;:")
        locations = (source.locate(needle) for source in self._sources)
        return next(filter(None, locations), None) if has_words(needle) else None

    def vet(self, reason: str) -> tuple[str, int]:
        """Return the reason without the quotations in it that do not exist, and how many those were."""
        invented = []

        def check(match: re.Match[str]) -> str:
            inner = match[match.lastindex or 0]
            if not has_words(inner) or self.find(inner):
                return match[0]
            # In `there is no "rollback" step`, the marks name a term and claim no passage.
            if len(_WORD.findall(inner)) <= _TERM_WORDS:
                return inner
            invented.append(inner)
            return REMOVED

        return _QUOTED.sub(check, reason), len(invented)


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _fold(text: str) -> str:
    return "".join(map(_plain, text))


@cache
def _plain(character: str) -> str:
    """Return what is left once white space, letter case, emphasis and typography are set aside."""
    category = unicodedata.category(character)
    if character.isspace() or character in _DRESSING or category == "Cf":
        return ""
    return "-" if category == "Pd" or character == "−" else unicodedata.normalize("NFKD", character).casefold()
