"""Report files to `Report` values. Formats are told apart by their content. No Django."""

import re

from evaluations import limits
from evaluations.errors import BlankTemplate, NotAReport, Refusal
from evaluations.readers import critic, reflect, reflect_narrative, result, skill, sprint
from evaluations.readers.document import Document, Outcome
from evaluations.readers.text import decode

__all__ = ["Outcome", "read_reports", "why_no_report"]

READERS = (reflect.read, reflect_narrative.read, skill.read, result.read, critic.read, sprint.read)

_FRONTMATTER = re.compile(r"\s*---\n(.{0,5000}?)\n---", re.S)


def read_reports(data: bytes) -> list[Outcome]:
    """Every report in a file, in order: each a `Report`, or the `Refusal` that says why not."""
    if len(data) > limits.REPORT_BYTES.value:
        return [limits.REPORT_BYTES.exceeded()]
    document = Document(decode(data))
    outcomes: list[Outcome] = []
    for read in READERS:
        try:
            outcomes.extend(read(document))
        except Refusal as refusal:
            outcomes.append(refusal)
    if outcomes and _is_instructions(document.text):
        return [NotAReport("These are an agent's instructions, so the reports in them are examples.")]
    # A log may quote the blank template before the real thing.
    filled = [outcome for outcome in outcomes if not isinstance(outcome, BlankTemplate)]
    return sorted(filled or outcomes[:1], key=lambda outcome: outcome.line or 0)


def _is_instructions(text: str) -> bool:
    match = _FRONTMATTER.match(text)
    return bool(match) and all(match and re.search(rf"^{key}:", match[1], re.M) for key in ("name", "description"))


def why_no_report(data: bytes) -> Refusal:
    """The best explanation for a file that should have held a report and held none."""
    document = Document(decode(data))
    text = document.text.strip()
    if not text:
        return Refusal("The file is empty.")
    if text[:2000].count("\ufffd") > len(text[:2000]) / 20:
        return Refusal("The file is not text, so it is not a report.")
    if text.lstrip("`json \n")[:1] in "{[":
        for fragment in document.fragments[:1]:
            if fragment.refusal:
                return fragment.refusal
        if text.count("[") + text.count("{") > text.count("]") + text.count("}") and not document.fragments:
            return Refusal("The JSON is cut off: it ends before its closing bracket.", text.count("\n") + 1)
    return Refusal("It is not a reflect, skill, result, critic or sprint report. Another tool may have written it.")
