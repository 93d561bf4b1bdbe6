"""Finds secrets and masks them, in memory."""

import re
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field

from evaluations.core.errors import Refusal
from evaluations.evaluators.shared.programs import is_program
from evaluations.evaluators.shared.secrets.credentials import named_columns, named_values
from evaluations.evaluators.shared.secrets.providers import Span, known_shapes, private_keys

MASK = "REDACTED"  # A plain word, so that code and tables still parse.
MOST_SECRETS = 2000
_DISTINCTIVE = 6  # A shorter value is masked elsewhere only as a whole word.


@dataclass(frozen=True)
class Secret:
    kind: str
    line: int


@dataclass(frozen=True)
class Scan:
    name: str
    text: str
    secrets: list[Secret]
    values: frozenset[str] = field(default=frozenset(), repr=False)


def scan(text: str, name: str) -> Scan:
    keys = list(private_keys(text))
    pieces = [span for _, parts in keys for span in parts]
    program = is_program(name, text)
    spans = [*known_shapes(text), *named_values(text, bare=not program), *(() if program else named_columns(text))]
    if not keys and not spans:
        return Scan(name, text, [])
    values = {text[span.start : span.end] for span in spans}
    values |= {text[span.start : span.end] for span in pieces if span.end - span.start >= 16}
    if len(values) > MOST_SECRETS:
        raise Refusal(f"The file holds over {MOST_SECRETS:,} secrets, too many to mask. Take them out and try again.")
    breaks = [match.start() for match in re.finditer("\n", text)]
    secrets = [
        Secret(span.kind, bisect_right(breaks, span.start) + 1)
        for span in _merged([*(block for block, _ in keys), *spans])
    ]
    hidden = _merged([*pieces, *spans, *_occurrences(text, values)])
    return Scan(_masked(name, _merged(_occurrences(name, values))), _masked(text, hidden), secrets, frozenset(values))


def without(text: str, values: Collection[str]) -> str:
    """Masks secrets that were found in another text. A short one would mostly be met by chance."""
    return _masked(text, _merged(_occurrences(text, {value for value in values if len(value) >= _DISTINCTIVE})))


def _occurrences(text: str, values: set[str]) -> list[Span]:
    occurrences = []
    for value in values:
        start = text.find(value)
        while start >= 0:
            end = start + len(value)
            if len(value) >= _DISTINCTIVE or not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
                occurrences.append(Span(start, end, ""))
            start = text.find(value, end)
    return occurrences


def _merged(spans: list[Span]) -> list[Span]:
    """Overlapping finds are one secret, of the kind that was found first."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _masked(text: str, spans: list[Span]) -> str:
    parts, position = [], 0
    for span in spans:
        parts += [text[position : span.start], MASK, "\n" * text.count("\n", span.start, span.end)]
        position = span.end
    return "".join([*parts, text[position:]])
