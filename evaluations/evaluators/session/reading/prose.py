"""A report as passages that know their line and the part of the report that they are in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from evaluations.evaluators.session.reading import words
from evaluations.readers.sessions.citations import ENTRY
from evaluations.text.slugs import label_key

BODY, SUMMARY, METHOD, LIMITS, CLOSING = "body", "summary", "method", "limits", "closing"
REFERENCES, FURTHER = "references", "further"

# Matched against a whole title, so that "Methodological weaknesses" and "Sources of error" stay body.
_PARTS = {
    SUMMARY: r"(?:executive_)?summary(?:_of_(?:key_)?findings)?|(?:key|main)_(?:findings|takeaways|points)"
    r"|abstract|tl_?dr|overview|bottom_line|(?:short_)?answer",
    METHOD: r"(?:research_|search_|review_)?(?:method(?:s|ology)?)(?:_(?:notes?|and_\w+))?|\w+_and_methodology",
    LIMITS: r"(?:\w+_and_)?(?:known_|research_|evidence_|remaining_)?(?:limitations|caveats|gaps|open_questions)"
    r"(?:_and_\w+|_of_this_\w+)?",
    CLOSING: r"(?:conclusions?|recommendations|next_steps|synthesis|(?:table_of_)?contents)(?:_and_\w+)?",
    FURTHER: r"(?:further|additional|suggested)_reading\w*",
    REFERENCES: r"(?:key_|cited_|selected_)?(?:references?|sources|works_cited|bibliography|citations)"
    r"(?:_(?:list|read|cited|used|consulted|sources_read|and_\w+))?",
}
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_BOLD_TITLE = re.compile(r"(?:\*\*|__)([^*_]{1,60})(?:\*\*|__):?")
_FENCE = re.compile(r"\s*(```|~~~)")
_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,4}[.)])\s|\s*\|")
_LONGEST_LINE = 6000


@dataclass
class Passage:
    """A paragraph, with the list or table that follows it."""

    part: str
    section: int  # The line of its heading.
    lines: list[tuple[int, str]] = field(default_factory=list)

    @property
    def line(self) -> int:
        return self.lines[0][0]

    @cached_property
    def text(self) -> str:
        return "\n".join(text for _, text in self.lines)

    @cached_property
    def length(self) -> int:
        return words.length(self.text)


@dataclass
class Prose:
    passages: list[Passage]
    titles: dict[int, str]  # By line.

    def within(self, *parts: str) -> list[Passage]:
        return [passage for passage in self.passages if passage.part in parts]

    @cached_property
    def argument(self) -> list[Passage]:
        """Return what the report says of its subject."""
        return self.within(SUMMARY, BODY, CLOSING)

    @cached_property
    def is_english(self) -> bool:
        return words.is_english(" ".join(passage.text for passage in self.argument[:40]))


def read_prose(text: str) -> Prose:
    prose = Prose([], {})
    outline: list[tuple[int, str]] = []  # The level and part of each heading above this line.
    section, after_blank = 0, True
    for number, line in _outside_code(text):
        if not any(character.isalnum() for character in line):
            after_blank = after_blank or "|" not in line
        elif title := _title(line):
            outline = _entered(outline, *title)
            prose.titles[number], section = title[1], number
        else:
            part = REFERENCES if ENTRY.match(line) else BODY
            part = outline[-1][1] if outline and outline[-1][1] != BODY else part
            last = prose.passages[-1] if prose.passages else None
            if not last or (last.part, last.section) != (part, section) or (after_blank and not _ITEM.match(line)):
                prose.passages.append(Passage(part, section))
            prose.passages[-1].lines.append((number, line.strip()))
            after_blank = False
    # What stands above the title is frontmatter, or the request that the report answers.
    if any(passage.section and passage.part == BODY for passage in prose.passages):
        prose.passages = [passage for passage in prose.passages if passage.section or passage.part != BODY]
    return prose


def _outside_code(text: str) -> Iterator[tuple[int, str]]:
    fence = ""
    for number, line in enumerate(text.split("\n"), 1):
        if (mark := _FENCE.match(line)) and fence in ("", mark[1]):
            fence = "" if fence else mark[1]
        elif not fence:
            yield number, line[:_LONGEST_LINE]


def _title(line: str) -> tuple[int, str] | None:
    if heading := _HEADING.match(line):
        return len(heading[1]), heading[2]
    bold = _BOLD_TITLE.fullmatch(line.strip())
    return (2, bold[1]) if bold and _part(bold[1]) in (METHOD, REFERENCES, FURTHER) else None


def _entered(outline: list[tuple[int, str]], level: int, title: str) -> list[tuple[int, str]]:
    above = [entry for entry in outline if entry[0] < level]
    inherited, part_name = above[-1][1] if above else BODY, _part(title)
    # A Methodology may have its own "Sources", and a topic its own "Methods" or "Overview".
    nested = any(depth > 1 for depth, _ in above)
    if inherited == METHOD or part_name == BODY or (nested and part_name in (METHOD, SUMMARY)):
        part_name = inherited
    return [*above, (level, part_name)]


def _part(title: str) -> str:
    key = re.sub(r"^(?:appendix_(?:\w_)?|[ivx]+_)", "", label_key(title))
    lead = label_key(title.split(":")[0])
    return next((p for p, name in _PARTS.items() if re.fullmatch(name, key) or re.fullmatch(name, lead)), BODY)
