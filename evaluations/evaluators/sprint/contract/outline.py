"""Splits a contract into its labelled fields, and the items under each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from evaluations.core.errors import Refusal, quote
from evaluations.evaluators.sprint.contract import criteria_table, grammar
from evaluations.text.slugs import label_key

_LABELS = {
    "story": r"(?:user_)?story(?:_title)?|title|feature",
    "criteria": r"(?:testable_)?(?:acceptance_)?(?:criteria|criterion|tests)|acceptance(?:_checks|_checklist)?",
    # Other names for the criteria. Beside acceptance criteria, such a list is mostly about process.
    "done": (
        r"(?:sprint_)?(?:(?:testable_|measurable_)?(?:success|done|exit|completion|pass|verification|evaluation|test)"
        r"_(?:criteria|criterion|conditions)|definition_of_(?:done|success)|do_?d|(?:done|complete)_(?:when|means)"
        r"|(?:criteria|conditions)_(?:for|of)_(?:success|acceptance|completion|satisfaction|done)"
        r"|what_(?:done|success)_(?:means|looks_like)|verification|testable_behaviou?rs)"
    ),
    "edge_cases": r"edge_cases?(?:_covered|_handled|_claimed)?",
    "server": r"(?:dev_|local_)?server(?:_url)?|(?:base_|app_)?url|app",
    "start": r"start(?:_command)?|command|how_to_(?:start|run)",
    "roles": r"roles?|tenants?|roles_(?:and_|or_)?tenants",
    "conditions": r"conditions?(?:_matrix)?|variants?|themes?|locales?|languages?|viewports?|print",
    "known_errors": r"(?:known|pre_?existing)(?:_pre_?existing)?(?:_console)?_errors?",
    "store": r"(?:store|database|db|sql)_(?:quer(?:y|ies)|checks?)|quer(?:y|ies)|sql",
}
_CRITERIA = ("criteria", "done")
_LINE = re.compile(
    r"(?P<indent> *)(?P<bullet>(?:[-*+•●◦▪–]|\d{1,3}[.)]) +)?(?P<box>(?:\[[ xX✓]?\]|[☐☑☒✅]) *)?(?P<text>.*)"
)
_LABEL = re.compile(r"[*_]{0,2}([^\W\d][\w /&()-]{0,50})[*_]{0,2}:(?!//)[*_]{0,2}(.*)")
_EXPECTS = re.compile(r"(?:→|->) ?(?:not )?(?:see|expect)\b", re.I)
_STEPS_LABEL = re.compile(r"(?:\w+_)?steps(?:_to_(?:test|verify))?|how_to_(?:test|verify)")
_ASIDE = re.compile(r"done|scope|checklist|to.?do|tasks|approach|notes?$", re.I)
_NOTHING = re.compile(r"(?:none|n/?a|nothing|-+)(?: \w+)?\.?|", re.I)
_PIECE = re.compile(r"""(?:"[^"]*"|“[^”]*”|`[^`]*`|\([^()]*\)|[^,;])+""")


@dataclass
class _Field:
    name: str
    label: str
    indent: int
    bulleted: bool = False
    inline: bool = False  # Its first item stood on the label's line.
    items: list[str] = field(default_factory=list)
    marked: set[int] = field(default_factory=set)  # The items that have a box or an expectation.


class Fields:
    def __init__(self, text: str) -> None:
        self._fields = [_Field("", "", -1)]
        self._wraps = False  # The next line may continue the last item.
        self._item_indent = 0  # Of the last item, or the criterion whose steps are being read.
        self._lists_steps = False  # A label such as "Steps:" stands under that criterion.
        text = re.sub(r"(?m)^(?: ?>)+ ?", "", text.expandtabs(4))
        position = table_end = 0
        for line in text.split("\n"):
            in_criteria = self._fields[-1].name in _CRITERIA
            if position < table_end:
                pass
            elif in_criteria and (table := criteria_table.table_at(text, position)):
                table_end = table.end()
                for item in criteria_table.as_list(table):
                    self._read(item)
            elif in_criteria and line.lstrip().startswith("|"):
                raise Refusal(f"The row {quote(line)} is in no whole table. Add a header and a rule, or write a list.")
            else:
                self._read(line.rstrip())
            position += len(line) + 1

    def _read(self, line: str) -> None:
        parts = _LINE.fullmatch(line)
        if not parts or not parts["text"] or re.fullmatch(r"\s*(?:(?:```|~~~)\w*|[-=*_]{3,})", line):
            self._wraps = False
            return
        text, indent, last_field = parts["text"], len(parts["indent"]), self._fields[-1]
        has_bullet, has_box = bool(parts["bullet"]), bool(parts["box"])
        if not has_box and self._read_step(text, indent, has_bullet):
            self._wraps = "\n" in last_field.items[-1]
            return
        expects = _EXPECTS.search(text) and _field_named(text.partition(":")[0]) != "edge_cases"
        is_step = has_box or (last_field.name in _CRITERIA and expects)
        if not is_step and (new_field := self._new_field(text, indent, has_bullet)):
            self._fields.append(new_field)
            self._wraps, self._item_indent, self._lists_steps = new_field.inline, indent, False
        elif self._wraps and not (has_bullet or has_box) and _continues_item(last_field, text, indent):
            last_field.items[-1] += f" {text}"
        elif has_bullet or is_step or indent > last_field.indent or self._wraps or not last_field.items:
            if has_box or _EXPECTS.search(text):
                last_field.marked.add(len(last_field.items))
            last_field.items.append(text)
            self._wraps, self._item_indent, self._lists_steps = True, indent, False

    def _read_step(self, text: str, indent: int, bulleted: bool) -> bool:
        """Add a line to the criterion above it, if it is one of the steps that test it. Return whether it was."""
        last_field = self._fields[-1]
        is_criterion = last_field.name in _CRITERIA or len(last_field.items) - 1 in last_field.marked
        inline_items = 1 if last_field.inline else 0
        if not (is_criterion and len(last_field.items) > inline_items and indent > self._item_indent):
            return False
        labelled = _LABEL.fullmatch(text)
        if labelled and _STEPS_LABEL.fullmatch(label_key(labelled[1])):
            self._lists_steps, text = True, labelled[2].strip()
        elif not self._lists_steps:
            # With no label, a list under a line that is itself steps holds further criteria.
            if not bulleted or grammar.parse(last_field.items[-1].partition("\n")[0]):
                return False
        elif not bulleted and "\n" in last_field.items[-1] and not text[0].isupper():
            return False  # The last step wraps.
        if text:
            last_field.items[-1] += f"\n{text}"
        return True

    def _new_field(self, text: str, indent: int, bulleted: bool) -> _Field | None:
        """Return the field that a line begins, if it begins one."""
        last_field, labelled = self._fields[-1], _LABEL.fullmatch(text.lstrip("# "))
        label, rest = (labelled[1], labelled[2].strip()) if labelled else (text.strip("#*_ "), "")
        name = _field_named(label)
        in_list = last_field.name in (*_CRITERIA, "edge_cases", "known_errors", "store")
        is_nested = indent > last_field.indent or (bulleted and not last_field.bulleted)
        is_heading = text.startswith("#") or (name and not labelled and not is_nested)
        is_list_item = in_list and is_nested and not (name and indent <= last_field.indent)
        if not is_heading and (not labelled or is_list_item):
            return None
        return _Field(name, label, indent, bulleted, bool(rest), [rest] if rest else [])

    def named(self, name: str) -> list[_Field]:
        return [group for group in self._fields if group.name == name]

    def items(self, name: str) -> list[str]:
        return [item for _, item in self._labels_and_items(name)]

    def _labels_and_items(self, name: str) -> Iterator[tuple[str, str]]:
        for group in self.named(name):
            for item in group.items:
                if not _NOTHING.fullmatch(item):
                    yield group.label, item

    def first_items(self, name: str) -> list[str]:
        """Return the first item of each field whose label is exactly this."""
        return [group.items[0] for group in self.named(name) if group.items and label_key(group.label) == name]

    def labelled(self, name: str) -> list[str]:
        return [f"{label}: {item}" for label, item in self._labels_and_items(name)]

    def criteria(self) -> tuple[str, ...]:
        """Return the criteria in the contract's order. One with steps listed under it has a line for each."""
        return tuple(item for item, is_criterion in self._candidates() if is_criterion)

    def left_out(self) -> tuple[str, ...]:
        """Return the prose of a list such as "Definition of done", in a contract that has acceptance criteria too."""
        return tuple(item for item, is_criterion in self._candidates() if not is_criterion)

    def _candidates(self) -> Iterator[tuple[str, bool]]:
        main_list = "criteria" if self.items("criteria") else "done"
        for group in self._fields:
            for index, item in enumerate(group.items):
                if _NOTHING.fullmatch(item):
                    continue
                # A box or an expectation counts under an unknown label too, so that a subheading hides none.
                is_stray = index in group.marked and not _ASIDE.search(group.label)
                if group.name == main_list or (group.name in ("", "story", "done") and is_stray):
                    yield item, True
                elif group.name == "done":
                    yield item, bool(grammar.parse(item.rpartition("\n")[2]))


def is_label(text: str) -> bool:
    """Return whether a heading names one of a contract's fields."""
    return bool(_field_named(text))


def _field_named(label: str) -> str:
    return next((name for name, pattern in _LABELS.items() if re.fullmatch(pattern, label_key(label))), "")


def _continues_item(last_field: _Field, text: str, indent: int) -> bool:
    return indent > last_field.indent + (0 if last_field.inline else 2) or not text[0].isupper()


def split_list(fields: Fields, name: str) -> tuple[str, ...]:
    """Return a field's items. Those on the label's line are split at commas or semicolons; others stay whole."""
    items: list[str] = []
    for group in fields.named(name):
        inline = group.items[:1] if group.inline else []
        for text in inline:
            has_steps = "→" in text or "->" in text
            items += re.split(r"; ", text) if has_steps else _PIECE.findall(text[:5000])
        items += group.items[len(inline) :]
    cleaned = (item.strip().removeprefix("and ") for item in items)
    return tuple(item for item in cleaned if not _NOTHING.fullmatch(item))
