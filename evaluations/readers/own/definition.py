"""Reads a *.rubric.yaml. Every refusal has its line."""

import difflib
import re
from collections.abc import Collection
from typing import Any

import yaml

from evaluations.core.errors import Refusal, quote
from evaluations.core.storable import storable
from evaluations.readers.fields import values
from evaluations.readers.fields.scores import extra_key
from evaluations.readers.skills.frontmatter import check_yaml_size
from evaluations.rubrics import BUILT_IN, INCOMPLETE, Scale
from evaluations.rubrics.own import Definition
from evaluations.text.decoding import normal, unfenced
from evaluations.text.slugs import slug

SUFFIXES = (".rubric.yaml", ".rubric.yml")
KEY = re.compile(r"[a-z][a-z0-9_-]{0,39}")
_FIELDS = ("rubric", "title", "description", "scale", "criteria", "bands", "failing")
_CRITERION_FIELDS = ("name", "weight", "pass", "lower_is_better", "description")
_TABLE_COLUMNS = ("case", "date", "passed", "score", "excluded")
_MOST_CRITERIA = 50
_LONGEST = 64 * 1024


def read_definition(text: str) -> Definition:
    """Return the definition with every default filled in, so that two spellings of one rubric are equal."""
    root = _parse(unfenced(normal(text)))
    fields = _fields(root, _FIELDS, "A rubric", required=("rubric", "criteria"))
    key = _key(fields["rubric"])
    scale = _scale(fields["scale"]) if "scale" in fields else Scale(0, 10)
    bands = _bands(fields["bands"], scale) if "bands" in fields else {}
    return {
        "rubric": key,
        "title": _text(fields.get("title"), "The title", 60) or key,
        "description": _text(fields.get("description"), "The description", 2000),
        "scale": [scale.lowest, scale.highest],
        "criteria": _criteria(fields["criteria"], scale),
        "bands": bands,
        "failing": _failing(fields.get("failing"), bands),
    }


def as_yaml(definition: Definition) -> str:
    """Return text that `read_definition` reads back the same."""
    criteria = []
    for entry in definition["criteria"]:
        stated = [name for name in _CRITERION_FIELDS if entry[name] is not False and entry[name] not in (None, "")]
        criteria.append({name: entry[name] for name in stated})
    bands = dict(sorted(definition["bands"].items(), key=lambda band: -band[1]))
    whole = definition | {"criteria": criteria, "bands": bands}
    fields = {name: whole[name] for name in _FIELDS if whole[name] or name == "failing"}
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, default_flow_style=None, width=1000)


def _parse(text: str) -> yaml.Node:
    if len(text) > _LONGEST:
        raise Refusal(f"It is over {_LONGEST:,} characters long. Shorten it.", 1)
    try:
        # PyYAML's own parser wrongly refuses a question mark inside braces, and libyaml does not.
        check_yaml_size(text, yaml.CBaseLoader)
        root = yaml.compose(text, yaml.CBaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "a bad character"
        hint = "Put quotes round a value that contains a colon." if "mapping values" in problem else "Correct it."
        if mark and text[mark.index :].startswith("\t"):
            hint = "Indent with spaces, and not with tabs."
        raise Refusal(f"It is not valid YAML: {problem}. {hint}", mark.line + 1 if mark else 1) from None
    if root is None:
        raise Refusal("It is empty. Begin it with “rubric:” and a short name.", 1)
    return root


def _refusal(node: yaml.Node, cause: str) -> Refusal:
    return Refusal(cause, node.start_mark.line + 1)


def _fields(node: yaml.Node, known: Collection[str], what: str, required: Collection[str]) -> dict[str, yaml.Node]:
    """Return a map's values by name, leaving out those that are empty."""
    if not isinstance(node, yaml.MappingNode):
        raise _refusal(node, f"{what} must be “key: value” pairs, from: {', '.join(known)}.")
    fields: dict[str, yaml.Node] = {}
    for key, value in node.value:
        written = _text(key, "A key", 2000)
        name = slug(written)
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            advice = f"Did you mean “{close[0]}”?" if close else f"It may have: {', '.join(known)}."
            if node.flow_style and not value.value and not close:
                advice = "Put quotes round a value that contains a comma."
            raise _refusal(key, f"{what} has no field {quote(written)}. {advice}")
        if name in fields:
            raise _refusal(key, f"“{name}” is given twice. Keep one.")
        fields[name] = value
    fields = {name: value for name, value in fields.items() if value.value not in ("", "~", "null")}
    for name in required:
        if name not in fields:
            raise _refusal(node, f"{what} needs “{name}”.")
    return fields


def _text(node: yaml.Node | None, what: str, longest: int) -> str:
    if node is None:
        return ""
    if not isinstance(node, yaml.ScalarNode):
        raise _refusal(node, f"{what} must be text. Put quotes round it.")
    text = " ".join(storable(node.value).split())
    if len(text) > longest:
        raise _refusal(node, f"{what} is over {longest:,} characters long. Shorten it.")
    return text


def _number(node: yaml.Node, what: str, within: Scale) -> float:
    text = _text(node, what, 2000)
    number = values.count(text)
    if type(number) not in (int, float) or number not in within:
        raise _refusal(node, f"{what} is {quote(text)}, but must be a number from {within}.")
    return number  # type: ignore[no-any-return]


def _key(node: yaml.Node) -> str:
    key = _text(node, "The rubric's name", 2000).lower()
    if not KEY.fullmatch(key):
        rule = "Use up to 40 letters a to z, digits, - and _, starting with a letter. Put other words in “title”."
        raise _refusal(node, f"{quote(key)} cannot name a rubric. {rule}")
    if key in BUILT_IN:
        raise _refusal(node, f"“{key}” is one of Evalsite's own rubrics. Choose another name.")
    return key


def _scale(node: yaml.Node) -> Scale:
    if not isinstance(node, yaml.SequenceNode) or len(node.value) != 2:
        raise _refusal(node, "The scale must be its lowest and highest score, such as [1, 5].")
    lowest, highest = (_number(end, "An end of the scale", Scale(-1000, 1000)) for end in node.value)
    if highest - lowest < 1:
        raise _refusal(node, "The scale's lowest score comes first, and its highest must be at least 1 above it.")
    return Scale(lowest, highest)


def _criteria(node: yaml.Node, scale: Scale) -> list[dict[str, Any]]:
    if not isinstance(node, yaml.SequenceNode) or not 0 < len(node.value) <= _MOST_CRITERIA:
        raise _refusal(node, f"The criteria must be a list of 1 to {_MOST_CRITERIA}, each such as “- name: Tone”.")
    criteria: dict[str, dict[str, Any]] = {}
    for entry in node.value:
        criterion = _criterion(entry, scale)
        if criteria.setdefault(criterion["key"].replace("_", ""), criterion) is not criterion:
            raise _refusal(entry, f"Two criteria are named {quote(criterion['name'])}. Rename one.")
    if not any(criterion["weight"] for criterion in criteria.values()):
        raise _refusal(node, "Every weight is 0, so there would be no overall.")
    return list(criteria.values())


def _criterion(node: yaml.Node, scale: Scale) -> dict[str, Any]:
    is_bare_name = isinstance(node, yaml.ScalarNode)
    fields = {"name": node} if is_bare_name else _fields(node, _CRITERION_FIELDS, "A criterion", required=["name"])
    name = _text(fields["name"], "A criterion's name", 60)
    key = extra_key(name)
    if not key or key in _TABLE_COLUMNS:
        raise _refusal(node, f"{quote(name)} cannot name a criterion. Use up to six words that say what is judged.")
    direction = _text(fields.get("lower_is_better"), "lower_is_better", 2000).lower()
    if direction not in ("", "true", "yes", "on", "false", "no", "off"):
        raise _refusal(fields["lower_is_better"], f"lower_is_better is {quote(direction)}, but must be true or false.")
    return {
        "name": name,
        "key": key,
        "weight": _number(fields["weight"], f"The weight of {name}", Scale(0, 1000)) if "weight" in fields else 1,
        "pass": _number(fields["pass"], f"The pass mark of {name}", scale) if "pass" in fields else None,
        "lower_is_better": direction in ("true", "yes", "on"),
        "description": _text(fields.get("description"), "A description", 2000),
    }


def _bands(node: yaml.Node, scale: Scale) -> dict[str, float]:
    if not isinstance(node, yaml.MappingNode) or not 2 <= len(node.value) <= 12:
        raise _refusal(node, "The bands must be 2 to 12 names, each with its floor, such as {SEND: 4, REWRITE: 1}.")
    bands: dict[str, float] = {}
    for key, value in node.value:
        name = _text(key, "A band's name", 30)
        if not slug(name) or slug(name) == slug(INCOMPLETE):
            raise _refusal(key, f"{quote(name)} cannot name a band. Choose another word.")
        floor = _number(value, f"The floor of {name}", Scale(min(scale.lowest, 0), scale.highest))
        if name.casefold() in map(str.casefold, bands) or floor in bands.values():
            raise _refusal(key, f"{quote(name)} has the name or the floor of another band. Each needs its own.")
        bands[name] = floor
    return bands


def _failing(node: yaml.Node | None, bands: dict[str, float]) -> list[str]:
    names = sorted(bands, key=lambda name: -bands[name]) or ["PASS", "FAIL"]
    if node is None:
        return names[-1:]
    failing = set()
    for entry in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        name = _text(entry, "A failing band", 2000)
        if name.casefold() not in map(str.casefold, names):
            raise _refusal(entry, f"{quote(name)} is not one of the bands, which are {', '.join(names)}.")
        failing.add(name.casefold())
    return [name for name in names if name.casefold() in failing]
