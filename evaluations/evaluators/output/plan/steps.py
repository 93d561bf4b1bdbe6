"""A plan's steps, from lists, headings, tables, JSON or YAML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from evaluations.evaluators.output.outline import Block, undressed
from evaluations.evaluators.output.source import Source
from evaluations.evaluators.output.structured import Record, as_text
from evaluations.evaluators.output.tables.parsing import Table, delimited, from_markdown
from evaluations.text.slugs import slug
from evaluations.text.words import VERBS, word_set

PLAN_VERBS = VERBS | word_set("""
    backfill book brainstorm buy contact cut decommission email hire integrate interview invite meet monitor
    negotiate onboard pack prototype provision recruit register release scale schedule set setup sign train upgrade
    wire
""")
ID = r"[A-Za-z]{0,8}[-_]?\d{1,6}(?:\.\d{1,3}){0,3}[a-z]?\b"
_LABELLED = re.compile(rf"\W{{0,4}}(?:step|task|schritt|étape|paso)\s+#?({ID})[\s:.)—–-]*", re.I)
_NUMBERED = re.compile(
    rf"\W{{0,4}}(?:(?:phase|stage|milestone)\s+(?=\d)|(?={ID}[:.)\]]|\d+\.\d+ [A-Z]))({ID})[\s:.)\]—–-]*", re.I
)
_ASIDE = re.compile(
    r"[\W\d]*(?:risks?|goals?|non-goals|objectives?|assumptions?|notes?|references|sources|(?:open )?questions|context"
    r"|background|out of scope|constraints|prerequisites|(?:success|acceptance) criteria|definition of done|overview"
    r"|dependencies|(?:table of )?contents)\b(?:\W*$| and | & )",
    re.I,
)
_FIELDS = {
    "id": r"|(?:(?:step|task)_)?(?:id|no|nr|number)|key",
    "title": r"(?:(?:step|task)_)?(?:title|name)|task|action|step|activity|summary|description|what|content|subject",
    "needs": r"depends?(?:_on)?|dependenc(?:y|ies)|deps|after|requires|needs|blocked_by|prerequisites?|predecessors?",
    "done": r"done_\w+|\w+_of_done|dod|acceptance\w*|verif\w+|validation|success\w*|expected\w*|exit_criteria|check"
    r"|deliverables?|outputs?|test(?:_strategy)?|done",
    "due": r"due(?:_date)?|deadline|end(?:_date)?",
}
_LISTS = ("steps", "tasks", "subtasks", "plan", "phases", "todos", "actions", "milestones")


@dataclass(frozen=True)
class Step:
    id: str
    line: int
    title: str
    text: str  # All that is said of it, the title included.
    group: str = ""  # Numbers may start again under each heading.
    needs: tuple[str, ...] = ()  # From a field of its own.
    done: bool = False
    due: str = ""

    @property
    def gist(self) -> str:
        """Return what names it even after steps are renumbered or notes are added to it."""
        return re.split(r" \(|\. | [—–-] ", self.title)[0].rstrip(".")[:80]


def read_steps(source: Source, sure: bool = False) -> list[Step]:
    """Return a plan's steps. `sure` leaves out what is a plan only if someone says so, such as plain bullets."""
    if source.tree is not None:
        return _numbered(list(_from_tree(source, source.tree, not sure, "", 0)))
    if table := delimited(source, sure=source.suffix not in ("csv", "tsv")):
        return _numbered(_from_table(table, sure))
    blocks = source.blocks
    steps = (
        _from_headings(blocks, _LABELLED)
        or [step for table in from_markdown(blocks) for step in _from_table(table, True)]
        or _from_lines(blocks)
        or _from_items(blocks, marked=True, sure=sure)
    )
    if not steps and not sure:
        steps = (
            _from_headings(blocks, _NUMBERED)
            or [step for table in from_markdown(blocks) for step in _from_table(table, False)]
            or _from_items(blocks, marked=False, sure=False)
        )
    return _numbered(steps)


def _numbered(steps: list[Step]) -> list[Step]:
    return [step if step.id else replace(step, id=str(place)) for place, step in enumerate(steps, 1)]


def _role(name: str) -> str:
    return next((role for role, names in _FIELDS.items() if re.fullmatch(names, slug(name))), "")


def _from_fields(fields: dict[str, Any], line: int, group: str, id: str = "") -> Step | None:
    values_by_key: dict[str, Any] = {}
    for name, value in fields.items():
        role = _role(name)
        numbers = role == "title" and re.fullmatch(rf"(?i)(?:step |task )?{ID}", as_text(value))
        values_by_key.setdefault("id" if numbers else role, value)
    title = undressed(as_text(values_by_key.get("title"))) or id
    if not title:
        return None
    listed = values_by_key.get("needs")
    needs = [as_text(need) for need in listed] if isinstance(listed, list) else [as_text(listed)]
    done = as_text(values_by_key.get("done")).strip(" -–—?").lower() not in (
        "",
        "tbd",
        "n/a",
        "none",
        "true",
        "false",
        "yes",
        "no",
        "x",
    )
    text = " | ".join(as_text(value) for value in fields.values())
    return Step(
        as_text(values_by_key.get("id")) or id,
        line,
        title,
        text,
        group,
        tuple(needs),
        done,
        as_text(values_by_key.get("due")),
    )


def _from_table(table: Table, sure: bool) -> list[Step]:
    names, roles = {slug(name) for name in table.header}, {_role(name) for name in table.header}
    named = names & {"task", "step", "action", "activity", "task_name"}
    planned = roles & {"needs", "done"} or names & {"owner", "assignee", "estimate", "due", "deadline"}
    if sure and not ((named and planned) or names & {"depends_on", "blocked_by"}):
        return []
    steps = (_from_fields(dict(zip(table.header, cells, strict=False)), line, "") for line, cells in table.rows)
    return [step for step in steps if step and slug(step.title) != "total"]


def _from_tree(source: Source, node: Any, listed: bool, group: str, depth: int) -> Iterator[Step]:
    # `listed` says that whatever is here stands in a list of steps.
    if depth > 8:
        return
    if isinstance(node, list):
        listed |= any(
            isinstance(item, Record) and {"depends_on", "blocked_by", "task"} & set(map(slug, item))
            for item in node[:50]
        )
        for item in node if listed else ():
            if isinstance(item, str):
                line = source.text.count("\n", 0, max(source.text.find(item[:60]), 0)) + 1 if len(node) < 2000 else 1
                yield Step("", line, as_text(item), as_text(item), group)
            elif isinstance(item, Record):
                yield from _from_record(source, item, group, depth, "")
    elif isinstance(node, Record):
        inner = [value for key, value in node.items() if slug(key) in _LISTS and isinstance(value, list | dict)]
        for value in inner:
            yield from _from_tree(source, value, True, group, depth + 1)
        for key, value in node.items() if listed and not inner else ():
            if isinstance(value, Record):
                yield from _from_record(source, value, group, depth, key)


def _from_record(source: Source, record: Record, group: str, depth: int, id: str) -> Iterator[Step]:
    inner = list(_from_tree(source, record, False, f"line {record.line}", depth + 1))
    step = _from_fields(record, record.line, group, id)
    # A phase only holds steps, but a task with subtasks is one that others may depend on.
    if step and (not inner or "subtasks" in record):
        yield step
    else:
        yield from inner


def _from_headings(blocks: list[Block], pattern: re.Pattern[str]) -> list[Step]:
    headed_steps: list[tuple[Block, re.Match[str], list[str]]] = []
    level = 0
    for block in blocks:
        if block.kind == "heading" and not 0 < level < block.level:
            match = pattern.match(block.text)
            level = block.level if match else 0
            headed_steps += [(block, match, [])] if match else []
        if level:
            headed_steps[-1][2].append("" if block.kind == "code" else block.text)
    return [
        Step(match[1], block.line, block.text[match.end() :], "\n".join(text)) for block, match, text in headed_steps
    ]


def _from_lines(blocks: list[Block]) -> list[Step]:
    """Plain lines that begin "Step 1:"."""
    line_steps: list[tuple[str, int, list[str]]] = []
    for block in blocks:
        if block.kind not in ("paragraph", "item") or _ASIDE.match(block.section):
            continue
        for offset, text in enumerate(map(undressed, block.text.split("\n"))):
            match = _LABELLED.match(text) if block.level <= (block.kind == "item") else None
            if match and re.search(r"[:.)—–-]\s*$", match[0]):
                line_steps.append((match[1], block.line + offset, [text[match.end() :]]))
            elif line_steps:
                line_steps[-1][2].append(text)
    return [Step(id, line, text[0], "\n".join(text)) for id, line, text in line_steps] if len(line_steps) > 1 else []


def _from_items(blocks: list[Block], marked: bool, sure: bool) -> list[Step]:
    item_steps: list[tuple[Block, list[str]]] = []
    level = 0
    for block in blocks:
        inside = level and block.kind != "heading" and block.level >= level + (block.kind == "item")
        if not inside:
            counts = block.number is not None or block.checkbox or not marked
            level = block.level if block.kind == "item" and counts and not _ASIDE.match(block.section) else 0
            item_steps += [(block, [])] if level else []
        if level:
            item_steps[-1][1].append("" if block.kind == "code" else block.text)
    steps = [_from_item(block, "\n".join(text)) for block, text in item_steps]
    orders = sum(step.title.lower().partition(" ")[0] in PLAN_VERBS for step in steps)
    return steps if not sure or orders * 2 >= len(steps) or any(block.checkbox for block, _ in item_steps) else []


def _from_item(block: Block, text: str) -> Step:
    title = undressed(block.text)
    label = _LABELLED.match(title) or _NUMBERED.match(title)
    id = label[1] if label else "" if block.number is None else str(block.number)
    return Step(id, block.line, title[label.end() :] if label else title, text, block.section)
