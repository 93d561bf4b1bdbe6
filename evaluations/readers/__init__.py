"""Report files to `Report` values. Formats are told apart by their content. No Django."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from evaluations.core import bounds, limits
from evaluations.core.errors import BlankTemplate, NotAReport, Refusal
from evaluations.core.report import COMMENTED_OUT, Report
from evaluations.readers import loose_json, unread
from evaluations.readers.document import Document, Outcome
from evaluations.readers.formats import critic, reflect, reflect_narrative, result, result_summary, skill, sprint
from evaluations.readers.own import report as own_report
from evaluations.readers.results.table import why_no_table
from evaluations.rubrics import BUILT_IN, RubricSet
from evaluations.text.decoding import PARTLY_UTF16, Decoded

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
_VERDICT_OR_JSON = re.compile(r"evaluator.?[_ -][abre]|\{", re.I)
_ALONE_ON_LINES = re.compile(r"[ \t]*\n.*\n[ \t]*", re.S)
_NOT_ASCII_TEXT = b"\0\r" + bytes(range(0x80, 0x100))


def read_reports(data: bytes, rubrics: RubricSet = BUILT_IN) -> list[Outcome]:
    """Return every report in a file, in order: each a `Report`, or the `Refusal` that says why not.

    A file with an unreadable stretch is refused whole, since what it hides may overturn the rest.
    """
    if len(data) > limits.REPORT_BYTES.value:
        return [limits.REPORT_BYTES.exceeded()]
    decoded = Decoded(data)
    outcomes = _read_text(decoded.text, rubrics)
    if _holds_report(outcomes):
        return [decoded.unreadable] if decoded.unreadable else outcomes
    # An unreadable stretch may hide a report. Its ASCII letters show that, whatever its encoding.
    if decoded.unreadable or decoded.encoding.startswith("utf-16"):
        letters = data.translate(None, _NOT_ASCII_TEXT).decode("ascii")
        if _holds_report(_read_text(letters, rubrics)):
            return [decoded.unreadable or Refusal(PARTLY_UTF16)]
    return outcomes


def _holds_report(outcomes: list[Outcome]) -> bool:
    return any(not isinstance(outcome, NotAReport) for outcome in outcomes)


def _read_text(text: str, rubrics: RubricSet) -> list[Outcome]:
    document = Document(text)
    try:
        outcomes = _with_commented(document, _read_document(document, rubrics), rubrics)
    except bounds.TooLarge as refusal:
        return [refusal.with_traceback(None)]
    if outcomes and _is_instructions(document.text):
        return [NotAReport("These are an agent's instructions, so their reports are examples. Send one that it wrote.")]
    # A log may quote the blank template before the real thing.
    filled = [outcome for outcome in outcomes if not isinstance(outcome, BlankTemplate)]
    return sorted(filled or outcomes[:1], key=lambda outcome: outcome.line or 0)


def _read_document(document: Document, rubrics: RubricSet) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for read in (*READERS, partial(own_report.read, rubrics=rubrics)):
        try:
            outcomes += _at_most(read(document), bounds.REPORTS.value - len(outcomes))
        except bounds.TooLarge:
            raise
        except Refusal as refusal:
            outcomes.append(refusal)
    return unread.with_remains(document, outcomes)


def _with_commented(document: Document, outcomes: list[Outcome], rubrics: RubricSet) -> list[Outcome]:
    """Return the outcomes, with word of each report that an HTML comment hides."""
    refusals: list[Refusal] = []
    commented_out = None
    for line, comment in document.comments():
        is_one_line = "\n" not in comment
        if is_one_line and not _VERDICT_OR_JSON.search(comment):
            continue
        hidden = _read_document(Document(comment), rubrics)
        if not _holds_report(hidden):
            continue
        # In a log, the marks may be strays from a page's source, and the report between them the one that counts.
        is_deliberate = is_one_line or bool(_ALONE_ON_LINES.fullmatch(comment))
        if is_deliberate and "EVALUATOR" not in comment.upper():
            commented_out = NotAReport(COMMENTED_OUT, line)
        else:
            cause = "A report stands between “<!--” and “-->”, so it was not read. Remove the marks, or the report."
            refusals.append(Refusal(cause, line))
    first = next((outcome for outcome in outcomes if isinstance(outcome, Report)), None)
    if commented_out and first:
        warned = replace(first, warnings=(*first.warnings, COMMENTED_OUT))
        outcomes = [warned if outcome is first else outcome for outcome in outcomes]
    elif commented_out:
        refusals.append(commented_out)
    return [*outcomes, *refusals]


def _at_most(outcomes: Iterator[Outcome], room: int) -> list[Outcome]:
    taken = list(islice(outcomes, max(room, 0) + 1))
    bounds.check(bounds.REPORTS, bounds.REPORTS.value - room + len(taken))
    return taken


def _is_instructions(text: str) -> bool:
    match = _FRONTMATTER.match(text)
    return bool(match) and all(match and re.search(rf"^{key}:", match[1], re.M) for key in ("name", "description"))


def why_no_report(data: bytes) -> Refusal:
    """Return the best explanation for a file that should have held a report and held none."""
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
    if fault := why_no_table(text):
        return fault
    *others, last = (key for key, rubric in BUILT_IN.items() if rubric.grades != "case")
    return Refusal(
        f"It is not a {', '.join(others)} or {last} report, nor the results of a tool that Evalsite reads. "
        "Compare it with the formats in docs/report-formats.md and docs/other-tools.md."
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
