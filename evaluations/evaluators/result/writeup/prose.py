"""A write-up as sentences, tables and fenced blocks, from Markdown's parse tree.

`shared.sentences` lower-cases and hides code and file names. Here they are what is checked, so they stay.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it.token import Token

from evaluations.text.decoding import normal
from evaluations.text.markdown.parser import new_parser
from evaluations.text.sentences import split_sentences
from evaluations.text.slugs import slug
from evaluations.text.words import FOREIGN, FUNCTION_WORDS

_PARSER = new_parser(also=("inline", "reference"), without=("code",))
_PLAIN = str.maketrans({"−": "-", "‑": "-", "“": '"', "”": '"', "’": "'", "‘": "'", "\u2009": " ", "\u202f": " "})
_FIELD = re.compile(r"[^\W\d][\w ()/²'-]{0,40}(?::\s|\s?=)")
_LABEL = re.compile(r"([A-Za-z][\w /&-]{1,40})(?: \([^()]{0,60}\))?:")
_REFERENCES = re.compile(r"\b(?:references?|bibliography|citations|works cited|literature cited)\W*$", re.I)
_LONGEST_SENTENCE, _LONGEST_PARAGRAPH = 1500, 20_000


@dataclass(frozen=True)
class Sentence:
    text: str  # Without emphasis. Inline code keeps its backticks.
    file: str
    line: int
    section: str = ""  # The nearest heading, and the label that leads into its list.
    in_table: bool = False
    printed: bool = False  # It is a line of a program's output.

    @property
    def is_reference(self) -> bool:
        return bool(_REFERENCES.search(self.section))


@dataclass
class Grid:
    """A table in a write-up. The first row is its header."""

    section: str
    rows: list[tuple[int, list[str]]] = field(default_factory=list)


@dataclass(frozen=True)
class Fence:
    language: str
    text: str
    line: int
    section: str


@dataclass
class Page:
    path: str
    headings: list[str] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    fences: list[Fence] = field(default_factory=list)


def read_page(path: str, text: str) -> Page:
    page = Page(path)
    heading = lead = ""
    line = 1
    tokens = _PARSER.parse(normal(text).translate(_PLAIN))
    for before, token in zip([None, *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else line
        section = f"{heading} / {lead}" if lead else heading
        if token.type == "fence":
            language = re.split(r"[\s,}]", token.info.strip().lstrip("{").lower())[0]
            page.fences.append(Fence(language, token.content, line + 1, section))
        elif token.type == "table_open":
            page.grids.append(Grid(section))
        elif token.type == "tr_open":
            page.grids[-1].rows.append((line, []))
        elif token.type == "inline" and before:
            content = _plain(token)
            if before.type == "heading_open":
                heading, lead = content[:200], ""
                page.headings.append(heading)
            elif before.type in ("th_open", "td_open"):
                page.grids[-1].rows[-1][1].append(content[:_LONGEST_SENTENCE])
            else:
                if before.level == 0 and ((label := _LABEL.match(content)) or not _REFERENCES.search(lead)):
                    lead = label[1] if label else ""
                page.sentences += sentences(content, path, line, f"{heading} / {lead}" if lead else heading)
    page.sentences += [sentence for grid in page.grids for sentence in _rows(grid, path)]
    return page


def sentences(text: str, path: str, line: int, section: str) -> Iterator[Sentence]:
    """Wrapped lines are joined, but a line such as `Method: …` stands alone. A reference stays whole."""
    runs: list[tuple[int, list[str]]] = []
    is_list = bool(_REFERENCES.search(section))
    for number, part in enumerate(text[:_LONGEST_PARAGRAPH].split("\n"), line):
        field_follows = runs and _FIELD.match(part) and (part[0].isupper() or _FIELD.match(runs[-1][1][-1]))
        if not runs or field_follows or (is_list and re.match(r"\[\d", part)):
            runs.append((number, []))
        runs[-1][1].append(part)
    for number, parts in runs:
        joined = " ".join(" ".join(parts).split())
        for piece in [joined] if is_list else split_sentences(joined):
            if piece:
                yield Sentence(piece.rstrip()[:_LONGEST_SENTENCE], path, number, section)


def _plain(inline: Token) -> str:
    parts, target = [], ""
    for child in inline.children or ():
        if child.type == "code_inline":
            parts.append(f"`{child.content}`")
        elif child.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif child.type == "link_open":
            target = str(child.attrs["href"])
        elif child.type == "link_close" and "://" in target and parts[-1:] != [target]:
            parts.append(f" {target} ")
        elif child.type == "text":
            parts.append(child.content)
    return "".join(parts).strip()


def _rows(grid: Grid, path: str) -> Iterator[Sentence]:
    header = grid.rows[0][1]
    for line, cells in grid.rows[1:]:
        pairs = [f"{title}: {cell}" for title, cell in zip(header, cells, strict=False) if cell]
        is_pair = len(cells) == 2 and slug(header[1]) in ("", "value", "detail", "details")
        text = ": ".join(cells) if is_pair else "; ".join(pairs)
        yield Sentence(text[:_LONGEST_SENTENCE], path, line, grid.section, in_table=True)


def is_english(prose: list[Sentence]) -> bool:
    text = " ".join(re.sub(r"`[^`]*`", " ", sentence.text) for sentence in prose if not sentence.is_reference)
    words = list(re.findall(r"[^\W\d_]{2,}", text.lower()))
    english = sum(word in FUNCTION_WORDS for word in words)
    foreign = sum((word in FOREIGN and word != "et" and word != "al") or not word.isascii() for word in words)
    return foreign < 4 or foreign <= english


def words(text: str) -> set[str]:
    """Lower-case words, from prose or from an identifier."""
    return {word for part in text.split() for word in slug(part).split("_") if word}
