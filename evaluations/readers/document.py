"""A file's text, parsed at most once for each way that readers look at it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from evaluations.errors import BlankTemplate, Refusal
from evaluations.readers import loose_json, markdown
from evaluations.readers.loose_json import Fragment
from evaluations.report import Report

Outcome = Report | Refusal
Part = TypeVar("Part")

_LOG_TIME = re.compile(r"^\[?(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)\]? ?", re.M)


class Document:
    def __init__(self, text: str) -> None:
        self._stamped = text
        self.text = _LOG_TIME.sub("", text)  # CI puts a time in front of every line.

    @cached_property
    def _letters(self) -> bytes:
        return self.text.encode("ascii", "ignore").lower().translate(None, b" \t_-*`")

    def mentions(self, *words: str) -> bool:
        """A cheap first look for any of these words, whatever their case and spacing."""
        return any(word.replace(" ", "").encode() in self._letters for word in words)

    @cached_property
    def log_times(self) -> dict[int, str]:
        lines = enumerate(self._stamped.split("\n"), 1) if self._stamped != self.text else ()
        return {number: match[1] for number, line in lines if (match := _LOG_TIME.match(line))}

    @cached_property
    def fragments(self) -> list[Fragment]:
        return list(loose_json.fragments(self.text))

    @cached_property
    def lines(self) -> list[markdown.Line]:
        """The Markdown around any JSON, so that a report quoted inside a string is not read twice."""
        parts, position = [], 0
        for fragment in self.fragments:
            start = self.text.index(fragment.source, position)
            alone = not self.text[self.text.rfind("\n", 0, start) + 1 : start].strip()
            if alone and not fragment.refusal:
                parts += [self.text[position:start], "\n" * fragment.source.count("\n")]
            else:
                parts.append(self.text[position : start + len(fragment.source)])
            position = start + len(fragment.source)
        return markdown.parse("".join(parts) + self.text[position:])

    def read_json(
        self,
        is_report: Callable[[dict[str, Any]], bool],
        signature: re.Pattern[str],
        read: Callable[[dict[str, Any], Fragment], Report],
    ) -> Iterator[Outcome]:
        """Each object that `is_report`, and a refusal for broken JSON that shows the `signature`."""
        for fragment in self.fragments:
            if fragment.refusal is None:
                reports = filter(is_report, loose_json.objects(fragment.value))
                yield from each(reports, lambda data, at=fragment: read(data, at), lambda _, at=fragment: at.line)  # type: ignore[misc]
            elif signature.search(fragment.source):
                blank = re.search(r":\s*0-10\s*,", fragment.source)
                yield BlankTemplate(fragment.line) if blank else fragment.refusal


def each(parts: Iterable[Part], read: Callable[[Part], Report], line: Callable[[Part], int]) -> Iterator[Outcome]:
    """Read each part by itself, so that one bad report does not lose the others in its file."""
    for part in parts:
        try:
            yield read(part)
        except Refusal as refusal:
            refusal.line = refusal.line or line(part)
            yield refusal
