"""Puts variables into steps, and keeps their values out of everything that is recorded."""

import re
from collections.abc import Mapping
from html.entities import codepoint2name
from typing import Any

from evaluations.evaluators.sprint.contract.steps import Unproven

_VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Za-z_]\w*)")
_CREDENTIAL = re.compile("token|auth|jwt|session|key|secret", re.I)
_TOKEN = re.compile(r"[\w.+/=%-]{12,2000}")
_SHORT = 4  # A shorter value is masked only as a whole word, or no text would be left.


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
    """The values of a storage state that look like credentials. The browser refuses a state of the wrong shape."""
    try:
        stored = [item for origin in state.get("origins", ()) for item in origin.get("localStorage", ())]
        items = [*state.get("cookies", ()), *(item for item in stored if _CREDENTIAL.search(item["name"]))]
        return [token for item in items for token in _TOKEN.findall(item["value"]) if re.search(r"\d", token)][:50]
    except (AttributeError, KeyError, TypeError):
        return []


class Mask:
    def __init__(self, variables: Mapping[str, str]) -> None:
        given = [(name, value.strip()) for name, value in variables.items() if value.strip()]
        given.sort(key=lambda pair: -len(pair[1]))
        self.values = [value for _, value in given]
        self._names = [name for name, _ in given]
        # A mask that is already there matches first, so masking twice changes nothing.
        masks = (rf"\$\{{{re.escape(name)}\}}|\${re.escape(name)}\b" for name in self._names)
        self._pattern = re.compile("|".join([*masks, *(f"({_spellings(value)})" for value in self.values)]), re.I)

    def __call__(self, text: str) -> str:
        if not self.values:
            return text
        return self._pattern.sub(lambda m: f"${{{self._names[m.lastindex - 1]}}}" if m.lastindex else m[0], text)

    def on_page(self) -> list[str]:
        """Patterns for the values as a page shows them, which JavaScript can read too."""
        return [_bounded(value, r"\s+".join(map(re.escape, value.split()))) for value in self.values]


def _spellings(value: str) -> str:
    return _bounded(value, "".join(map(_character, value)))


def _bounded(value: str, pattern: str) -> str:
    return rf"(?<!\w){pattern}(?!\w)" if len(value) < _SHORT else pattern


def _character(character: str) -> str:
    """As it stands in plain text, a URL, HTML or JSON."""
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    forms = ["".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))]
    forms += [f"&#0?{code};", f"&#x{code:x};", rf"\\u{code:04x}", rf"\\?{re.escape(character)}"]
    forms += [f"&{codepoint2name[code]};"] if code in codepoint2name else []
    forms += [r"\+|\\[nrt]| "] if character.isspace() else []
    return f"(?:{'|'.join(forms)})"
