"""Report files to `Report` values. Formats are told apart by their content. No Django."""

import re
from collections.abc import Iterator
from itertools import islice

from evaluations import limits
from evaluations.errors import BlankTemplate, NotAReport, Refusal
from evaluations.readers import (
    bounds,
    critic,
    loose_json,
    reflect,
    reflect_narrative,
    result,
    result_summary,
    skill,
    sprint,
)
from evaluations.readers.document import Document, Outcome
from evaluations.readers.garbled import PARTLY_UTF16
from evaluations.readers.text import Decoded
from evaluations.rubrics import RUBRICS

__all__ = ["Outcome", "read_reports", "why_no_report"]

READERS = (
    reflect.read,
    reflect_narrative.read,
    skill.read,
    result.read,
    result_summary.read,
    critic.read,
    sprint.read,
)

_FRONTMATTER = re.compile(r"\s*+---\n(.{0,5000}?)\n---", re.S)
_NOT_ASCII_TEXT = b"\0\r" + bytes(range(0x80, 0x100))


def read_reports(data: bytes) -> list[Outcome]:
    """Every report in a file, in order: each a `Report`, or the `Refusal` that says why not.

    A file with an unreadable stretch is refused whole, since what it hides may overturn the rest.
    """
    if len(data) > limits.REPORT_BYTES.value:
        return [limits.REPORT_BYTES.exceeded()]
    decoded = Decoded(data)
    outcomes = _read_text(decoded.text)
    if _holds_report(outcomes):
        return [decoded.unreadable] if decoded.unreadable else outcomes
    # An unreadable stretch may hide a report. Its ASCII letters show that, whatever its encoding.
    if decoded.unreadable or decoded.encoding.startswith("utf-16"):
        letters = data.translate(None, _NOT_ASCII_TEXT).decode("ascii")
        if _holds_report(_read_text(letters)):
            return [decoded.unreadable or Refusal(PARTLY_UTF16)]
    return outcomes


def _holds_report(outcomes: list[Outcome]) -> bool:
    return any(not isinstance(outcome, NotAReport) for outcome in outcomes)


def _read_text(text: str) -> list[Outcome]:
    document = Document(text)
    outcomes: list[Outcome] = []
    for read in READERS:
        try:
            outcomes += _at_most(read(document), bounds.REPORTS.value - len(outcomes))
        except bounds.TooLarge as refusal:
            return [refusal.with_traceback(None)]
        except Refusal as refusal:
            outcomes.append(refusal)
    if outcomes and _is_instructions(document.text):
        return [NotAReport("These are an agent's instructions, so their reports are examples. Send one that it wrote.")]
    # A log may quote the blank template before the real thing.
    filled = [outcome for outcome in outcomes if not isinstance(outcome, BlankTemplate)]
    return sorted(filled or outcomes[:1], key=lambda outcome: outcome.line or 0)


def _at_most(outcomes: Iterator[Outcome], room: int) -> list[Outcome]:
    taken = list(islice(outcomes, max(room, 0) + 1))
    bounds.check(bounds.REPORTS, bounds.REPORTS.value - room + len(taken))
    return taken


def _is_instructions(text: str) -> bool:
    match = _FRONTMATTER.match(text)
    return bool(match) and all(match and re.search(rf"^{key}:", match[1], re.M) for key in ("name", "description"))


def why_no_report(data: bytes) -> Refusal:
    """The best explanation for a file that should have held a report and held none."""
    decoded = Decoded(data)
    text = decoded.text
    head = text[:2000].strip()
    if not text or text.isspace():
        return Refusal("The file is empty. Check that the report was saved.")
    if decoded.is_binary:
        return Refusal("The file is not text, so it is not a report. Save it as JSON, Markdown or plain text.")
    if decoded.unreadable:
        return decoded.unreadable
    if head.lstrip("`json \n").startswith(("{", "[")) and (fault := _json_fault(text)):
        return fault
    *others, last = RUBRICS
    return Refusal(
        f"It is not a {', '.join(others)} or {last} report. Another tool may have written it. "
        "Compare it with the formats in docs/formats.md."
    )


def _json_fault(text: str) -> Refusal | None:
    try:
        fragment = next(loose_json.fragments(text), None)
    except Refusal as refusal:
        return refusal
    if re.match(rf"(?:\s*+\[){{{limits.NESTING.value + 1}}}", text):
        return limits.NESTING.exceeded(1)
    if fragment is None and text.count("[") + text.count("{") > text.count("]") + text.count("}"):
        return Refusal(
            "The JSON is cut off: it ends before its closing bracket. Send the whole report.",
            text.count("\n", 0, -1) + 1,
        )
    return fragment.refusal if fragment else None
