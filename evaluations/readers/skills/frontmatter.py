"""Parses a skill's YAML frontmatter, and notes what in it other parsers read differently. No Django."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import yaml

from evaluations.core import limits
from evaluations.core.errors import Refusal

_LARGEST = 64 * 1024
# Claude Code's own example is `argument-hint: [filename] [format]`, which is not YAML until it is quoted.
_BARE_HINT = re.compile(r"""^(argument-hint:[ \t]+)([^\s"'|>#].*)$(?!\n+[ \t])""", re.M)
_NOT_STRICT = {
    yaml.FlowSequenceStartToken: "a list in square brackets",
    yaml.FlowMappingStartToken: "a map in braces",
    yaml.AnchorToken: "an anchor",
    yaml.TagToken: "a tag",
}


@dataclass(frozen=True)
class Frontmatter:
    fields: dict[str, Any]
    lines: dict[str, int]  # Where each field stands.
    commented: set[str]  # The fields whose unquoted value ends at a #.
    repeated: list[tuple[str, int]]  # Keys given again in one map, each with its line.
    not_strict: list[tuple[str, int]]  # Syntax that StrictYAML forbids, each with its line.


@lru_cache(maxsize=64)  # A skill is read again to be judged, and most commits leave its frontmatter alone.
def parse_frontmatter(source: str) -> Frontmatter:
    """Raises `Refusal` unless the source is a YAML map within the limits."""
    if len(source) > _LARGEST:
        raise Refusal(f"The frontmatter is longer than {limits.human_size(_LARGEST)}. Shorten it.", 1)
    source = _BARE_HINT.sub(lambda hint: hint[1] + json.dumps(hint[2].strip(), ensure_ascii=False), source)
    fields = _load(source)
    root = yaml.compose(source, yaml.BaseLoader)
    lines, commented = {}, set()
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        lines[key.value] = key.start_mark.line + 1
        is_unquoted = isinstance(value, yaml.ScalarNode) and value.style is None
        if is_unquoted and re.match(r"[ \t]+#", source[value.end_mark.index :]):
            commented.add(key.value)
    not_strict = []
    for token in yaml.scan(source, yaml.BaseLoader):
        if type(token) in _NOT_STRICT:
            not_strict.append((_NOT_STRICT[type(token)], token.start_mark.line + 1))
    return Frontmatter(fields, lines, commented, list(_repeated_keys(root)), not_strict)


def salvage_fields(source: str) -> dict[str, Any]:
    """Gives the name and description of frontmatter that is not YAML, so that the skill is still listed by them."""
    pairs = re.findall(r"^(name|description):[ \t]*(.+)", source[:_LARGEST], re.M)
    return {key: value.strip().strip("\"'") for key, value in pairs}


def _repeated_keys(node: yaml.Node | None) -> Iterator[tuple[str, int]]:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _repeated_keys(item)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if key.value in seen:
                yield key.value, key.start_mark.line + 1
            seen.add(key.value)
            yield from _repeated_keys(value)


def _load(source: str) -> dict[str, Any]:
    try:
        check_yaml_size(source)
        # BaseLoader keeps every scalar as written: 1.10 stays "1.10", and no tag builds an object.
        data = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # An escape such as "\U99999999" raises the last two.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "a bad character"
        hint = (
            " Put quotes round a value that contains a colon." if "mapping values" in problem else " Correct that line."
        )
        raise Refusal(f"The frontmatter is not valid YAML: {problem}.{hint}", mark and mark.line + 1) from error
    if data and not isinstance(data, dict):
        raise Refusal("The frontmatter is not a list of “key: value” lines. Begin it with “name:”.", 2)
    return data or {}


def check_yaml_size(source: str, loader: Any = yaml.BaseLoader) -> None:
    """Count the values that aliases would expand to, without expanding them."""
    sizes: dict[str, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(source, loader):
        total += sizes.get(event.anchor or "", 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            limits.NESTING.check(len(open_nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor or ""] = total - start
        limits.YAML_VALUES.check(total)
