"""Titles and `Label: value` lines, in the several ways that models lay them out."""

import re
from collections.abc import Iterable, Iterator

from evaluations.readers.fields.tables import is_table_head
from evaluations.readers.markdown.lines import Line, unwrap, with_text
from evaluations.text.slugs import label_key

_RESULTS = (
    r"(?:(?:overall|final|weighted|new|previous)[ _])?(?:score|verdict|decision)|overall|source[ _]reliability"
    r"|quality[ _]rating"
)
_RESULT_KEY = re.compile(_RESULTS)
_FACT_KEY = re.compile(rf"{_RESULTS}|type|date|path|severity|judge|subject|domain|scale|scope|change")
_NO_COLON = re.compile(rf"\W{{0,6}}({_RESULTS})[*_ ]*(?:[=—–]|-(?= )|(?=\d[\d.,]* ?/ ?10))(.+)", re.I)
_TITLE_BREAK = re.compile(r"[:：]|\s[-–—|]\s|\sfor\s|[–—]")


def regular(lines: list[Line]) -> Iterator[Line]:
    """Yield the lines, with each of a report's main facts as one `Label: value` line."""
    used = None
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if line is used:
            continue
        if following and _is_value_of(line, following):
            used = following
            yield with_text(line, f"{line.key}: {following.text}")
        elif len(line.cells) > 1 and all(_FACT_KEY.fullmatch(_key_in(cell)) for cell in line.cells):
            yield from (with_text(line, cell) for cell in line.cells)
        elif not line.cells and not line.code and (match := _NO_COLON.fullmatch(line.text)):
            yield with_text(line, f"{match[1]}: {match[2]}")
        else:
            yield line


def _key_in(cell: str) -> str:
    label, colon, _ = cell.partition(":")
    return label_key(label) if colon else ""


def _is_value_of(label: Line, line: Line) -> bool:
    if label.value or label.cells or not _RESULT_KEY.fullmatch(label.key):
        return False
    return not (line.heading or line.code or line.text[0] in "|│┃" or line.value) and len(line.text) < 120


def fields(lines: Iterable[Line]) -> dict[str, Line]:
    """Return the first line with a value for each label. A two-cell row stands in where there is no such line."""
    by_label: dict[str, Line] = {}
    rows: dict[str, Line] = {}
    for line in lines:
        if len(line.cells) == 2 and _FACT_KEY.fullmatch(key := label_key(line.cells[0])) and not is_table_head(line):
            rows.setdefault(key, with_text(line, f"{key}: {line.cells[1]}"))
        elif line.value and line.text[0] not in "|│┃":
            by_label.setdefault(line.key, line)
    return rows | by_label


def labelled(lines: Iterable[Line]) -> dict[str, str]:
    return {key: unwrap(line.value) for key, line in fields(lines).items()}


def title(line: Line, pattern: str) -> str | None:
    """Return what a title such as "Skill Evaluation: tidy" names. None if its label does not match `pattern`."""
    if line.bullet or line.code or not re.match(pattern, line.key):
        return None
    label, *rest = _TITLE_BREAK.split(line.text[:400], maxsplit=1)
    if not re.fullmatch(pattern, label_key(label)):
        return None
    name = rest[0].replace("**", "", label.count("**") % 2) if rest else ""
    return unwrap(name)
