"""JSON, JSON Lines and YAML as lists, strings and records that know their line."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from evaluations.core.storable import storable

MOST_YAML_CHARACTERS = 1_000_000
_MOST_YAML_VALUES = 200_000
_BRACES = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\n]')
_LAX = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|//.*|,(?=\s*+[\]}])')  # Comments and trailing commas.
_OPENS = re.compile(r"(?:\s|//.*+)*+[\[{]")
_YAML_LIST = re.compile(r"^(?:(?:steps|tasks|plan|phases):[ \t]*\n|- (?:id|step|task|name): )", re.M)


class Record(dict[str, Any]):
    line = 1


def parse(text: str, suffix: str) -> Any:
    """Parse JSON or YAML. None where the text is neither. Numbers stay as they were written."""
    try:
        if _OPENS.match(text):
            return _json(_LAX.sub(r"\1", text))
        if len(text) <= MOST_YAML_CHARACTERS and (
            suffix in ("yaml", "yml") or (not suffix and _YAML_LIST.search(text))
        ):
            return _yaml(yaml.compose(text, yaml.SafeLoader), iter(range(_MOST_YAML_VALUES)))
    except (ValueError, RecursionError, StopIteration, yaml.YAMLError):
        pass
    return None


def as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        parts = value.values() if isinstance(value, dict) else value
        return ", ".join(as_text(part) if not isinstance(part, list | dict) else "…" for part in parts)
    return "" if value is None else storable(str(value))


def _json(text: str) -> Any:
    lines = _opening_lines(text)

    def record(pairs: list[tuple[str, Any]]) -> Record:
        made = Record((storable(key), value) for key, value in pairs)
        made.line = next(lines, 1)
        return made

    decoder = json.JSONDecoder(object_pairs_hook=record, parse_float=str, parse_int=str, parse_constant=str)
    first, end = decoder.raw_decode(text, len(text) - len(text.lstrip()))
    rest = [decoder.decode(line) for line in text[end:].split("\n") if line.strip()]
    return [first, *rest] if rest else first


def _opening_lines(text: str) -> Iterator[int]:
    """Yield where each object opens, in the order in which they close, as the decoder makes them."""
    line, opened = 1, []
    for match in _BRACES.finditer(text):
        if match[0] == "\n":
            line += 1
        elif match[0] == "{":
            opened.append(line)
        elif match[0] == "}" and opened:
            yield opened.pop()


def _yaml(node: yaml.Node | None, budget: Iterator[int]) -> Any:
    next(budget)  # Aliases can multiply a small file.
    if isinstance(node, yaml.MappingNode):
        record = Record([(as_text(_yaml(key, budget)), _yaml(value, budget)) for key, value in node.value])
        record.line = node.start_mark.line + 1
        return record
    if isinstance(node, yaml.SequenceNode):
        return [_yaml(item, budget) for item in node.value]
    return None if node is None or node.tag.endswith(":null") else node.value
