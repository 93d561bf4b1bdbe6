"""Fits the evidence and the documents into a number of characters, and says what did not fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

FRAME = 120  # What the markers round one block take, apart from its name.
_WORTH_SENDING = 200
_NAMED = 8


@dataclass(frozen=True)
class Block:
    name: str
    text: str  # What is sent.
    length: int  # Of the whole.
    is_file: bool = True

    @property
    def size(self) -> int:
        return FRAME + len(self.name) + len(self.text)

    @property
    def is_cut(self) -> bool:
        return len(self.text) < self.length


def fit(blocks: Sequence[Block], room: int) -> list[Block]:
    """Return every block, shortened where it must be. One that is left out has no text."""
    wanted = sum(block.size for block in blocks)
    fitted = []
    for block in blocks:
        wanted -= block.size
        # Earlier blocks matter more, but none may crowd out all that follow.
        share = room * 3 // 4 if block.is_file else room // 2
        fitted.append(_shortened(block, max(share, room - wanted)))
        room -= fitted[-1].size if fitted[-1].text else 0
    return fitted


def _shortened(block: Block, size: int) -> Block:
    if block.size <= size:
        return block
    keep = size - FRAME - len(block.name)
    if keep < _WORTH_SENDING:
        return replace(block, text="")
    line_end = block.text.rfind("\n", keep * 3 // 4, keep)
    return replace(block, text=block.text[: line_end if line_end > 0 else keep])


def describe_cut(blocks: Sequence[Block]) -> str:
    cut = [block for block in blocks if block.is_cut]
    notes = [
        f"{b.name} (the last {b.length - len(b.text):,} of {b.length:,} characters)" if b.text else f"{b.name} (all)"
        for b in cut[:_NAMED]
    ]
    if rest := cut[_NAMED:]:
        notes.append(f"{len(rest):,} more ({sum(b.length - len(b.text) for b in rest):,} characters)")
    return "; ".join(notes)
