"""Reads the Markdown narrative of a reflection, in both of its layouts."""

import re
from collections.abc import Iterator
from typing import Any

from evaluations.core.report import Bug, Report
from evaluations.readers import labels, titles
from evaluations.readers.document import Document, Outcome
from evaluations.readers.fields import advice, values
from evaluations.readers.fields.basics import common, filled, first, last_segment, texts
from evaluations.readers.fields.scores import criterion_named, read_scores
from evaluations.readers.fields.tables import check_whole, has_all, score_rows
from evaluations.readers.markdown import lines as markdown
from evaluations.readers.markdown import outline
from evaluations.readers.markdown.lines import Line, unwrap
from evaluations.readers.phrases import says_none
from evaluations.rubrics.reflect import REFLECT
from evaluations.text.slugs import slug

_OVERALL = ("overall_score", "overall", "weighted_score", "final_score")
_SECTIONS = {
    "head": "|".join(("dimension_scores", "session_context", *_OVERALL)),
    "interpretation": r"(?:contextual_)?interpretation",
    "findings": r"detailed_findings",
    "bugs": r"(?:known_)?bugs(?:_(?:and|infrastructure|tool)_\w+|_found|_observed|_issues)?"
    r"|(?:infrastructure|tool)_(?:issues|bugs)(?:_and_\w+)?",
    "recommendations": r"(?:(?:top|key|pipeline|prioriti[sz]ed)_(?:\w+_)?)?recommendations(?:_(?:for|by|in)_\w+)?",
}
_RECOMMENDATION_LABELS = {name for names in advice.RECOMMENDATION_FIELDS.values() for name in names}
_BUG_LABELS = ("reproduction", "repro", "classification", "expected_vs_actual", "expected", "actual", "impact")
_BUG_PART = re.compile(
    r"[*_]{0,3}\b(what happened|reproduction|repro|classification)[*_ ]{0,4}:(?:\*\*|__|\*(?= ))?", re.I
)
_BUG_KIND = re.compile(r"[(\[*](pipeline[ _]bug|session[ _-]specific)(?: issue)?[:.]?[)\]*]", re.I)


def read(document: Document) -> Iterator[Outcome]:
    criteria = (c.label for c in REFLECT.criteria)
    if document.mentions("session reflection") or document.mentions(*criteria, least=len(REFLECT.criteria)):
        yield from document.read_markdown(_parts(document), _read)


def _parts(document: Document) -> list[list[Line]]:
    # A sentence may open with the same words as the title.
    parts = [
        part for part in document.titled(titles.NARRATIVE) if part[0].heading or score_rows(part, REFLECT.criteria)
    ]
    return parts or [part for part in document.titled("") if has_all(part, REFLECT.criteria)]


def _read(lines: list[Line]) -> Report:
    rows = score_rows(lines, REFLECT.criteria)
    check_whole(rows, lines, REFLECT.criteria)
    scores = read_scores(rows, REFLECT)
    sections = outline.sections(lines, _SECTIONS)
    head = labels.labelled(outline.outside(lines, sections, "interpretation", "findings", "bugs", "recommendations"))
    overall = first(head, *_OVERALL) or next((row.value for row in rows if row.is_total), None)
    advised = outline.real_items(sections.get("recommendations", []), _RECOMMENDATION_LABELS)
    return Report(
        rubric=REFLECT.key,
        scores=scores,
        name=last_segment(labels.title(lines[0], titles.NARRATIVE) or ""),
        band=values.band(first(head, "band", "overall_band"), REFLECT) or values.band_after(overall, REFLECT),
        bugs=tuple(map(_bug, outline.real_items(sections.get("bugs", []), _BUG_LABELS))),
        recommendations=advice.recommendations(map(_recommendation, advised)),
        details=_details(head, sections),
        line=lines[0].number,
        prose=True,
        **common(head, overall),
    )


def _details(head: dict[str, str], sections: outline.Sections) -> dict[str, Any]:
    constraints = first(head, "access_constraints", "constraints") or ""
    return filled(
        domain=head.get("domain"),
        scale=slug(head.get("scale", "")).split("_")[0],
        scope=slug(head.get("scope", "")).split("_")[0],
        constraints=texts([] if says_none(constraints) else constraints.split("; ", 100)),
        source_count=_source_count(head.get("scale", "")),
        interpretation=outline.joined(sections.get("interpretation", [])),
        findings=list(_findings(sections.get("findings", []))),
    )


def _source_count(scale: str) -> int | None:
    match = re.search(r"\((\d[\d,]{0,8}) (?:tracked )?sources?(?: tracked)?[),;]", scale)
    return int(match[1].replace(",", "")) if match else None


def _findings(lines: list[Line]) -> Iterator[dict[str, str]]:
    def named(line: Line) -> str | None:
        criterion = criterion_named(re.split(r":|\s[-–—]\s", line.text[:100])[0], REFLECT.criteria)
        return criterion.label if criterion else None

    def is_title(line: Line) -> bool:
        return bool(line.heading or (not line.depth and not line.value and named(line)))

    for title, *body in markdown.split(lines, is_title):
        yield from ({"criterion": named(title) or title.text, "finding": text} for text in outline.entries(body))


def _bug(item: list[Line]) -> Bug:
    text = outline.joined(item)
    opening, *rest = _BUG_PART.split(text if item[0].bullet else outline.unnumbered(text), maxsplit=10)
    parts = {label.lower(): value.strip() for label, value in zip(rest[::2], rest[1::2], strict=True)}
    description = " ".join(filter(None, (unwrap(opening), parts.get("what happened"))))
    reproduction = re.sub(r"(?<=`)\.$", "", parts.get("reproduction") or parts.get("repro", ""))
    tagged = _BUG_KIND.search(text)
    kind = parts.get("classification") or (tagged[1] if tagged else "")
    return Bug(description or text, unwrap(reproduction), advice.classification(kind))


def _recommendation(item: list[Line]) -> dict[str, str]:
    parts = {"title": [unwrap(item[0].text if item[0].bullet else outline.unnumbered(item[0].text))]}
    current = parts["title"]
    for line in item[1:]:
        if line.key in _RECOMMENDATION_LABELS:
            current = parts[line.key] = [line.value]
        elif line.bullet and line.value:  # A field of the judge's own, such as "Impact".
            current = parts["title"]
            current.append(line.text)
        else:
            current.append(line.text)
    return {key: " ".join(lines) for key, lines in parts.items()}
