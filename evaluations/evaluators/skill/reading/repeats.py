"""Text that a skill has more than once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from evaluations.core.evidence import Place
from evaluations.evaluators.shared.blocks import Block
from evaluations.evaluators.shared.sentences import Sentence
from evaluations.text.words import count_words

_SHORTEST = 6  # Words. Shorter sentences recur by chance.
_SHORTEST_CODE = 15


@dataclass(frozen=True)
class Passage:
    file: str
    line: int
    key: str
    length: int


@dataclass(frozen=True)
class Repeat:
    again: Passage
    first: Passage

    @property
    def place(self) -> Place:
        return Place(self.again.file, self.again.line, f"The same text is at {self.first.file}:{self.first.line}.")


def passages(sentences: Iterable[Sentence], blocks: Iterable[Block]) -> Iterator[Passage]:
    for sentence in sentences:
        if sentence.length >= _SHORTEST and sentence.block.kind != "heading":
            # Sentences that differ only in their code or quotations are different.
            masked = any(word.isupper() for word in sentence.words)
            key = " ".join(sentence.words) + (str(_literals(sentence.block.text)) if masked else "")
            yield Passage(sentence.block.file, sentence.line, key, sentence.length)
    for block in blocks:
        if block.kind == "code" and (length := count_words(block.text)) >= _SHORTEST_CODE:
            yield Passage(block.file, block.line, " ".join(block.text.split()), length)


def _literals(text: str) -> list[str]:
    return [word for word in text[:1000].split() if any(mark in word.rstrip(".") for mark in '`"“./')]


def within(own: Iterable[Passage]) -> list[Repeat]:
    first: dict[str, Passage] = {}
    return [
        Repeat(passage, first[passage.key]) for passage in own if first.setdefault(passage.key, passage) is not passage
    ]


def between(own: Iterable[Passage], others: Iterable[Passage]) -> list[Repeat]:
    """Passages of SKILL.md that a reference has too, each once."""
    elsewhere = {passage.key: passage for passage in reversed(list(others))}
    return [Repeat(passage, elsewhere.pop(passage.key)) for passage in own if passage.key in elsewhere]
