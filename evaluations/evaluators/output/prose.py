"""What reports and plans share: whether the words are English, and text that was left unwritten."""

import re
from collections.abc import Iterable, Iterator

from evaluations.core.errors import quote
from evaluations.evaluators.output.findings import Fault
from evaluations.evaluators.shared import blocks, sentences
from evaluations.evaluators.shared.language import MOST_FOREIGN, foreign_share

NOT_ENGLISH = "This check reads only English, and the text is not. It needs a model or a person."
_SAMPLE = 400
_CODE = re.compile(r"`[^`\n]{1,400}`")
_UNWRITTEN = re.compile(
    r"\b(?:TBD|TBC|FIXME)\b|\bTODO(?=:|\W*$)|\?{3}"
    r"|(?i:lorem ipsum|\[(?:insert|add|placeholder|citation needed|todo)\b[^\[\]\n]{0,60}\](?!\())"
)


def is_english(texts: list[str]) -> bool:
    spread = texts[:: len(texts) // _SAMPLE + 1]
    cut = [one for text in spread for one in sentences.cut(blocks.Block("", 1, "paragraph", text[:2000]))]
    return foreign_share(cut) <= MOST_FOREIGN


def without_code(text: str) -> str:
    return _CODE.sub("code", text)


def unwritten(passages: Iterable[tuple[int, str]]) -> Iterator[Fault]:
    for line, passage in passages:
        for offset, text in enumerate(without_code(passage).split("\n")):
            if match := _UNWRITTEN.search(text):
                fix = f"write what {quote(match[0])} stands for"
                yield Fault(line + offset, "Unfinished text", quote(text), fix, text)
