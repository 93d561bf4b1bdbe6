"""A file's text, parsed at most once for each way that readers look at it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from evaluations.core import bounds
from evaluations.core.errors import BlankTemplate, Refusal
from evaluations.core.report import Report
from evaluations.readers import labels, loose_json, titles
from evaluations.readers.loose_json import Fragment
from evaluations.readers.markdown import clutter, endings
from evaluations.readers.markdown import lines as markdown
from evaluations.readers.markdown.lines import Line
from evaluations.text.decoding import normal, pieces, without_colour

Outcome = Report | Refusal
Part = TypeVar("Part")

_LOG_TIME = re.compile(r"^\[?(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?)\]? ?", re.M)
_PLACEHOLDER = re.compile(r":\s*0-10\s*,")


class Document:
    def __init__(self, text: str) -> None:
        self._stamped = normal(text)
        self._is_log = bool(re.search(r":\d\d:\d\d", text) and _LOG_TIME.search(text))  # The first is far quicker.

    @cached_property
    def text(self) -> str:
        """Return the text without the time that CI puts before every line, a terminal's marks, or HTML comments."""
        return clutter.without_comments(self._commented)

    @cached_property
    def _commented(self) -> str:
        text = self._stamped
        if self._is_log:
            text = "".join(_LOG_TIME.sub("", piece) for piece in pieces(text))
        return clutter.without_terminal_marks(text)

    def comments(self) -> Iterator[tuple[int, str]]:
        """Yield the first line of each HTML comment, and what stands between its marks."""
        line, position = 1, 0
        for start, end in clutter.comment_spans(self._commented):
            line += self._commented.count("\n", position, start)
            position = start
            yield line, self._commented[start + len("<!--") : end - len("-->")]

    @cached_property
    def _letters(self) -> bytes:
        return self._stamped.encode("ascii", "ignore").lower().translate(None, b" \t_-*`\\")

    def mentions(self, *words: str, least: int = 1) -> bool:
        """Return whether the text has any of these words. A cheap first look for some of these words, whatever their
        case and spacing.
        """
        return sum(word.replace(" ", "").lower().encode() in self._letters for word in words) >= least

    def log_times(self, numbers: set[int]) -> dict[int, str]:
        """Return the time in front of each of these lines."""
        times, number, position = {}, 1, 0
        for match in _LOG_TIME.finditer(self._stamped) if self._is_log and numbers else ():
            number += self._stamped.count("\n", position, match.start())
            position = match.start()
            if number in numbers:
                times[number] = match[1]
        return times

    @cached_property
    def fragments(self) -> list[Fragment]:
        return list(loose_json.fragments(self.text))

    @cached_property
    def lines(self) -> list[Line]:
        """Return the Markdown around any JSON, so that a report quoted inside a string is not read twice."""
        text, parts, position = self.text, [], 0
        for fragment in self.fragments:
            before = text[max(fragment.start - 200, 0) : fragment.start].rpartition("\n")[2]
            if not before.strip() and not fragment.refusal:
                parts += [text[position : fragment.start], "\n" * text.count("\n", fragment.start, fragment.end)]
                position = fragment.end
        parts.append(text[position:])
        if all(not part or part.isspace() for part in parts):
            return []
        return list(labels.regular(markdown.parse(without_colour("".join(parts)))))

    @cached_property
    def _stretches(self) -> list[tuple[str, list[Line]]]:
        return titles.stretches(self.lines)

    def titled(self, pattern: str) -> list[list[Line]]:
        """Return the stretches under one kind of title from `titles`. With "", those under none."""
        return [lines for kind, lines in self._stretches if kind == pattern]

    def read_json(
        self, is_report: Callable[[dict[str, Any]], bool], signature: re.Pattern[str], read: Callable[[Any], Report]
    ) -> Iterator[Outcome]:
        """Yield each object that `is_report`, and a refusal for broken JSON that shows the `signature`."""
        for fragment in self.fragments:
            if fragment.refusal is None:
                yield from each(loose_json.find(fragment.value, is_report), read, lambda found: found.line)
            elif signature.search(self.text, fragment.start, fragment.end):
                blank = _PLACEHOLDER.search(self.text, fragment.start, fragment.end)
                yield BlankTemplate(fragment.line) if blank else fragment.refusal

    def read_markdown(self, parts: Iterable[list[Line]], read: Callable[[list[Line]], Report]) -> Iterator[Outcome]:
        # Each stretch of lines as a report, unless the file stops in the middle of it.

        def read_whole(part: list[Line]) -> Report:
            report = read(part)
            if part[-1] is self.lines[-1] and (why := self._why_cut_off(part)):
                raise Refusal(f"The report is cut off: {why}. Send the whole report.", part[-1].number)
            return report

        return each(parts, read_whole, lambda part: part[0].number)

    def _why_cut_off(self, part: list[Line]) -> str | None:
        ends_line = self.text.count("\n") >= part[-1].number
        return endings.why_cut_off(part, open_fence=endings.open_fence_line(self.text), ends_line=ends_line)


def each(parts: Iterable[Part], read: Callable[[Part], Report], line: Callable[[Part], int]) -> Iterator[Outcome]:
    """Read each part by itself, so that one bad report does not lose the others in its file."""
    for part in parts:
        try:
            yield read(part)
        except bounds.TooLarge:
            raise
        except Refusal as refusal:
            refusal.line = refusal.line or line(part)
            yield refusal.with_traceback(None)
