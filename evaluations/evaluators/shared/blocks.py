"""Markdown as blocks that know what introduces them, and whether they are only an example.

`readers.markdown` opens fences and forgets paragraphs, which suits reports. Here a fence must stay a sample, and a
sentence may be wrapped over lines.
"""

import re
from dataclasses import dataclass, field

from markdown_it.token import Token

from evaluations.text.markdown.parser import BLOCKS, body_of

_EXAMPLE = r"(?:examples?|samples?|(?:example|sample)(?: [\w-]+){1,3}|[\w-]+ examples?)"
_EXAMPLE_TITLE = re.compile(rf"[\W\d]*{_EXAMPLE}\W*(?:[:(—–].*| - .*)?", re.I)
_EXAMPLE_LABEL = re.compile(rf"\W*(?:{_EXAMPLE}|bad|good|wrong|incorrect|user|assistant)[*_ ]*[:(]", re.I)
_EXAMPLE_LEAD = re.compile(
    r"\b(?:for (?:example|instance)|such as|e\.g\.|like(?: this)?|might (?:say|write))\W*$", re.I
)
_EXAMPLE_TAG = re.compile(r"(?<!`)<(/?)(?:examples?|good|bad)(?:[-_ ][^<>\n]{0,60})?>", re.I)
_PROCEDURE_TITLE = re.compile(r"\b(?:workflow|process|procedure|steps|algorithm|rules?|law|gates?|checklist)\b", re.I)
_OUTPUT_TITLE = re.compile(r"\b(?:output|report|template|format|prompt)s?\b", re.I)
_NUMBERED = re.compile(r"^ *\d+[.)] +(?=[^\W\d])", re.M)
_WRONG_COLUMN = re.compile(r"\W*(?:excuse|rationali[sz]ation|thought|myth|mistake|bad|wrong|anti|example|don.t)", re.I)


@dataclass(frozen=True)
class Block:
    file: str
    line: int
    kind: str  # heading, paragraph, item, step (a numbered item), row or code
    text: str
    heading: str = ""  # The nearest one above.
    lead: str = ""  # The line that introduces it, such as "Never:".
    example: bool = False
    language: str = ""  # Of code.


def parse(file: str, text: str) -> list[Block]:
    walk = _Walk(file)
    for token in BLOCKS.parse(body_of(text)):
        walk.take(token)
    return walk.blocks


@dataclass
class _Walk:
    file: str
    blocks: list[Block] = field(default_factory=list)
    titles: dict[int, str] = field(default_factory=dict)  # The open headings, by level.
    lists: list[tuple[str, str]] = field(default_factory=list)  # The kind and lead of each open list.
    header: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    opened: str = ""  # The tag of the element that the next text is in.
    lead: str = ""
    new_item: bool = False
    in_example_tag: bool = False
    line: int = 1

    @property
    def heading(self) -> str:
        return self.titles[max(self.titles)] if self.titles else ""

    def take(self, token: Token) -> None:
        if token.map:
            self.line = token.map[0] + 1
        match token.type:
            case "inline":
                self._text(token.content)
            case "fence" if self._is_procedure(token):
                self._procedure(token.content)
            case "fence" | "code_block":
                self.line += token.type == "fence"
                self._add("code", token.content, language=token.info.strip().lower().partition(" ")[0])
                self.lead = ""
            case "bullet_list_open" | "ordered_list_open":
                self.lists.append(("step" if token.tag == "ol" else "item", self.lead))
            case "bullet_list_close" | "ordered_list_close":
                self.lists.pop()
                self.lead = ""
            case "list_item_open":
                self.new_item, self.lead = True, self.lists[-1][1]
            case "table_open":
                self.header = []
            case "tr_close":
                self._row()
            case _:
                self.opened = token.tag

    def _text(self, text: str) -> None:
        if self.opened in ("th", "td"):
            (self.header if self.opened == "th" else self.cells).append(text)
        elif self.opened.startswith("h"):
            level = int(self.opened[1])
            self.titles = {above: title for above, title in self.titles.items() if above < level} | {level: text[:200]}
            self.lead, self.in_example_tag = "", False
            self._add("heading", text)
        else:
            tags = _EXAMPLE_TAG.findall(text)
            self.in_example_tag |= bool(tags)
            self._add(self.lists[-1][0] if self.lists and self.new_item else "paragraph", text)
            self.in_example_tag &= tags[-1:] != ["/"]
            last = text.rpartition("\n")[2][-300:]
            introduces = last.rstrip("*_ ").endswith(":") or re.fullmatch(r"\*\*[^*.]+\*\*", last)
            self.lead, self.new_item = last if introduces else "", False

    def _is_procedure(self, fence: Token) -> bool:
        """Authors also fence their own steps, or one rule in capitals, to make them stand out."""
        title = f"{self.heading} {self.lead}"
        if fence.info.strip() not in ("", "text") or not _PROCEDURE_TITLE.search(title) or _OUTPUT_TITLE.search(title):
            return False
        return len(_NUMBERED.findall(fence.content)) > 1 or bool(re.fullmatch(r"[A-Z ,.'-]+\n", fence.content))

    def _procedure(self, text: str) -> None:
        for line in text.split("\n"):
            self.line += 1
            if line.strip():
                self._add("step", _NUMBERED.sub("", line).strip())
        self.lead = ""

    def _row(self) -> None:
        cells = [cell for title, cell in zip(self.header, self.cells, strict=False) if not _WRONG_COLUMN.match(title)]
        if any(cells):
            self._add("row", " → ".join(cells))
        self.cells = []

    def _add(self, kind: str, text: str, language: str = "") -> None:
        leads = {self.lead, *(lead for _, lead in self.lists)} - {""}
        example = (
            self.in_example_tag
            # The first level is the skill's title, which may be about examples.
            or any(level > 1 and _EXAMPLE_TITLE.fullmatch(title) for level, title in self.titles.items())
            or any(_EXAMPLE_LABEL.match(lead) or _EXAMPLE_LEAD.search(lead) for lead in leads)
            or (kind != "code" and bool(_EXAMPLE_LABEL.match(text[:100])))
        )
        lead = " ".join(self.header[:1]) if kind == "row" else self.lead
        self.blocks.append(Block(self.file, self.line, kind, text, self.heading, lead, example, language))
