"""Blocks cut into sentences of plain lower-case words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from evaluations.core.evidence import Place
from evaluations.evaluators.shared.blocks import Block
from evaluations.evaluators.shared.literals import MARKS, mark
from evaluations.text.sentences import last_sentence, split_sentences
from evaluations.text.words import FUNCTION_WORDS, count_words

_LONGEST = 600
_CODE = re.compile(r"(`{1,2})([^`]{1,400})\1")
_BARE_FILE = re.compile(r"(?<![\w./-])[\w./-]{1,120}\.(?:md|json|jsonl|ya?ml|txt|log|csv|html|py|sh|js|ts|pdf)\b")
_LINK = re.compile(r"\[([^\[\]]{0,200})\]\([^()\s]{0,400}\)")
_QUOTE = re.compile(r"[\"“][^\"“”]{1,300}[\"”]")
_DRESSING = re.compile(r"https?://\S+|</?[A-Za-z][\w -]{0,40}>|\*+|(?<!\w)_{1,2}|_{1,2}(?!\w)|\[[ xX!]\w{0,9}\]")
# A line that does not continue the one before.
_OWN_LINE = re.compile(r"(?m)(?<=\n)(?=\*\*[^*\n]{1,60}:|[✅❌⚠✓✗])|(^.{0,50}\n)(?=\W{0,2}[A-Z])")
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
_SPELLED_OUT = (("’", "'"), ("can't", "cannot"), ("won't", "will not"), ("n't", " not"), ("->", "→"), ("=>", "→"))


@dataclass(frozen=True)
class Sentence:
    block: Block
    line: int
    text: str  # Inline code, a file's name and a quotation are each one upper-case word of `MARKS`.

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.text)

    @cached_property
    def gist(self) -> frozenset[str]:
        """Return what is left to tell two sentences apart."""
        return frozenset(word for word in self.words if word not in FUNCTION_WORDS and not word.isdigit())

    @cached_property
    def length(self) -> int:
        return count_words(self.text)

    def place(self, note: str, helps: bool = False) -> Place:
        return Place(self.block.file, self.line, note, helps)


def cut(block: Block) -> Iterator[Sentence]:
    line = block.line
    text = _undress(_OWN_LINE.sub("\\1\x1f", block.text) if "\n" in block.text else block.text)
    for stretch in text.split("\x1f"):
        for piece in split_sentences(stretch):
            if _WORD.search(piece):
                yield Sentence(block, line, " ".join(piece.split())[:_LONGEST])
            line += piece.count("\n")


@lru_cache(maxsize=256)
def plain(title: str) -> str:
    """Return a heading's or a lead's last sentence, without its closing colon."""
    return " ".join(last_sentence(_undress(title).strip()).split()).rstrip(": ")


def _undress(text: str) -> str:
    # Line breaks inside what is replaced are kept, so that later sentences keep their lines.
    text = _CODE.sub(lambda m: mark(m[2]) + "\n" * m[0].count("\n"), text)
    text = _DRESSING.sub("", _LINK.sub(r"\1", text))
    text = _QUOTE.sub(lambda m: MARKS["QUOTE"] + "\n" * m[0].count("\n") + "." * (m[0][-2] in ".!?"), text)
    text = _BARE_FILE.sub(MARKS["FILE"], text).lower()
    for short, long in (*_SPELLED_OUT, *((sign, word) for word, sign in MARKS.items())):
        text = text.replace(short, long)
    return text
