"""A research report's citations, and the reference list that they should point to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from evaluations.readers.text import label_key

# With link definitions on, "[1][2]" would be a link and "[1]: url" would vanish.
_PARSER = MarkdownIt("commonmark").disable(["reference"]).enable("table")
_NAMES = r"(?:key_)?(?:references?|sources|works_cited|bibliography|citations)"
_PLAIN_TITLE = re.compile(
    rf"(?:[ivx]+_|appendix_\w_)?(?:cited_|selected_)?{_NAMES}(?:_(?:list|read|cited|used|consulted|and_\w+))?"
)
_SUFFIXED_TITLE = re.compile(rf"{_NAMES}_\w+")
_MARKER = re.compile(r"[\[【]\^?(\d{1,4}(?:\s*[,;，\-–—]\s*\^?\d{1,4})*)[\]】]")
_ENTRY = re.compile(r"\W{0,3}?\[+\^?(\d{1,4})\]")
_LISTED = re.compile(r"(\d{1,4})[.)]\s")
_LONGEST_RANGE = 200


@dataclass(frozen=True)
class _Line:
    text: str  # Without code and link text.
    number: int
    level: int = 0  # Of a heading; 7 for a line that only looks like one.
    ordinal: int | None = None  # Its number in an ordered list, or 0 in a bullet list.

    @property
    def label(self) -> int | None:
        match = _ENTRY.match(self.text)
        return int(match[1]) if match else None


@dataclass(frozen=True)
class Citations:
    cited: list[tuple[int, int]]  # Each number cited in the body, with its line.
    listed: set[int]
    sections: list[str]
    body_words: int

    @property
    def phantoms(self) -> set[int]:
        return {number for number, _ in self.cited} - self.listed


def read_citations(text: str) -> Citations:
    tokens = _PARSER.parse(text)
    lines = list(_lines(tokens))
    further = {line for title, part in _sections(lines) if _is_further_reading(title) for line in (title, *part)}
    lines = [line for line in lines if line not in further]
    listed, references = _reference_list(lines)
    body = [line for line in lines if line not in references]
    return Citations(
        cited=[(number, line.number) for line in body for number in _numbers(line.text, listed)],
        listed=listed,
        sections=[tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open" and t.tag == "h2"],
        body_words=sum(len(line.text.split()) for line in body),
    )


def _lines(tokens: list[Token]) -> Iterator[_Line]:
    level, ordinal = 0, None
    for token in tokens:
        first = token.map[0] + 1 if token.map else 0
        if token.type in ("heading_open", "heading_close"):
            level = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type == "list_item_open" and token.level == 1:
            ordinal = int(token.info or 0)
        elif token.type == "html_block":
            for offset, text in enumerate(re.sub(r"<[^<>\n]*>", "", token.content).split("\n")):
                if text.strip() and not token.content.startswith(("<!--", "<pre", "<script", "<style")):
                    yield _Line(text.strip(), first + offset)
        elif token.type == "inline":
            sources = token.content.split("\n")
            for offset, text in enumerate(_visible(token.children or []).split("\n")):
                source = sources[min(offset, len(sources) - 1)]
                titled = token.level == 1 and len(text) < 60 and not _MARKER.search(text) and _looks_titled(source)
                listed = _LISTED.match(text) if ordinal is None and not titled else None
                yield _Line(text.strip(), first + offset, level or 7 * titled, int(listed[1]) if listed else ordinal)
                ordinal = None


def _looks_titled(source: str) -> bool:
    key = label_key(source)
    return bool(re.fullmatch(r"(\*\*|__).+\1:?", source.strip()) or _PLAIN_TITLE.fullmatch(key)) or (
        key == "further_reading"
    )


def _visible(children: list[Token]) -> str:
    parts: list[str] = []
    link_start = 0
    for token in children:
        if token.type == "link_open":
            link_start = len(parts)
        elif token.type == "link_close":
            # "[[1]](url)" cites; other link text, such as a year, only counts as words.
            text = "".join(parts[link_start:])
            parts[link_start:] = [text if _MARKER.match(text) else re.sub(r"[\[\]]", "", text) + "\u200b"]
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type == "text":
            parts.append(token.content)
        elif token.type == "code_inline":
            parts.append("code")
    return "".join(parts)


def _sections(lines: list[_Line]) -> Iterator[tuple[_Line, list[_Line]]]:
    for start, title in enumerate(lines):
        if title.level and (_is_further_reading(title) or re.search(_NAMES, label_key(title.text))):
            ends = (i for i in range(start + 1, len(lines)) if _closes(lines[i], title))
            yield title, lines[start + 1 : next(ends, len(lines))]


def _closes(line: _Line, title: _Line) -> bool:
    if line.level == 7:  # A bold line may head a group of entries, so only a list's own title ends anything.
        return _is_further_reading(title) and bool(_PLAIN_TITLE.fullmatch(label_key(line.text)))
    return 0 < line.level <= title.level


def _is_further_reading(title: _Line) -> bool:
    return label_key(title.text).startswith(("further_reading", "additional_reading", "suggested_reading"))


def _reference_list(lines: list[_Line]) -> tuple[set[int], set[_Line]]:
    """The numbers that the list defines, and the lines that are not body."""
    labelled: list[_Line] = []
    unlabelled: list[_Line] = []
    for title, part in _sections(lines):
        plain = _PLAIN_TITLE.fullmatch(label_key(re.split(r":|\s[-–—/]\s", title.text)[0]))
        suffixed = _SUFFIXED_TITLE.fullmatch(label_key(title.text))
        entries = [line for line in part if line.label is not None]
        if entries and (plain or (suffixed and len(entries) * 2 >= len(part))):
            labelled += [title, *part]
        elif plain and any(line.ordinal is not None for line in part):
            unlabelled = [title, *part]  # The last one: a Methodology may have its own "Sources".
    references = labelled or _closing_run(lines)
    if references:
        return {line.label for line in references if line.label is not None}, set(references)
    ordinals = [line.ordinal for line in unlabelled if line.ordinal is not None]
    numbers = [ordinal for ordinal in ordinals if ordinal]
    # Bullets, or a list whose every item says "1.", are numbered by their place.
    listed = set(numbers) if len(set(numbers)) == len(numbers) > 0 else set(range(1, len(numbers or ordinals) + 1))
    return listed, set(unlabelled)


def _closing_run(lines: list[_Line]) -> list[_Line]:
    """The "[n] ..." lines that end the report, whatever their title's language."""
    run: list[_Line] = []
    pending: list[_Line] = []
    for line in reversed(lines):
        if line.label is not None:
            run += [*pending, line]
            pending = []
        elif line.level or _MARKER.search(line.text) or len(pending) >= 2:
            break
        else:
            pending.append(line)  # A wrapped entry, or a sign-off.
    return run


def _numbers(text: str, listed: set[int]) -> Iterator[int]:
    for match in _MARKER.finditer(text):
        spans = [[int(n) for n in re.findall(r"\d+", part)] for part in re.split(r"[,;，]", match[1])]
        # An interval such as [0, 1] and a year such as [2019] cite nothing.
        if all(0 < s[0] <= s[-1] <= s[0] + _LONGEST_RANGE and (s[-1] < 1000 or s[-1] in listed) for s in spans):
            for span in spans:
                yield from range(span[0], span[-1] + 1)
