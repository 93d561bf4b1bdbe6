"""Finds what is left of a report that no reader took, so that it is a problem and never passed over in silence."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from evaluations.core.errors import BlankTemplate, NotAReport, Refusal
from evaluations.core.report import Report
from evaluations.readers import labels, titles
from evaluations.readers.document import Document, Outcome
from evaluations.readers.fields.scores import TOTAL, known, read_scores
from evaluations.readers.fields.tables import table_rows
from evaluations.readers.markdown.lines import Line
from evaluations.rubrics import Rubric
from evaluations.rubrics.critic import CRITIC, TYPES
from evaluations.rubrics.reflect import REFLECT
from evaluations.rubrics.skill import SKILL
from evaluations.text.decoding import without_colour
from evaluations.text.slugs import label_key

_RUBRIC_BY_TITLE: dict[str, Rubric] = {titles.NARRATIVE: REFLECT, titles.SKILL: SKILL, titles.CRITIC: CRITIC}
_RESULT_FIELDS = {"decision", "score", "overall_score", "previous_score", "new_score"}
_OUT_OF = re.compile(r"\W*\d[\d.,]* ?(?:/|out of) ?\d+\W*")
_SCORE_COLUMN = re.compile(r"\b(?:scores?|points|rating|grade|overall|average|rank)\b", re.I)
_CUT_OFF = "The report is cut off before its scores, or has none. Send the whole report."

# The two formats that have no title open with a verdict.
_LAST_SPRINT_VERDICT = re.compile(r"^[^\w\n\"']{0,12}EVALUATOR_[A-Z]*+[*`\s]*+(?:j\w{0,4}\s*+)?\Z", re.M)
_LAST_RESULT_VERDICT = re.compile(
    r"^[^\w\n\"']{0,12}(?i:verdict)[*: ]{1,8}(?P<band>ACCEPT_AND_PROCEED|REVISE_AND_RETRY|CONDITIONAL)\W*?"
    r"(?P<fields>(?:\n[^\w\n]{0,12}(?i:(?:severity|quality|source)[^\n]*|[sq][a-z]*))*)\s*\Z",
    re.M,
)


def with_remains(document: Document, outcomes: list[Outcome]) -> list[Outcome]:
    """Return the readers' outcomes, and a refusal for each report that was begun and not read."""
    outcomes = [*outcomes, *_last_verdict(document, outcomes)]
    if not document.mentions("session reflection", "skill evaluation", "output critic", "re evaluation"):
        return outcomes
    answered = sorted(outcome.line or 0 for outcome in outcomes if type(outcome) is not NotAReport)
    refusals = list(_untitled_tables(document, outcomes))
    for kind in _RUBRIC_BY_TITLE:
        for lines in document.titled(kind):
            is_answered = bisect_left(answered, lines[0].number) < bisect_left(answered, lines[-1].number + 1)
            if not is_answered and _is_ours(document, kind, lines):
                refusals.append(Refusal(_why_unread(lines), lines[0].number))
    refused = {refusal.line for refusal in refusals}
    return [*(o for o in outcomes if type(o) is not NotAReport or o.line not in refused), *refusals]


def _why_unread(lines: list[Line]) -> str:
    if _has_other_scores(lines):
        return "The report scores other criteria than its rubric's. Compare it with docs/report-formats.md."
    return _CUT_OFF


def _is_ours(document: Document, kind: str, lines: list[Line]) -> bool:
    """Say whether a title with none of its rubric's scores begins a report, and not some other text."""
    title, fields = lines[0], labels.fields(lines[1:]).keys()
    if title.key.startswith("output_critic") and "decision" in fields:
        return True
    if _has_other_scores(lines):
        return False
    if kind == titles.NARRATIVE and any(fragment.line > title.number for fragment in document.fragments):
        return False  # It heads the reflection's JSON.
    if title.key.endswith("summary"):
        return False  # It sums up the reports above it.
    name = labels.title(title, kind)
    if fields & _RESULT_FIELDS or (name and kind != titles.CRITIC and (title.heading or " " not in name)):
        return True
    # A bare title may be a cover above the reports' own, or head a section of any document.
    is_sentence = bool(name) and not title.heading and not title.key.startswith("output_critic")
    return lines[-1] is document.lines[-1] and not is_sentence and not any(map(_is_prose, lines[1:]))


def _is_prose(line: Line) -> bool:
    return not (line.heading or line.cells or ":" in line.text) and (line.text.count(" ") > 2 or line.text[-1] == ".")


def _has_other_scores(lines: list[Line]) -> bool:
    """Say whether the lines score something of their own, as another tool's report or a ranking does."""
    under_score_heading = False
    for line in lines[1:-1]:  # The last line may be a piece of one of our rows.
        label, *cells = line.cells or (line.key, line.value)
        under_score_heading = bool(line.cells) and under_score_heading
        if TOTAL.fullmatch(key := label_key(label)) or key in _RESULT_FIELDS:
            continue
        if any(map(_OUT_OF.fullmatch, cells)) or (under_score_heading and re.search(r"\d", line.text)):
            return True
        under_score_heading |= bool(line.cells and _SCORE_COLUMN.search(line.text))
    return False


def _untitled_tables(document: Document, outcomes: Sequence[Outcome]) -> Iterator[Refusal]:
    """Refuse a whole table of scores that stands outside every titled report, unless it only repeats one."""
    for kind, rubric in _RUBRIC_BY_TITLE.items():
        for lines in document.titled("") if document.titled(kind) else ():
            for variant in TYPES if rubric is CRITIC else ("",):
                if line := _unread_table(lines, rubric, variant, outcomes):
                    cause = f"This table of {rubric.key} scores has no title that Evalsite knows, so it was not read."
                    yield Refusal(f"{cause} Give it a title like the file's other reports.", line)


def _unread_table(lines: list[Line], rubric: Rubric, variant: str, outcomes: Sequence[Outcome]) -> int | None:
    criteria = rubric.criteria_of(variant)
    try:
        rows = table_rows(lines, criteria)
        if known(rows, criteria) < len(criteria):
            return None
        scores = read_scores(rows, rubric, variant)
    except BlankTemplate:
        return None
    except Refusal as refusal:
        return refusal.line
    for report in outcomes:
        if isinstance(report, Report) and all(report.value(key) == score.value for key, score in scores.items()):
            return None
    return rows[0].line


def _last_verdict(document: Document, outcomes: Sequence[Outcome]) -> Iterator[Refusal]:
    """Refuse a file that ends just after the verdict with which a report opens."""
    text = document.text
    ending = without_colour(text[-500:])
    match = _LAST_SPRINT_VERDICT.search(ending) or _LAST_RESULT_VERDICT.search(ending)
    if not match:
        return
    line = text.count("\n") - ending.count("\n", match.start()) + 1
    if any((outcome.line or 0) >= line for outcome in outcomes):
        return
    if match.re is _LAST_RESULT_VERDICT:
        repeats_a_report = any(isinstance(o, Report) and o.band == match["band"] for o in outcomes)
        # Any reviewer may end with this word.
        ends_other_text = match["band"] == "CONDITIONAL" and not match["fields"] and line > 1 and not outcomes
        if repeats_a_report or ends_other_text:
            return
    yield Refusal(_CUT_OFF, line)
