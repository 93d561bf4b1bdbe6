"""Markdown's parse tree as a flat list of blocks."""

import re
from dataclasses import dataclass, field

from markdown_it.token import Token

from evaluations.text.decoding import normal
from evaluations.text.markdown import parser

_PIPE = re.compile(r"(?<!\\)\|")
_BOX = re.compile(r"\[[ xX]\]\s|[☐☑☒]\s?")

Row = tuple[int, list[str]]  # Its line and its cells.


@dataclass(frozen=True, slots=True)
class Block:
    kind: str  # heading, paragraph, item, table or code
    line: int
    text: str
    level: int = 0  # Of a heading, or how many lists it is inside.
    section: str = ""  # The nearest heading above.
    number: int | None = None  # In an ordered list.
    checkbox: bool = False
    rows: tuple[Row, ...] = ()


def parse(text: str) -> list[Block]:
    source = parser.body_of(normal(text))
    walk = _Walk(source.split("\n"))
    for token, line in parser.tokens(parser.BLOCKS, source):
        walk.take(token, line)
    return walk.blocks


def undressed(text: str) -> str:
    return " ".join(re.sub(r"\*+|`|(?<!\w)__|__(?!\w)", "", text).split())


@dataclass
class _Walk:
    lines: list[str]
    blocks: list[Block] = field(default_factory=list)
    numbers: list[tuple[str, int | None]] = field(default_factory=list)  # Each open list's last mark and number.
    opened: str = ""
    section: str = ""
    new_item: bool = False
    table_end: int = 0

    def take(self, token: Token, line: int) -> None:
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                self.numbers.append(("", None))
            case "bullet_list_close" | "ordered_list_close":
                self.numbers.pop()
            case "list_item_open":
                mark, last = self.numbers[-1]
                # A list whose every item says "1." is numbered by place.
                number = last + 1 if last and token.info == mark else int(token.info) if token.info else None
                self.numbers[-1], self.new_item = (token.info, number), True
            case "table_open" if line > self.table_end:
                self._table(line)
            case "fence" | "code_block":
                self.blocks.append(Block("code", line, token.content, len(self.numbers), self.section))
            case "inline" if line > self.table_end and self.opened not in ("th", "td"):
                self._text(token.content, line)
            case _:
                self.opened = token.tag

    def _text(self, text: str, line: int) -> None:
        depth, item, self.new_item = len(self.numbers), self.new_item and self.numbers, False
        if re.fullmatch(r"h\d", self.opened):
            self.section = undressed(text[:300])
            self.blocks.append(Block("heading", line, self.section, int(self.opened[1]), self.section))
        elif item:
            box = _BOX.match(text)
            text = text[box.end() :] if box else text
            self.blocks.append(Block("item", line, text, depth, self.section, self.numbers[-1][1], bool(box)))
        elif not depth and re.fullmatch(r"\*\*[^*\n.]{1,80}\*\*:?", text):
            self.section = undressed(text)
            self.blocks.append(Block("heading", line, self.section, 7, self.section))
        else:
            self.blocks.append(Block("paragraph", line, text, depth, self.section))

    def _table(self, line: int) -> None:
        # The rows come from the source, since the parser pads short ones and cuts long ones.
        end = line + 1
        while end < len(self.lines) and "|" in self.lines[end]:
            end += 1
        rows = tuple((number, _cells(self.lines[number - 1])) for number in (line, *range(line + 2, end + 1)))
        self.blocks.append(Block("table", line, "\n".join(self.lines[line - 1 : end]), 0, self.section, rows=rows))
        self.table_end = end


def _cells(line: str) -> list[str]:
    inner = line.strip().lstrip("> ").removeprefix("|").removesuffix("|")
    return [cell.strip().strip("*`").replace("\\|", "|") for cell in _PIPE.split(inner)]
