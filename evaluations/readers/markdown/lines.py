"""Markdown's block structure, flattened to lines that know what they are."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from markdown_it.rules_core import StateCore

from evaluations.readers.markdown.escapes import unescape
from evaluations.text.markdown import parser
from evaluations.text.slugs import label_key

# Rows are split here, because models write tables that the table rule drops: a short rule line, a bare pipe, or a
# terminal's box drawing.
_PARSER = parser.new_parser(without=("table", "lheading", "code"))

_PROSE_FENCES = ("", "md", "markdown", "gfm", "text", "txt", "plain", "plaintext", "log", "output", "console", "yaml")
# A fence may wrap a report or quote a command, and often names no language.
_REPORT_PART = re.compile(
    r"^#{2,4} \S|^[^\w\n]{0,12}(?:output.critic|re.?evaluation|session.reflection|skill.evaluation"
    r"|(?:\w+ )?(?:verdict|decision|scores?)[* \t]*:)|[|│┃\t][ *]{0,40}score|\d/10\b",
    re.I | re.M,
)
_CELL_PART = re.compile(r"\\\||`[^`]{0,200}`|[|│┃]|[^\\`|│┃]+|.")
_RULE = re.compile(r"[\s|:+=\-–—\u2500-\u257f]*")
_ESCAPED_OPENING = re.compile(r"^\\(?=[+\d-])")
_FIELD = re.compile(r"([^:：]{1,60})[:：](.*)", re.S)
_LONGEST_ROW, _MOST_CELLS = 20_000, 12


@dataclass(slots=True, eq=False)
class Line:
    text: str
    number: int
    heading: int = 0
    depth: int = 0  # How many lists it is inside.
    bullet: bool = False  # It begins a list item.
    code: bool = False
    continues: bool = False  # It is not the first line of its paragraph.
    after_break: bool = False  # A rule, or the end of a fence round the report, comes just before it.
    cells: tuple[str, ...] = field(init=False)  # If it is a table row.
    key: str = field(init=False)  # Of `**Label:** value`. A line with no colon is all key.
    value: str = field(init=False)

    def __post_init__(self) -> None:
        self.cells = () if self.code or self.heading else _cells(self.text)
        self.key, self.value = ("", "") if self.code else _label_and_value(self.text)


def _tidy(state: StateCore) -> None:
    """Undo what a terminal does to Markdown: it indents all of it, and draws its own bullets."""
    state.src = parser.with_plain_bullets(textwrap.dedent(state.src))


_PARSER.core.ruler.before("block", "tidy", _tidy)


def _cells(text: str) -> tuple[str, ...]:
    if len(text) > _LONGEST_ROW:
        return ()
    if not re.search("[|│┃]", text):
        return tuple(cell.strip() for cell in text.split("\t", _MOST_CELLS)) if "\t" in text else ()
    cells = _split_row(text) if "`" in text or "\\" in text else re.split("[|│┃]", text, maxsplit=_MOST_CELLS)
    inner = cells[1 if not cells[0] else 0 : -1 if not cells[-1] else None]
    return tuple(cell.strip() for cell in inner) if len(cells) > 1 else ()


def _split_row(text: str) -> list[str]:
    cells = [""]
    # With a stray backtick there is no telling code from cells, so only the pipes count.
    for part in _CELL_PART.findall(text.replace("`", "\0") if text.count("`") % 2 else text):
        if part in "|│┃" and len(cells) < _MOST_CELLS:
            cells.append("")
        else:
            cells[-1] += part.replace("\\|", "|").replace("\0", "`")
    return cells


def _label_and_value(text: str) -> tuple[str, str]:
    match = _FIELD.fullmatch(text)
    if not match:
        return label_key(text), ""
    label, value = match[1], match[2].strip()
    for mark in ("**", "__"):
        if label.count(mark) % 2:
            value = value.replace(mark, "", 1)
    return label_key(label), value.strip()


def parse(text: str, first_line: int = 1, nesting: int = 0) -> list[Line]:
    lines: list[Line] = []
    depth = heading = 0
    bullet = after_break = False
    for token, number in parser.tokens(_PARSER, text, first_line):
        new: list[Line] = []
        wraps = token.type == "fence" and depth == 0 and nesting < 2 and wraps_report(token.info, token.content)
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
            bullet = token.nesting > 0
        elif token.type in ("heading_open", "heading_close"):
            heading = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type == "inline":
            new = list(_paragraph(token.content, number, heading, depth))
        elif wraps:
            new = parse(token.content, number + 1, nesting + 1)
        elif token.type == "fence" and token.content.strip():
            new = [Line(token.content.strip(), number + 1, depth=depth, code=True)]
        if new:
            new[0].bullet |= bullet
            new[0].after_break = after_break
            bullet = after_break = False
        after_break |= wraps or token.type == "hr"
        lines += new
    return lines


def _paragraph(content: str, number: int, heading: int, depth: int) -> Iterator[Line]:
    for offset, part in enumerate(content.split("\n")):
        if not _RULE.fullmatch(part):
            text = unescape(_ESCAPED_OPENING.sub("", part.strip()))
            yield Line(text, number + offset, heading, depth, continues=offset > 0)


def wraps_report(language: str, content: str) -> bool:
    """Say whether a fence holds a report, and not code that a report quotes."""
    return language.strip().lower() in _PROSE_FENCES and bool(_REPORT_PART.search(content))


def with_text(line: Line, text: str) -> Line:
    return replace(line, text=text)


def split(lines: Iterable[Line], starts: Callable[[Line], bool]) -> list[list[Line]]:
    """Stretches that each begin at a line for which `starts` holds. What precedes the first is dropped."""
    parts: list[list[Line]] = []
    for line in lines:
        if starts(line):
            parts.append([])
        if parts:
            parts[-1].append(line)
    return parts


def unwrap(text: str) -> str:
    """Text without the emphasis or backticks that enclose all of it."""
    text = text.strip()
    for mark in ("**", "`", "*"):
        inner = text[len(mark) : -len(mark)]
        if inner and text.startswith(mark) and text.endswith(mark) and mark not in inner:
            text = inner.strip()
    return text
