"""Reads OUTPUT CRITIC and RE-EVALUATION blocks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evaluations.core.errors import Refusal, quote
from evaluations.core.report import Recommendation, Report
from evaluations.readers import labels, titles
from evaluations.readers.document import Document, Outcome
from evaluations.readers.fields import values
from evaluations.readers.fields.basics import common, filled, first, prose
from evaluations.readers.fields.scores import Row, known, read_scores
from evaluations.readers.fields.tables import check_whole, is_table_head, score_rows
from evaluations.readers.markdown import outline
from evaluations.readers.markdown.lines import Line
from evaluations.readers.phrases import says_no_weakness, says_none
from evaluations.rubrics.critic import CRITIC, RE_EVALUATION, TYPES
from evaluations.text.slugs import slug

_OVERALL = ("score", "overall", "overall_score", "final_score", "weighted_score")
_DECISION = ("decision", "final_decision", "verdict")
_SECTIONS = {
    "head": "|".join(("criteri(?:on|a)_scores", *_OVERALL, *_DECISION)),
    "strengths": r"(?:key_|main_)?strengths",
    "weaknesses": r"(?:key_|main_)?weakness(?:es)?(?:_(?:and_)?issues)?|issues(?:_found)?",
    "suggestions": r"(?:improvement_)?suggestions(?:_for_improvement)?|(?:suggested_|required_)?improvements"
    r"|recommendations",
    "next_step": r"next_steps?",
}
_RE_EVALUATION_SECTIONS = {
    "improved": "improved",
    "open": "still_open|remaining_issues",
    "head": "|".join(("change", "(?:new|previous)_score", "next_steps?", *_DECISION)),
}
_NAME_KEYS = ("subject", "file", "target")


def read(document: Document) -> Iterator[Outcome]:
    if document.mentions("output critic", "re evaluation"):
        yield from document.read_markdown(filter(_has_results, document.titled(titles.CRITIC)), _read)


def _has_results(lines: list[Line]) -> bool:
    """False for a heading that only happens to have the same words."""
    keys = labels.fields(lines).keys()
    return bool(keys & {"type", "decision", "score", "previous_score", "new_score"}) or any(map(is_table_head, lines))


def _read(lines: list[Line]) -> Report:
    rows = score_rows(lines, CRITIC.criteria)
    keys = labels.fields(lines).keys()
    again = re.search("re_?evaluation", slug(lines[0].text))
    if again and rows and "artifact_version" in keys:
        return _read_own_re_evaluation(lines, rows)
    # A re-evaluation that scores every criterion afresh, and gives no new score, is a full report.
    if again and ("new_score" in keys or not rows):
        return _read_re_evaluation(lines)
    return _read_scored(lines, rows)


def _read_own_re_evaluation(lines: list[Line], rows: list[Row]) -> Report:
    """Evalsite's own keeps its criterion scores, without which a partial overall would pass for a whole one."""
    report, head = _read_scored(lines, rows), labels.labelled(lines)
    changes = {key: "" if says_none(text := head.get(key, "")) else text for key in ("improved", "still_open")}
    previous = values.score(head.get("previous_score"), "The previous score", lines[0].number)
    return replace(report, previous_overall=previous, details=report.details | changes)


def _read_scored(lines: list[Line], rows: list[Row]) -> Report:
    sections = outline.sections(lines, _SECTIONS)
    head = labels.labelled(outline.outside(lines, sections, "strengths", "weaknesses", "suggestions", "next_step"))
    band = values.band(first(head, *_DECISION), CRITIC)
    if not rows and not any(line.cells for line in lines):
        raise Refusal(
            "The report has no table of criterion scores; it may be cut off. Send the whole report.", lines[-1].number
        )
    variant = _variant(first(head, "type", "output_type") or "", rows)
    check_whole(rows, lines, TYPES[variant])
    total = next((row.value for row in rows if row.is_total), None)
    overall = first(head, *_OVERALL) or total
    report = Report(
        rubric=CRITIC.key,
        scores=read_scores(rows, CRITIC, variant),
        name=prose(first(head, *_NAME_KEYS)),
        variant=variant,
        band=band or values.band_after(overall, CRITIC),
        recommendations=tuple(map(Recommendation, outline.entries(sections.get("suggestions", [])))),
        details=_details(head, sections, variant),
        line=lines[0].number,
        **common(head, overall),
    )
    if total and common({}, total).get("overall") not in (None, report.overall):
        warning = f"The table's overall, {quote(total)}, differs from the score above it, which was audited."
        return replace(report, warnings=(*report.warnings, warning))
    return report


def _details(head: dict[str, str], sections: outline.Sections, variant: str) -> dict[str, Any]:
    return filled(
        type=first(head, "type", "output_type") or variant.title(),
        decision_note=_remark(first(head, *_DECISION) or ""),
        strengths=outline.entries(sections.get("strengths", [])),
        weaknesses=outline.entries(sections.get("weaknesses", []), says_no_weakness),
        next_step=outline.first_paragraph(sections.get("next_step", [])),
    )


def _variant(stated: str, rows: list[Row]) -> str:
    # The criteria show the type best; the stated type only breaks a tie.
    words = slug(stated).split("_")
    return max(TYPES, key=lambda name: (known(rows, TYPES[name]), name in words))


def _remark(decision: str) -> str:
    """Return the reason in "REJECT (hard-coded key)"."""
    parts = re.split(r"\s[-–—]\s|[(:,;]", decision, maxsplit=1)
    remark = parts[1].strip() if len(parts) > 1 else ""
    return remark.removesuffix(")") if remark.count(")") > remark.count("(") else remark


def _read_re_evaluation(lines: list[Line]) -> Report:
    fields = labels.fields(lines)
    head = labels.labelled(lines)

    def score(key: str, what: str) -> float | None:
        return values.score(head[key], what, fields[key].number) if key in fields else None

    previous = score("previous_score", "The previous score")
    if score("new_score", "The new score") is None:
        raise Refusal("The re-evaluation has no new score; it may be cut off. Send the whole report.", lines[-1].number)
    if fields["new_score"] is lines[-1] and "/10" in head.get("previous_score", "") and "/" not in head["new_score"]:
        raise Refusal("The file is cut off in the middle of the new score. Send the whole report.", lines[-1].number)
    sections = outline.sections(lines, _RE_EVALUATION_SECTIONS)
    return Report(
        rubric=CRITIC.key,
        name=prose(first(head, *_NAME_KEYS)),
        variant=RE_EVALUATION,
        band=values.band(first(head, *_DECISION), CRITIC) or values.band_after(head["new_score"], CRITIC),
        previous_overall=previous,
        details=filled(
            decision_note=_remark(first(head, *_DECISION) or ""),
            improved=_listing(sections.get("improved", [])),
            still_open=_listing(sections.get("open", [])),
        ),
        line=lines[0].number,
        **common(head, head["new_score"]),
    )


def _listing(lines: list[Line]) -> str:
    bulleted = any(line.bullet for line in lines)
    text = "; ".join(outline.entries(lines)) if bulleted else outline.first_paragraph(lines)
    return "" if says_none(text) else text
