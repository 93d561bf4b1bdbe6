"""Reads OUTPUT CRITIC and RE-EVALUATION blocks."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evaluations.errors import Refusal, quote
from evaluations.readers import markdown, values
from evaluations.readers.document import Document, Outcome, each
from evaluations.readers.fields import common, filled, first, labelled, prose
from evaluations.readers.markdown import Line
from evaluations.readers.scores import Row, check_whole, known, read_scores, table_rows
from evaluations.readers.text import slug
from evaluations.report import Recommendation, Report
from evaluations.rubrics.critic import CRITIC, RE_EVALUATION, TYPES

_TITLES = {
    **dict.fromkeys(("output_critic", "output_critic_report", "output_critic_evaluation"), ""),
    **dict.fromkeys(("re_evaluation", "reevaluation"), RE_EVALUATION),
}
_SECTIONS = {
    "scores": r"criteri(?:on|a)_scores",
    "strengths": r"strengths",
    "weaknesses": r"weaknesses",
    "suggestions": r"(?:improvement_)?suggestions|improvements",
    "next_step": r"next_steps?",
}
_NAME_KEYS = ("subject", "file", "target")


def read(document: Document) -> Iterator[Outcome]:
    if document.mentions("output critic", "previous score"):
        parts = markdown.split(document.lines, lambda line: line.field[0] in _TITLES and not line.bullet)
        yield from each(filter(_has_results, parts), _read, lambda part: part[0].number)


def _has_results(lines: list[Line]) -> bool:
    """False for a heading that only happens to have the same words."""
    head = labelled(lines)
    return bool(head.keys() & {"decision", "score", "previous_score", "new_score"}) or any(
        line.cells and "criterion" in map(slug, line.cells) for line in lines
    )


def _read(lines: list[Line]) -> Report:
    if _TITLES[lines[0].field[0]] == RE_EVALUATION:
        return _read_re_evaluation(lines)
    sections = markdown.sections(lines, _SECTIONS)
    body = {line.number for name, section in sections.items() if name != "scores" for line in section}
    head = labelled([line for line in lines if line.number not in body])
    band = values.band(head.get("decision"), CRITIC)
    rows = table_rows(lines, CRITIC.criteria)
    if not rows and not any(line.cells for line in lines):
        raise Refusal("The report has no table of criterion scores; it may be cut off.", lines[-1].number)
    variant = _variant(head.get("type", ""), rows)
    check_whole(rows, lines, TYPES[variant])
    total = next((row.value for row in rows if row.is_total), None)
    report = Report(
        rubric=CRITIC.key,
        scores=read_scores(rows, CRITIC, variant),
        name=prose(first(head, *_NAME_KEYS)),
        variant=variant,
        band=band,
        recommendations=tuple(map(Recommendation, markdown.entries(sections.get("suggestions", [])))),
        details=filled(
            type=head.get("type") or variant.title(),
            decision_note=_remark(head.get("decision", "")),
            strengths=markdown.entries(sections.get("strengths", [])),
            weaknesses=markdown.entries(sections.get("weaknesses", [])),
            next_step=_first_paragraph(sections.get("next_step", [])),
        ),
        line=lines[0].number,
        **common(head, first(head, "score", "overall", "overall_score") or total),
    )
    if total and common({}, total).get("overall") not in (None, report.overall):
        warning = f"The table's overall, {quote(total)}, differs from the score above it, which was audited."
        return replace(report, warnings=(*report.warnings, warning))
    return report


def _variant(stated: str, rows: list[Row]) -> str:
    """The criteria show the type best; the stated type only breaks a tie."""
    words = slug(stated).split("_")
    return max(TYPES, key=lambda name: (known(rows, TYPES[name]), name in words))


def _remark(decision: str) -> str:
    """The reason in "REJECT (hard-coded key)"."""
    parts = re.split(r"\s[-–—]\s|[(:,;]", decision, maxsplit=1)
    return parts[1].strip(" )") if len(parts) > 1 else ""


def _first_paragraph(lines: list[Line]) -> str:
    return " ".join(line.text for offset, line in enumerate(lines) if line.number == lines[0].number + offset)


def _read_re_evaluation(lines: list[Line]) -> Report:
    found = markdown.fields(lines)
    head = labelled(lines)

    def score(key: str, what: str) -> float | None:
        return values.score(head[key], what, found[key].number) if key in found else None

    previous = score("previous_score", "The previous score")
    if score("new_score", "The new score") is None:
        raise Refusal("The re-evaluation has no new score; it may be cut off.", lines[-1].number)
    if found["new_score"] is lines[-1] and "/10" in head.get("previous_score", "") and "/" not in head["new_score"]:
        raise Refusal("The file is cut off in the middle of the new score.", lines[-1].number)
    sections = markdown.sections(lines, {"improved": "improved", "open": "still_open", "rest": "change|decision"})
    return Report(
        rubric=CRITIC.key,
        name=prose(first(head, *_NAME_KEYS)),
        variant=RE_EVALUATION,
        band=values.band(head.get("decision"), CRITIC),
        previous_overall=previous,
        details=filled(improved=_listing(sections.get("improved", [])), still_open=_listing(sections.get("open", []))),
        line=lines[0].number,
        **common(head, head["new_score"]),
    )


def _listing(lines: list[Line]) -> str:
    bulleted = any(line.bullet for line in lines)
    text = "; ".join(markdown.entries(lines)) if bulleted else _first_paragraph(lines)
    return "" if markdown.says_none(text) else text
