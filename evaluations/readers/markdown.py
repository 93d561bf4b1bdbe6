"""Markdown's block structure, flattened to lines that know what they are."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from markdown_it import MarkdownIt

from evaluations.readers.text import label_key, slug

# Inline markup stays as written, so `__init__.py` and `*.md` survive. Rows are split here, because models
# write tables that the table rule drops: a short rule line, a bare pipe, a terminal's box drawing.
_PARSER = MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference", "lheading", "code"])
_PROSE_FENCES = ("", "md", "markdown", "text", "txt", "plain", "plaintext")
_CELL_PART = re.compile(r"\\\||`[^`|]*\|[^`]*`(?=[^`]*(?:`[^`]*`[^`]*)*$)|[|│┃]|[^\\`|│┃]+|.")
_RULE = re.compile(r"[\s|:+=\-–—\u2500-\u257f]*")
_ESCAPED_OPENING = re.compile(r"^\\(?=[#>+*~`\d-])")
_FIELD = re.compile(r"([^:：]{1,60})[:：](.*)", re.S)


@dataclass(frozen=True)
class Line:
    text: str
    number: int
    heading: int = 0
    depth: int = 0  # How many lists it is inside.
    bullet: bool = False  # It begins a list item.
    code: bool = False

    @cached_property
    def cells(self) -> list[str]:
        """Its cells, if it is a table row."""
        if self.code or self.heading or len(self.text) > 20_000:
            return []
        if not re.search("[|│┃]", self.text):
            return [cell.strip() for cell in self.text.split("\t")] if "\t" in self.text else []
        cells = [""]
        for part in _CELL_PART.findall(self.text):
            if part in "|│┃":
                cells.append("")
            else:
                cells[-1] += part.replace("\\|", "|")
        inner = cells[1 if not cells[0] else 0 : -1 if not cells[-1] else None]
        return [cell.strip() for cell in inner] if len(cells) > 1 else []

    @cached_property
    def field(self) -> tuple[str, str]:
        """`**Label:** value` as its key and value. A line with no colon is all key."""
        if self.code:
            return "", ""
        match = _FIELD.fullmatch(self.text)
        if not match:
            return label_key(self.text), ""
        label, value = match[1], match[2].strip()
        for mark in ("**", "__"):
            if label.count(mark) % 2:
                value = value.replace(mark, "", 1)
        return label_key(label), value.strip()


def parse(text: str, first_line: int = 1, nesting: int = 0) -> list[Line]:
    source = re.sub(r"(?m)^([ \t]*)[•◦▪‣][ \t]*", r"\1- ", text.replace("\u00a0", " "))
    lines: list[Line] = []
    depth = heading = 0
    bullet = False
    for token in _PARSER.parse(source):
        number = first_line + (token.map[0] if token.map else 0)
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
            bullet = token.nesting > 0
        elif token.type in ("heading_open", "heading_close"):
            heading = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type == "inline":
            for offset, part in enumerate(token.content.split("\n")):
                if part.strip() and not _RULE.fullmatch(part):
                    lines.append(Line(_ESCAPED_OPENING.sub("", part.strip()), number + offset, heading, depth, bullet))
                    bullet = False
        elif token.type == "fence":
            if depth == 0 and nesting < 3 and token.info.strip().lower() in _PROSE_FENCES:
                lines += parse(token.content, number + 1, nesting + 1)
            elif token.content.strip():
                lines.append(Line(token.content.strip(), number + 1, depth=depth, code=True))
    return lines


def split(lines: list[Line], starts: Callable[[Line], bool]) -> list[list[Line]]:
    """Stretches that each begin at a line for which `starts` holds. What precedes the first is dropped."""
    parts: list[list[Line]] = []
    for line in lines:
        if starts(line):
            parts.append([])
        if parts:
            parts[-1].append(line)
    return parts


def fields(lines: Iterable[Line]) -> dict[str, Line]:
    """The first line with a value for each label."""
    return {line.field[0]: line for line in reversed(list(lines)) if line.field[1]}


def sections(lines: list[Line], titles: dict[str, str]) -> dict[str, list[Line]]:
    """The lines under each title, whether it is a heading, a bold line or `Title: value`.

    `titles` maps a name to a pattern for the title's slug.
    """
    found: dict[str, list[Line]] = {}
    current: list[Line] = []
    level = 0
    for line in lines:
        key, value = line.field
        name = None if line.bullet else next((n for n, p in titles.items() if re.fullmatch(p, key)), None)
        # Under a heading, a list item's own "Label: value" is part of the item.
        if name and not (level and line.depth and value):
            current, level = found.setdefault(name, []), line.heading
            if value:
                current.append(Line(value, line.number))
        elif line.heading and line.heading <= (level or 6):
            current, level = [], 0
        else:
            current.append(line)
    return found


def items(lines: list[Line], labels: Container[str] = ()) -> Iterator[list[Line]]:
    """A section's entries, each with its sub-lines. A line labelled with one of `labels` starts none."""
    if any(line.heading for line in lines):
        top = min(line.heading for line in lines if line.heading)
        yield from split(lines, lambda line: line.heading == top)
    elif any(line.bullet and line.depth == 1 and line.field[0] not in labels for line in lines):
        for item in split(lines, lambda line: line.bullet and line.depth == 1 and line.field[0] not in labels):
            yield [line for line in item if line.depth]  # What follows the list is chatter.
    else:
        yield from split(lines, lambda line: not line.code and (line is lines[0] or line.field[0] not in labels))


def entries(lines: list[Line]) -> list[str]:
    """A section's entries as text, without one that only says there are none."""
    texts = (" ".join(line.text for line in item) for item in items(lines))
    return [text for text in texts if not says_none(text)]


def says_none(text: str) -> bool:
    nothing = r"(?:none|n_a|nothing|nil)(?:_(?:observed|found|noted|identified|detected|needed|required|revise).*)?"
    no_faults = r"no_(?:\w+_){0,3}(?:bugs|issues|problems|weaknesses|risks|risk_items|recommendations|suggestions)"
    ending = r"(?:_(?:were_)?(?:observed|found|noted|identified|detected)(?:_clean\w*|_in_this_\w+)?)?"
    opening = re.split(r"\s[-–—]\s|[.;(]\s", text)[0]
    return bool(re.fullmatch(nothing, slug(opening)) or re.fullmatch(no_faults + ending, slug(text)))


def unwrap(text: str) -> str:
    """Text without the emphasis or backticks that enclose all of it."""
    text = text.strip()
    for mark in ("**", "`", "*"):
        inner = text[len(mark) : -len(mark)]
        if inner and text.startswith(mark) and text.endswith(mark) and mark not in inner:
            text = inner.strip()
    return text
