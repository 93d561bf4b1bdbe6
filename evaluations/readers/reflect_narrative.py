"""Reads the Markdown narrative of a reflection, in both of its layouts."""

import re
from collections.abc import Iterator

from evaluations.readers import markdown, values
from evaluations.readers.document import Document, Outcome, each
from evaluations.readers.fields import common, filled, labelled, last_segment, texts
from evaluations.readers.markdown import Line, unwrap
from evaluations.readers.reflect import RECOMMENDATION_FIELDS, classification, recommendation
from evaluations.readers.scores import check_whole, criterion_named, read_scores, table_rows
from evaluations.readers.text import slug
from evaluations.report import Bug, Report
from evaluations.rubrics.reflect import REFLECT

_SECTIONS = {
    "scores": r"dimension_scores",
    "interpretation": r"contextual_interpretation",
    "findings": r"detailed_findings",
    "bugs": r"bugs(?:_and_\w+)?|(?:infrastructure|tool)_issues",
    "recommendations": r"(?:top_(?:\w+_)?)?recommendations",
}
_RECOMMENDATION_LABELS = {name for names in RECOMMENDATION_FIELDS.values() for name in names}
_BUG_LABELS = ("reproduction", "repro", "classification", "expected_vs_actual", "expected", "actual")
_BUG_PART = re.compile(r"[*_]*\b(what happened|reproduction|repro|classification)[*_ ]*:(?:\*\*|__)?", re.I)
_NUMBERING = re.compile(r"^(?:bug )?\d+[.):]\s+", re.I)


def read(document: Document) -> Iterator[Outcome]:
    if document.mentions("session reflection", "search strategy"):
        parts = markdown.split(document.lines, lambda line: line.field[0] == "session_reflection" and not line.bullet)
        if not parts and len(table_rows(document.lines, REFLECT.criteria)) >= len(REFLECT.criteria):
            parts = [document.lines]  # Pasted without its title.
        yield from each(parts, _read, lambda part: part[0].number)


def _read(lines: list[Line]) -> Report:
    rows = table_rows(lines, REFLECT.criteria)
    check_whole(rows, lines, REFLECT.criteria)
    scores = read_scores(rows, REFLECT)
    sections = markdown.sections(lines, _SECTIONS)
    body = {line.number for name, section in sections.items() if name != "scores" for line in section}
    head = labelled([line for line in lines if line.number not in body])
    total = next((row.value for row in rows if row.is_total), None)
    overall = head.get("overall_score") or head.get("overall") or total
    constraints = head.get("access_constraints", "")
    return Report(
        rubric=REFLECT.key,
        scores=scores,
        name=last_segment(head.get("session_reflection", "")),
        band=values.band(head.get("band") or after_score(overall), REFLECT),
        bugs=tuple(_bugs(sections.get("bugs", []))),
        recommendations=tuple(map(recommendation, _recommendations(sections.get("recommendations", [])))),
        details=filled(
            domain=head.get("domain"),
            scale=slug(head.get("scale", "")).split("_")[0],
            scope=slug(head.get("scope", "")).split("_")[0],
            constraints=texts([] if markdown.says_none(constraints) else constraints.split(";")),
            source_count=_source_count(head.get("scale", "")),
            interpretation=" ".join(line.text for line in sections.get("interpretation", [])),
            findings=list(_findings(sections.get("findings", []))),
        ),
        line=lines[0].number,
        prose=True,
        **common(head, overall),
    )


def after_score(text: str | None) -> str:
    """The verdict in "7.1/10 — Good"."""
    return re.sub(r"^\W*\d[\d.,]*[\W_]*(?:(?:out of )?\b10\b)?|^\W*N/A", "", text or "")


def _source_count(scale: str) -> int | None:
    match = re.search(r"\((\d[\d,]{0,8}) (?:tracked )?sources?\)", scale)
    return int(match[1].replace(",", "")) if match else None


def _findings(lines: list[Line]) -> Iterator[dict[str, str]]:
    for part in markdown.split(lines, lambda line: bool(line.heading)):
        criterion = criterion_named(part[0].text, REFLECT.criteria)
        for text in markdown.entries(part[1:]):
            yield {"criterion": criterion.label if criterion else part[0].text, "finding": text}


def _bugs(lines: list[Line]) -> Iterator[Bug]:
    for item in markdown.items(lines, _BUG_LABELS):
        text = _NUMBERING.sub("", " ".join(line.text for line in item))
        if markdown.says_none(text):
            continue
        opening, *rest = _BUG_PART.split(text)
        parts = {label.lower(): value.strip() for label, value in zip(rest[::2], rest[1::2], strict=True)}
        description = " ".join(filter(None, (unwrap(opening), parts.get("what happened"))))
        reproduction = re.sub(r"(?<=`)\.$", "", parts.get("reproduction") or parts.get("repro", ""))
        yield Bug(description or text, unwrap(reproduction), classification(parts.get("classification", "")))


def _recommendations(lines: list[Line]) -> Iterator[dict[str, str]]:
    for item in markdown.items(lines, _RECOMMENDATION_LABELS):
        parts = {"title": _NUMBERING.sub("", item[0].text)}
        current = "title"
        for line in item[1:]:
            key, value = line.field
            if key in _RECOMMENDATION_LABELS:
                current, parts[key] = key, value
            else:
                parts[current] += f" {line.text}"
        if not markdown.says_none(parts["title"]):
            yield {**parts, "title": unwrap(parts["title"])}
