"""Finds JSON among other text, and forgives what models get wrong in it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from evaluations.core import bounds, limits
from evaluations.core.errors import Refusal, quote
from evaluations.core.storable import storable
from evaluations.text.slugs import slug

_COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/|\Z)"
_OPENING = re.compile(r"""\{\s*+(?:["'“]|\w++\s*+:|/[/*])""")
_LIST_OPENING = re.compile(r"\[\s*+\Z")
# A brace in the first column begins the next value, so one broken report does not swallow the rest.
_NEXT_VALUE = re.compile(r"[^\s\[:,]\s*+(?<=\n)(?=\{)")
_TOKEN = re.compile(
    rf"""(?![ \n])(?:(?P<plain>"[^"\\]*+")
    |(?P<string>"(?:[^"\\]++|\\.)*+(?:"|\\?\Z))
    |(?P<quoted>'(?:[^'\\\n]++|\\.)*+'?|“[^“”\n]*+”)
    |(?P<comment>{_COMMENT})
    |(?P<open>[\[{{])|(?P<close>[\]}}])
    |(?P<trailing>,(?=(?:\s++|{_COMMENT})*+[\]}}]))
    |(?P<loose>:[ \t]*+\d++(?:(?:[.,]\d++)?(?:[ ]?/[ ]?\d++|%)|,\d++))
    |(?P<word>(?<![\w.])[A-Za-z_]\w*+(?P<colon>\s*+:)?)
    |(?P<number>[-\d][\d.eE+-]*+)
    |(?P<space>[\u00a0\u200b]++))""",
    re.S | re.X,
)
_WORDS = {"True": "true", "False": "false", "None": "null", "nan": "null", "undefined": "null"}
_STRAY_BACKSLASH = re.compile(r"""\\(?!["/bfnrt]|u[0-9a-fA-F]{4})""")
_WINDOWS_PATH = re.compile(r'"[A-Za-z]:\\(?!\\)')
_MOST_REPAIRS = 100_000  # In one string.


class Object(dict[str, Any]):
    """A JSON object that knows where it stands, for messages."""

    __slots__ = ("end", "line", "start", "text")
    text: str
    start: int
    end: int
    line: int

    def line_of(self, key: str) -> int:
        position = self.text.find(f'"{key}"', self.start, min(self.end, self.start + 100_000))
        return self.line + self.text.count("\n", self.start, max(position, self.start))


@dataclass(frozen=True, slots=True)
class Fragment:
    """A stretch of JSON: its value, or why it has none."""

    start: int
    end: int
    line: int
    value: Any = None
    refusal: Refusal | None = None


def fragments(text: str) -> Iterator[Fragment]:
    scanner = Scanner(text)
    position, line, stop = 0, 1, 0
    while match := _OPENING.search(text, position):
        start = _with_list(text, position, match.start())
        line += text.count("\n", position, start)
        if stop <= start:
            following = _NEXT_VALUE.search(text, start) if text.find("\n{", start) >= 0 else None
            stop = following.end() if following else len(text)
        fragment = scanner.read(start, stop, line)
        yield fragment
        position = fragment.end
        line += text.count("\n", start, position)


def _with_list(text: str, earliest: int, start: int) -> int:
    """Return where a value begins, counting the bracket of a list that it is first in."""
    bracket = _LIST_OPENING.search(text, max(start - 100, earliest), start)
    return bracket.start() if bracket else start


class Scanner:
    """Reads values from one text, all of them within one limit on size."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = 0
        self._most_tokens = bounds.JSON_TOKENS.value
        self._deepest = limits.NESTING.value

    def read(self, start: int, stop: int, line: int) -> Fragment:
        """Return the value whose opening bracket is at `start`."""
        self._tokens += 10  # A fragment costs more than its tokens.
        end = stop
        try:
            repaired, end, places = self._repair(start, stop, line)
            return Fragment(start, end, line, _parse(repaired, self._text, iter(places)))
        except json.JSONDecodeError as error:
            cause = f"The JSON is not valid: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}."
            return Fragment(start, end, line, refusal=Refusal(cause, line + error.lineno - 1))
        except bounds.TooLarge:
            raise
        except Refusal as refusal:
            return Fragment(start, end, line, refusal=type(refusal)(refusal.cause, refusal.line or line))

    def _repair(self, start: int, stop: int, line: int) -> tuple[str, int, list[tuple[int, int, int]]]:
        """Strict JSON with the same line numbers, where it ends, and each object's place in closing order."""
        text, places = self._text, []
        parts: list[str] = []
        opened: list[tuple[int, int]] = []
        copied = counted = start
        for match in _TOKEN.finditer(text, start, stop):
            kind = match.lastgroup
            self._tokens += kind != "close"
            if self._tokens > self._most_tokens:
                bounds.check(bounds.JSON_TOKENS, self._tokens)
            if kind == "number" or kind == "plain":
                continue
            if kind == "open":
                line += text.count("\n", counted, match.start())
                counted = match.start()
                opened.append((counted, line))
                if len(opened) > self._deepest:
                    raise limits.NESTING.exceeded(line)
            elif kind == "close":
                begin, first_line = opened.pop()
                if match[0] == "}":
                    places.append((begin, match.end(), first_line))
                if not opened:
                    return "".join([*parts, text[copied : match.end()]]), match.end(), places
            elif (mended := _mend(match)) is not None:
                parts += [text[copied : match.start()], mended]
                copied = match.end()
        last_line = line + text.count("\n", counted, stop - 1)
        raise Refusal("The JSON is cut off: it ends before its closing bracket. Send the whole report.", last_line)


def _mend(match: re.Match[str]) -> str | None:
    """Return what to write for a token, or None if it is valid as it stands."""
    kind, token = match.lastgroup, match[0]
    if kind == "string":
        return _mend_escapes(token)
    if kind == "quoted":
        inner = token[1:-1].replace("\\\\", "\0").replace("\\'", "'").replace('\\"', '"').replace('"', '\\"')
        return _mend_escapes('"' + inner.replace("\0", "\\\\") + '"')
    if kind == "loose":
        return f': "{token[1:].strip()}"'
    if kind == "word":
        return f'"{token.removesuffix(match["colon"])}"{match["colon"]}' if match["colon"] else _WORDS.get(token)
    return "\n" * token.count("\n") or " "


def _mend_escapes(string: str) -> str:
    # A backslash that escapes nothing is part of a Windows path or a regular expression.
    if "\\" not in string:
        return string
    if _WINDOWS_PATH.match(string) and '\\"' not in string:
        return string.replace("\\", "\\\\")  # The \t of C:\temp is no tab.
    return _STRAY_BACKSLASH.sub("\0", string.replace("\\\\", "\0"), _MOST_REPAIRS).replace("\0", "\\\\")


def _parse(repaired: str, text: str, places: Iterator[tuple[int, int, int]]) -> Any:
    is_clean = repaired.isascii() and "\\u" not in repaired and "\0" not in repaired  # As most are.

    def build(pairs: list[tuple[str, Any]]) -> Object:
        result = Object()
        result.text = text
        result.start, result.end, result.line = next(places)
        for name, raw in pairs:
            key, value = (name, raw) if is_clean else (storable(name), _storable(raw))
            if result.setdefault(key, value) != value:
                raise Refusal(f"The key {quote(key[:100])} is given twice with different values.", result.line)
        return result

    return json.loads(
        repaired,
        strict=False,
        parse_float=_number,
        parse_int=_number,
        parse_constant=lambda name: None if name == "NaN" else name,
        object_pairs_hook=build,
    )


def _number(text: str) -> Decimal | str:
    try:
        amount = Decimal(text[:300])
    except InvalidOperation:
        return text
    return amount if abs(amount.adjusted()) < 300 and len(text) < 300 else text


def _storable(value: Any) -> Any:
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return storable(value) if isinstance(value, str) else value


def keyed(value: Any) -> dict[str, Any]:
    """Return an object with its keys as slugs; anything else is empty."""
    return {slug(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def find(value: Any, wanted: Callable[[dict[str, Any]], bool], depth: int = 3) -> Iterator[Object]:
    """Yield the wanted objects near the top of a value, for reports that came in a list or a wrapper."""
    if isinstance(value, Object) and wanted(keyed(value)):
        yield value
    elif depth and isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from find(item, wanted, depth - 1)
