"""A contract's labelled fields, and the items under each."""

import re
from dataclasses import dataclass, field

from evaluations.readers.text import label_key

_LABELS = {
    "story": r"(?:user_)?story(?:_title)?|title|feature",
    "criteria": r"(?:testable_)?(?:acceptance_)?(?:criteria|tests)|acceptance",
    "edge_cases": r"edge_cases?(?:_covered|_handled|_claimed)?",
    "server": r"(?:dev_|local_)?server(?:_url)?|(?:base_|app_)?url|app",
    "start": r"start(?:_command)?|command|how_to_(?:start|run)",
    "roles": r"roles?|tenants?|roles_(?:and_|or_)?tenants",
    "conditions": r"conditions?(?:_matrix)?|variants?|themes?|locales?|languages?|viewports?|print",
    "known_errors": r"(?:known|pre_?existing)(?:_pre_?existing)?(?:_console)?_errors?",
    "store": r"(?:store|database|db|sql)_(?:quer(?:y|ies)|checks?)|quer(?:y|ies)|sql",
}
_LINE = re.compile(
    r"(?P<indent> *)(?P<bullet>(?:[-*+•–]|\d{1,3}[.)]) +)?(?P<box>(?:\[[ xX✓]?\]|[☐☑☒✅]) *)?(?P<text>.*)"
)
_LABEL = re.compile(r"[*_]{0,2}([^\W\d][\w /&()-]{0,50})[*_]{0,2}:(?!//)[*_]{0,2}(.*)")
_EXPECTS = re.compile(r"(?:→|->) ?(?:not )?(?:see|expect)\b", re.I)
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


class Fields:
    def __init__(self, text: str) -> None:
        self._fields = [_Field("", "", -1)]
        self._stray: list[tuple[_Field, int]] = []
        self._wraps = False
        for line in text.expandtabs(4).split("\n"):
            self._read(re.sub(r"^(?: ?>)+ ?", "", line).rstrip())

    def _read(self, line: str) -> None:
        parts = _LINE.fullmatch(line)
        if not parts or not parts["text"] or re.fullmatch(r"\s*(?:(?:```|~~~)\w*|[-=*_]{3,})", line):
            self._wraps = False
            return
        text, indent, current = parts["text"], len(parts["indent"]), self._fields[-1]
        is_step = parts["box"] or (current.name == "criteria" and _EXPECTS.search(text))
        if not is_step and (opened := self._opened(text, indent, bool(parts["bullet"]))):
            self._fields.append(opened)
            self._wraps = opened.inline
        elif self._wraps and not (parts["bullet"] or parts["box"]) and _continues(current, text, indent):
            current.items[-1] += f" {text}"
        elif parts["bullet"] or parts["box"] or indent > current.indent or self._wraps or is_step or not current.items:
            current.items.append(text)
            self._wraps = True
            if (
                current.name in ("", "story")
                and not _ASIDE.search(current.label)
                and (parts["box"] or _EXPECTS.search(text))
            ):
                self._stray.append((current, len(current.items) - 1))

    def _opened(self, text: str, indent: int, bulleted: bool) -> _Field | None:
        current, labelled = self._fields[-1], _LABEL.fullmatch(text.lstrip("# "))
        label, rest = (labelled[1], labelled[2].strip()) if labelled else (text.strip("#*_ "), "")
        name = next((name for name, pattern in _LABELS.items() if re.fullmatch(pattern, label_key(label))), "")
        listing = current.name in ("criteria", "edge_cases", "known_errors", "store")
        inside = indent > current.indent or (bulleted and not current.bulleted)
        if text.startswith("#") or (name and not labelled and not inside):
            pass
        elif not labelled or (listing and inside and not (name and indent <= current.indent)):
            return None
        return _Field(name, label, indent, bulleted, bool(rest), [rest] if rest else [])

    def named(self, name: str) -> list[_Field]:
        return [found for found in self._fields if found.name == name]

    def items(self, name: str) -> list[str]:
        return [item for found in self.named(name) for item in found.items if not _NOTHING.fullmatch(item)]

    def headed(self, name: str) -> list[str]:
        """The first item of each field whose label is exactly this."""
        return [found.items[0] for found in self.named(name) if found.items and label_key(found.label) == name]

    def labelled(self, name: str) -> list[str]:
        return [f"{f.label}: {item}" for f in self.named(name) for item in f.items if not _NOTHING.fullmatch(item)]

    def criteria(self) -> tuple[str, ...]:
        """A box or an expectation counts under an unknown label too, so that a subheading hides none."""
        return (*self.items("criteria"), *(found.items[index] for found, index in self._stray))


def _continues(current: _Field, text: str, indent: int) -> bool:
    return indent > current.indent + (0 if current.inline else 2) or not text[0].isupper()


def split_list(fields: Fields, name: str) -> tuple[str, ...]:
    """Items on lines of their own are whole. On the label's line, commas or semicolons part them."""
    items: list[str] = []
    for found in fields.named(name):
        inline = found.items[: found.inline]
        for text in inline:
            has_steps = "→" in text or "->" in text
            items += re.split(r"; ", text) if has_steps else _PIECE.findall(text[:5000])
        items += found.items[len(inline) :]
    cleaned = (item.strip().removeprefix("and ") for item in items)
    return tuple(item for item in cleaned if not _NOTHING.fullmatch(item))
