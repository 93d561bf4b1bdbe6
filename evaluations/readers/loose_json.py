"""Finds JSON among other text, and forgives what models get wrong in it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from evaluations import limits
from evaluations.errors import Refusal, quote
from evaluations.readers.text import slug, storable

_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_OPENING = re.compile(rf"""(?:\[\s*+)?\{{(?:\s|{_COMMENT})*+(?:["'“]|\w+\s*:)""", re.S)
_TOKEN = re.compile(
    rf"""(?P<string>"(?:[^"\\]++|\\.)*+(?:"|\\?\Z))
    |(?P<quoted>'(?:[^'\\\n]++|\\.)*+'|“[^”\n]{{0,5000}}+”)
    |(?P<comment>{_COMMENT})
    |(?P<open>[\[{{])|(?P<close>[\]}}])
    |(?P<trailing>,(?=(?:\s|{_COMMENT})*+[\]}}]))
    |(?P<loose>:[ \t]*+\d++(?:(?:[.,]\d++)?(?:[ ]?/[ ]?\d++|%)|,\d++))
    |(?P<word>(?<![\w.])[A-Za-z_]\w*+(?P<colon>\s*+:)?)
    |(?P<space>[\u00a0\u200b])""",
    re.S | re.X,
)
_WORDS = {"True": "true", "False": "false", "None": "null", "nan": "null", "undefined": "null"}
_ESCAPE = re.compile(r"""\\(["\\/bfnrt]|u[0-9a-fA-F]{4})|\\""")


@dataclass(frozen=True)
class Fragment:
    """A stretch of JSON: its value, or why it has none."""

    source: str
    line: int
    value: Any = None
    refusal: Refusal | None = None

    def line_of(self, key: str) -> int:
        """Where a key or name first stands, for messages."""
        position = self.source.find(f'"{key}"')
        return self.line + self.source.count("\n", 0, max(position, 0))


def fragments(text: str) -> Iterator[Fragment]:
    position, line = 0, 1
    while match := _OPENING.search(text, position):
        line += text.count("\n", position, match.start())
        fragment = read_at(text, match.start(), line)
        yield fragment
        position = match.start() + len(fragment.source)
        line += fragment.source.count("\n")


def read_at(text: str, start: int, line: int) -> Fragment:
    """The value whose opening bracket is at `start`."""
    # A brace in the first column begins the next value, so one broken report does not swallow the rest.
    next_value = text.find("\n{", start + 1) if text[start] == "{" else -1
    follows_break = next_value >= 0 and text[start:next_value].rstrip()[-1] not in "[:,"
    stop = next_value if follows_break else len(text)
    try:
        repaired, end = _repair(text, start, stop, line)
    except Refusal as refusal:
        return Fragment(text[start:stop], line, refusal=refusal)
    source = text[start:end]
    try:
        return Fragment(source, line, _parse(repaired))
    except json.JSONDecodeError as error:
        cause = f"The JSON is not valid: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}."
        return Fragment(source, line, refusal=Refusal(cause, line + error.lineno - 1))
    except Refusal as refusal:
        return Fragment(source, line, refusal=Refusal(refusal.cause, line))


def _repair(text: str, start: int, stop: int, line: int) -> tuple[str, int]:
    """Strict JSON with the same line numbers, and where the value ends."""
    parts: list[str] = []
    copied, depth, deepest = start, 0, limits.NESTING.value
    for match in _TOKEN.finditer(text, start, stop):
        kind = match.lastgroup
        if kind == "open":
            depth += 1
            if depth > deepest:
                raise limits.NESTING.exceeded(line + text.count("\n", start, match.start()))
        elif kind == "close":
            depth -= 1
            if depth == 0:
                return "".join(parts) + text[copied : match.end()], match.end()
        elif (mended := _mend(match)) != match[0]:
            parts += [text[copied : match.start()], mended]
            copied = match.end()
    last_line = line + text[start:stop].rstrip().count("\n")
    raise Refusal("The JSON is cut off: it ends before its closing bracket.", last_line)


def _mend(match: re.Match[str]) -> str:
    token = match[0]
    if match["string"]:
        # A backslash that escapes nothing is part of a Windows path or a regular expression.
        return _ESCAPE.sub(lambda m: m[0] if m[1] else "\\\\", token) if "\\" in token else token
    if match["quoted"]:
        inner = re.sub(r"""\\.|\"""", lambda m: {"\\'": "'", '"': '\\"'}.get(m[0], m[0]), token[1:-1])
        return f'"{inner}"'
    if match["loose"]:
        return f': "{token[1:].strip()}"'
    if match["word"]:
        return f'"{token.removesuffix(match["colon"])}"{match["colon"]}' if match["colon"] else _WORDS.get(token, token)
    return "\n" * token.count("\n") or " "


def _parse(text: str) -> Any:
    return json.loads(
        text,
        strict=False,
        parse_float=_number,
        parse_int=_number,
        parse_constant=lambda name: None if name == "NaN" else name,
        object_pairs_hook=_object,
    )


def _number(text: str) -> Decimal | str:
    try:
        amount = Decimal(text)
    except InvalidOperation:
        return text
    return amount if abs(amount.adjusted()) < 300 and len(text) < 300 else text


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, raw in pairs:
        value = _storable(raw)
        if result.setdefault(storable(key), value) != value:
            raise Refusal(f"The key {quote(key)} is given twice with different values.")
    return result


def _storable(value: Any) -> Any:
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return storable(value) if isinstance(value, str) else value


def keyed(value: Any) -> dict[str, Any]:
    """An object with its keys as slugs; anything else is empty."""
    return {slug(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def objects(value: Any, depth: int = 3) -> Iterator[dict[str, Any]]:
    """The value and the objects near its top, for reports that came in a list or a wrapper."""
    if isinstance(value, dict):
        yield keyed(value)
    if depth and isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects(item, depth - 1)
