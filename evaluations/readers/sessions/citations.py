"""A research report's citations, and the reference list that they should point to."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from evaluations.text.markdown import parser
from evaluations.text.slugs import label_key
from evaluations.text.words import count_spaced_words

_PARSER = parser.new_parser(without=("table",), html=True)
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)[^\n]{1,500}?(?<!`)\1(?!`)")
_TARGET = r"\((?:[^()\n]++|\([^()\n]*+\)){0,20}+\)"
_LINK = re.compile(rf"(!?)\[((?:[^\[\]\n]++|\[[^\[\]\n]*+\]){{0,20}}+)\]{_TARGET}")
_MARKUP = re.compile(r"<!--[^<>]*+>|</?[A-Za-z][^<>\n]*+>|\\(?=[\[\]])|[*|]++")
_NAMES = r"(?:key_)?(?:references?|sources|works_cited|bibliography|citations)"
_PLAIN_TITLE = re.compile(
    rf"(?:[ivx]+_|appendix_\w_)?(?:cited_|selected_)?{_NAMES}"
    r"(?:_(?:list|read|cited|used|consulted|referenced|reviewed|and_\w+))?"
)
_SUFFIXED_TITLE = re.compile(rf"{_NAMES}_\w+")
_MARKER = re.compile(r"[\[【]\^?(\d{1,4}(?: ?[,;，\-–—] ?\^?\d{1,4}){0,100}+)[\]】]")
ENTRY = re.compile(r"\W{0,3}?\[+\^?(\d{1,4})\]")
_LISTED = re.compile(r"(\d{1,4})[.)]\s")
_LONGEST_RANGE = 200


@dataclass(frozen=True, slots=True, eq=False)
class _Line:
    text: str  # Without code and link text.
    level: int = 0  # Of a heading; 7 for a line that only looks like one.
    ordinal: int | None = None  # Its number in an ordered list, or 0 in a bullet list.

    @property
    def label(self) -> int | None:
        match = ENTRY.match(self.text)
        return int(match[1]) if match else None


@dataclass(frozen=True)
class Citations:
    cited: Counter[int]  # How often the body cites each number.
    listed: set[int]
    sections: list[str]
    body_words: int

    @property
    def phantoms(self) -> set[int]:
        return self.cited.keys() - self.listed


def read_citations(text: str) -> Citations:
    lines = list(_lines(text))
    sections = [line.text for line in lines if line.level == 2]
    further = {line for title, part in _sections(lines) if _is_further_reading(title) for line in (title, *part)}
    lines = [line for line in lines if line not in further]
    listed, references = _reference_list(lines)
    body = [line for line in lines if line not in references]
    return Citations(
        cited=_cited(body, listed),
        listed=listed,
        sections=sections,
        body_words=sum(count_spaced_words(line.text) for line in body),
    )


def citations_past_list(text: str) -> int:
    """Return how far the highest `[n]` exceeds the number of entries under a plain References heading.

    The pipeline's script reports this as its phantom references, so a judge that quotes it has not miscounted.
    """
    title = re.search(r"^##?\s++references[^\S\n]*+$", text, re.I | re.M)
    if not title:
        return 0
    entries = 0
    for line in text[title.end() :].split("\n"):
        if re.match(r"##?(?:\s|$)", line):
            break
        if re.match(r"\s*+(?:[*-]|\d++[.)]|\[\d++\])(?:\s|$)", line):
            entries += 1
    cited = [int(marker[1]) for marker in re.finditer(r"\[(\d{1,9})\]", text[: title.start()])]
    return max(max(cited, default=0) - entries, 0) if entries else 0


def _lines(text: str) -> Iterator[_Line]:
    level, underlined = 0, False
    ordinal: int | None = None
    for token, _ in parser.tokens(_PARSER, text):
        if token.type in ("heading_open", "heading_close"):
            level = int(token.tag[1]) if token.nesting > 0 else 0
            underlined = not token.markup.startswith("#")
        elif token.type == "list_item_open" and token.level == 1:
            ordinal = int(token.info or 0)
        elif token.type == "html_block" and not token.content.startswith(("<!--", "<pre", "<script", "<style")):
            yield from filter(lambda line: line.text, map(_html_line, token.content.split("\n")))
        elif token.type == "inline":
            # A rule straight under frontmatter or a reference makes no heading of it.
            heading = 0 if underlined and re.search(r"[\n:\[]", token.content) else level
            for source in token.content.split("\n"):
                yield _line(source, heading, ordinal, top=token.level == 1)
                ordinal = None


def _html_line(source: str) -> _Line:
    heading = re.match(r"\s*<h([1-6])\b", source)
    return _line(source, int(heading[1]) if heading else 0, None, top=True)


def _line(source: str, level: int, ordinal: int | None, *, top: bool) -> _Line:
    text = _visible(source)
    titled = (
        top and len(text) < 60 and not _MARKER.search(text) and _looks_titled(source if "<" not in source else text)
    )
    listed = _LISTED.match(text) if ordinal is None and not titled and not level else None
    return _Line(text, level or 7 * titled, int(listed[1]) if listed else ordinal)


def _looks_titled(source: str) -> bool:
    key = label_key(source)
    return bool(re.fullmatch(r"(\*\*|__).+\1:?", source.strip()) or _PLAIN_TITLE.fullmatch(key)) or (
        key == "further_reading"
    )


def _visible(source: str) -> str:
    """Return the text that a reader sees, without code, and with no brackets that are only link syntax."""

    def link_text(link: re.Match[str]) -> str:
        # "[[1]](url)" cites; other link text, such as a year, only counts as words.
        text = "" if link[1] else link[2].replace("\\", "")
        return text if _MARKER.match(text) else re.sub(r"[\[\]]", "", text) + "\u200b"

    text = _CODE_SPAN.sub("code", source)
    return _MARKUP.sub("", _LINK.sub(link_text, text) if "](" in text else text).strip()


def _sections(lines: list[_Line]) -> Iterator[tuple[_Line, list[_Line]]]:
    """Yield each title that may head a list, with its lines. One inside another of its kind is part of that."""
    reached: dict[tuple[bool, bool], int] = {}
    for start, title in enumerate(lines):
        if not title.level or not (_is_further_reading(title) or re.search(_NAMES, label_key(title.text))):
            continue
        kind = (_is_further_reading(title), _is_plain_title(title))
        if start >= reached.get(kind, 0):
            ends = (i for i in range(start + 1, len(lines)) if _closes(lines[i], title))
            reached[kind] = next(ends, len(lines))
            yield title, lines[start + 1 : reached[kind]]


def _closes(line: _Line, title: _Line) -> bool:
    if line.level == 7:  # A bold line may head a group of entries, so only a list's own title ends anything.
        return _is_plain_title(line) and (title.level == 7 or _is_further_reading(title))
    return 0 < line.level <= title.level


def _is_plain_title(title: _Line) -> bool:
    return bool(_PLAIN_TITLE.fullmatch(label_key(re.split(r":|\s[-–—/]\s", title.text[:200])[0])))


def _is_further_reading(title: _Line) -> bool:
    return label_key(title.text).startswith(("further_reading", "additional_reading", "suggested_reading"))


def _reference_list(lines: list[_Line]) -> tuple[set[int], set[_Line]]:
    """Return the numbers that the list defines, and the lines that are not body."""
    labelled: list[_Line] = []
    unlabelled: list[_Line] = []
    for title, part in _sections(lines):
        plain = _is_plain_title(title)
        suffixed = _SUFFIXED_TITLE.fullmatch(label_key(title.text))
        entries = [line for line in part if line.label is not None]
        if entries and (plain or (suffixed and len(entries) * 2 >= len(part))):
            labelled += [title, *part]
        elif (plain and any(line.ordinal is not None for line in part)) or (suffixed and _is_closing_list(part, lines)):
            unlabelled = [title, *part]  # The last one: a Methodology may have its own "Sources".
    references = labelled or _closing_run(lines)
    if references:
        return {line.label for line in references if line.label is not None}, set(references)
    ordinals = [line.ordinal for line in unlabelled if line.ordinal is not None]
    numbers = [ordinal for ordinal in ordinals if ordinal]
    # Bullets, or a list whose every item says "1.", are numbered by their place.
    listed = set(numbers) if len(set(numbers)) == len(numbers) > 0 else set(range(1, len(numbers or ordinals) + 1))
    return listed, set(unlabelled)


def _is_closing_list(part: list[_Line], lines: list[_Line]) -> bool:
    """Return whether a section closes the report with a numbered list that cites nothing itself."""
    return bool(part) and part[-1] is lines[-1] and all(line.ordinal and not _MARKER.search(line.text) for line in part)


def _closing_run(lines: list[_Line]) -> list[_Line]:
    """Return the "[n] ..." lines that end the report, whatever their title's language."""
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


def _cited(body: list[_Line], listed: set[int]) -> Counter[int]:
    steps = [0] * 10_001  # Where each range begins and ends, so that a long one costs no more than a short one.
    for line in body:
        for marker, times in Counter(_MARKER.findall(line.text)).items():
            for low, high in _ranges(marker, listed):
                steps[low] += times
                steps[high + 1] -= times
    return Counter({number: times for number, times in enumerate(accumulate(steps)) if times})


def _ranges(marker: str, listed: set[int]) -> list[tuple[int, int]]:
    parts = [re.findall(r"\d+", part) for part in re.split(r"[,;，]", marker)]
    ranges = [(int(part[0]), int(part[-1])) for part in parts]
    # An interval such as [0, 1] and a year such as [2019] cite nothing.
    cites = all(0 < low <= high <= low + _LONGEST_RANGE and (high < 1000 or high in listed) for low, high in ranges)
    return ranges if cites else []
