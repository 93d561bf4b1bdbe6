"""Puts variables into steps, and keeps their values out of everything that is recorded."""

import re
from collections.abc import Mapping
from html.entities import codepoint2name
from typing import Any

from evaluations.evaluators.sprint.contract.steps import Unproven

_VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Za-z_]\w*)")
_CREDENTIAL = re.compile("token|auth|jwt|session|key|secret", re.I)
_TOKEN = re.compile(r"[\w.+/=%-]{12,2000}")
_MIN_SUBSTRING_LENGTH = 4  # A shorter value is masked only as a whole word, or no text would be left.


def substitute(text: str, variables: Mapping[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if name in variables:
            return variables[name]
        if match[1] or name.isupper():
            raise Unproven(f"No value was given for the variable {name}.")
        return match[0]

    return _VARIABLE.sub(value, text)


def tokens_in(state: dict[str, Any]) -> list[str]:
    """Return the values of a browser's storage state that look like credentials."""
    tokens = []
    try:
        items = list(state.get("cookies", ()))
        for origin in state.get("origins", ()):
            items += [item for item in origin.get("localStorage", ()) if _CREDENTIAL.search(item["name"])]
        for item in items:
            tokens += [token for token in _TOKEN.findall(item["value"]) if re.search(r"\d", token)]
    except (AttributeError, KeyError, TypeError):
        return []  # The browser will refuse a state of the wrong shape.
    return tokens[:50]


class Mask:
    """Replaces each variable's value in a text by `${NAME}`."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        named_values = [(name, value.strip()) for name, value in variables.items() if value.strip()]
        named_values.sort(key=lambda pair: -len(pair[1]))
        self.values = [value for _, value in named_values]
        self._names = [name for name, _ in named_values]
        # A mask that is already there matches first, so masking twice changes nothing.
        patterns = [rf"\$\{{{re.escape(name)}\}}|\${re.escape(name)}\b" for name in self._names]
        for value in self.values:
            any_spelling = "".join(map(_character_pattern, value))
            patterns.append(f"({_whole_word_if_short(value, any_spelling)})")
        self._pattern = re.compile("|".join(patterns), re.I)

    def __call__(self, text: str) -> str:
        return self._pattern.sub(self._placeholder, text) if self.values else text

    def _placeholder(self, match: re.Match[str]) -> str:
        return "${" + self._names[match.lastindex - 1] + "}" if match.lastindex else match[0]

    def on_page(self) -> list[str]:
        """Return patterns for the values as a page shows them, which JavaScript can read too."""
        return [_whole_word_if_short(value, r"\s+".join(map(re.escape, value.split()))) for value in self.values]


def _whole_word_if_short(value: str, pattern: str) -> str:
    return rf"(?<!\w){pattern}(?!\w)" if len(value) < _MIN_SUBSTRING_LENGTH else pattern


def _character_pattern(character: str) -> str:
    """Return a pattern for a character as it is spelled in plain text, a URL, HTML or JSON."""
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    spellings = ["".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))]
    spellings += [f"&#0?{code};", f"&#x{code:x};", rf"\\u{code:04x}", rf"\\?{re.escape(character)}"]
    if code in codepoint2name:
        spellings.append(f"&{codepoint2name[code]};")
    if character.isspace():
        spellings.append(r"\+|\\[nrt]| ")
    return f"(?:{'|'.join(spellings)})"
