"""A report's sections, and the entries in each."""

import re
from collections.abc import Callable, Container, Iterator
from itertools import pairwise

from evaluations.readers.markdown.lines import Line, split
from evaluations.readers.phrases import changes_subject, is_sign_off, says_none
from evaluations.text.slugs import label_key

Sections = dict[str, list[Line]]

NUMBERING = re.compile(
    r"^(\**)(?:(?:bug|issue|recommendation|suggestion|risk) #?\d{1,3}(?:[.):]| [-–—])|\(?\d{1,3}[.)])(\**)\s+", re.I
)
# Titles that sort entries and are none themselves.
_GROUP = re.compile(
    r"(?:pipeline|session_specific|(?:high|medium|low)(?:_priority|_impact)?|critical|major|minor|other|optional)"
    r"(?:_(?:bugs|issues|risks|fixes))?|(?:must|should)_fix|nice_to_have"
)
_INDEX_COLUMNS = ("", "no", "n", "id", "rank", "priority")


def sections(lines: list[Line], titles: dict[str, str]) -> Sections:
    """Return the lines under each title, whether it is a heading, a bold line or `Title: value`.

    `titles` maps a name to a pattern for the title's key. "head" is for fields that only end another section.
    """
    pattern = re.compile("|".join(f"(?P<{name}>{title})" for name, title in titles.items()))
    by_title: Sections = {}
    current: list[Line] = []
    level, listed = 0, True
    for line in lines:
        match = pattern.fullmatch(line.key)
        if match and match.lastgroup and _is_title(line, level, listed):
            current, level = by_title.setdefault(match.lastgroup, []), line.heading
            listed = line.bullet or match.lastgroup == "head"
            if line.value:
                current.append(Line(line.value, line.number))
        elif line.heading > 2 and not level and not current:  # Entries with headings, under a bold title.
            level = line.heading - 1
            current.append(line)
        elif (line.heading and line.heading <= (level or 6)) or _is_afterword(line):
            current, level, listed = [], 0, True
        else:
            current.append(line)
    return by_title


def _is_title(line: Line, level: int, listed: bool) -> bool:
    if line.bullet:  # Only where the report is one list, so that no section's own bullet passes for a title.
        return listed and not level and line.depth == 1
    # Under a heading, a list item's own "Label: value" is part of the item.
    return not (level and line.depth and line.value)


def _is_afterword(line: Line) -> bool:
    if line.bullet or line.heading or line.code:
        return False
    return is_sign_off(line.text) or (line.after_break and not line.cells and not line.text.startswith("**"))


def outside(lines: list[Line], found: Sections, *names: str) -> list[Line]:
    """Return the lines that are in none of these sections."""
    inside = {line for name in names for line in found.get(name, ())}
    return [line for line in lines if line not in inside]


def items(lines: list[Line], labels: Container[str] = ()) -> Iterator[list[Line]]:
    """Yield a section's entries, each with its sub-lines. A line labelled with one of `labels` starts none."""
    groups: list[list[Line]] = [[]]
    for line in lines:
        if _is_group_title(line):
            groups.append([])
        else:
            groups[-1].append(line)
    for group in filter(None, groups):
        yield from _group_items(group, labels)


def _is_group_title(line: Line) -> bool:
    titled = line.heading or line.text.endswith(("**", ":"))
    return bool(titled and not line.bullet and not line.value and _GROUP.fullmatch(line.key))


def _group_items(lines: list[Line], labels: Container[str]) -> Iterator[list[Line]]:
    if openers := _headings(lines) or _bold_titles(lines, labels):
        first = next(index for index, line in enumerate(lines) if line in openers)
        yield from _list_items(lines[:first], labels)
        yield from split(lines, openers.__contains__)
    elif any(line.bullet and line.key not in labels for line in lines):
        yield from _list_items(lines, labels)
    elif len(rows := [line for line in lines if line.cells and line.text[0] in "|│┃"]) > 1:
        yield from (_table_item(rows[0], row, labels) for row in rows[1:])
    else:
        starts = {lines[0], *(line for before, line in pairwise(lines) if _starts_paragraph(before, line, labels))}
        yield from (item for item in split(lines, starts.__contains__) if not _is_lead_in(item))


def _headings(lines: list[Line]) -> set[Line]:
    top = min((line.heading for line in lines if line.heading), default=None)
    return {line for line in lines if line.heading == top}


def _bold_titles(lines: list[Line], labels: Container[str]) -> set[Line]:
    """Paragraphs such as "**Bug 2: No file**", which own the bullets below them."""
    plain = [line for line in lines if not line.depth and not line.code and line.key not in labels]
    if numbered := {line for line in plain if NUMBERING.match(line.text)}:
        return numbered
    bold = {line for line in plain if re.fullmatch(r"\*\*[^*]+[^*:]\*\*", line.text)}
    return bold if lines[0] in bold else set()


def _list_items(lines: list[Line], labels: Container[str]) -> Iterator[list[Line]]:
    top = min((line.depth for line in lines if line.bullet and line.key not in labels), default=0)
    for item in split(lines, lambda line: line.bullet and line.depth == top and line.key not in labels):
        # What follows the list is chatter, unless it is the item's own field or code.
        yield [line for line in item if line.depth or line.code or line.key in labels]
        if any(changes_subject(line.text) for line in item if not line.depth and line.key not in labels):
            return


def _table_item(head: Line, row: Line, labels: Container[str]) -> list[Line]:
    pairs = zip(head.cells, row.cells, strict=False)
    cells = [(name, cell) for name, cell in pairs if cell and label_key(name) not in _INDEX_COLUMNS]
    cells.sort(key=lambda pair: label_key(pair[0]) in labels or label_key(pair[0]) == "severity")
    texts = [f"{name}: {cell}" if index else cell for index, (name, cell) in enumerate(cells)]
    return [Line(text, row.number) for text in texts or ["None"]]


def _starts_paragraph(before: Line, line: Line, labels: Container[str]) -> bool:
    wrapped = line.continues and (len(before.text) >= 60 or line.text[0].islower())
    return not (line.code or wrapped or line.key in labels)


def _is_lead_in(item: list[Line]) -> bool:
    return len(item) == 1 and item[0].text.endswith(":")


def joined(lines: list[Line]) -> str:
    return " ".join(line.text for line in lines)


def unnumbered(text: str) -> str:
    return NUMBERING.sub(lambda match: "" if match[2] else match[1], text)


def entries(lines: list[Line], is_none: Callable[[str], bool] = says_none) -> list[str]:
    """Return a section's entries as text. There are none if it opens by saying so."""
    return [joined(item) if item[0].bullet else unnumbered(joined(item)) for item in real_items(lines, (), is_none)]


def real_items(
    lines: list[Line], labels: Container[str] = (), is_none: Callable[[str], bool] = says_none
) -> Iterator[list[Line]]:
    """Yield `items`, without one that says there are none, or the prose that goes on to explain that."""
    for item in items(lines, labels):
        if not is_none(joined(item)):
            yield item
        elif not item[0].bullet and not item[0].heading and item[0] is lines[0]:
            return


def first_paragraph(lines: list[Line]) -> str:
    return joined([line for offset, line in enumerate(lines) if line.number == lines[0].number + offset])
