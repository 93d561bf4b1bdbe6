"""Reads the result evaluator's JSON and its summary."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from evaluations.errors import Refusal, quote
from evaluations.readers import markdown, values
from evaluations.readers.document import Document, Outcome, each
from evaluations.readers.fields import common, filled, first, labelled, listed, other_fields, prose, texts
from evaluations.readers.loose_json import Fragment, keyed
from evaluations.readers.markdown import Line
from evaluations.readers.reflect import recommendation
from evaluations.readers.scores import Row, check_whole, criterion_named, json_rows, known, read_scores, table_rows
from evaluations.readers.text import slug
from evaluations.report import Report, Score
from evaluations.rubrics.result import RATINGS, RELIABILITIES, RESULT, SEVERITIES

_SIGNATURE = re.compile(r"source.?reliability|dimension.?scores|accept_and_proceed|revise_and_retry", re.I)
_HEAD = ("verdict", "severity", "quality_rating", "source_reliability", "subject", "name", "date", "judge")
_OVERALL = ("overall", "overall_score", "average", "average_score")
_KEYS = (
    *(*_HEAD, *_OVERALL, "dimension_scores", "dimension_status", "dimension_evidence"),
    *("risk_items", "revision_guidance", "limitations"),
)
_SECTIONS = {
    "scores": r"dimension_scores|scores",
    "risks": r"risk_items|risks",
    "guidance": r"revision_guidance",
    "limitations": r"(?:accepted_)?limitations",
    "fields": "|".join((*_HEAD, *_OVERALL, "all_dimensions", "failed_dimensions")),
}
_LEVELS = {"h": "HIGH", "m": "MEDIUM", "l": "LOW"}
_RISK_LEVEL = re.compile(
    r"[:—–-]\s*\**(high|medium|low|[HML])\b\**(?=\s*(?:[(—–-]|\.?$))|\**[(\[](high|medium|low|[HML])[)\]]\**", re.I
)
_NAMES = "|".join(c.label.replace(" ", r"[\s_-]*") for c in RESULT.criteria)
_INLINE_SCORE = re.compile(
    rf"({_NAMES})[\s*_:=]*+(?:[—–]\s*|-\s+)?"
    r"((?:[-\dX](?:[^,;|\s]|,\d)*(?:\s*(?:/|out of)\s*\d+)?|n/a|unscored)\**)"
    rf"((?:(?![,;|]\W*(?:{_NAMES}))[^\n])*)",
    re.I,
)


def read(document: Document) -> Iterator[Outcome]:
    if document.mentions("source reliability", "dimension scores", "accept and proceed", "revise and retry"):
        yield from document.read_json(_is_result, _SIGNATURE, _read_json)
        yield from each(_summaries(document.lines), _read_summary, lambda part: part[0].number)


def _is_result(data: dict[str, Any]) -> bool:
    return "dimension_scores" in data or ("verdict" in data and "source_reliability" in data)


def _read_json(data: dict[str, Any], fragment: Fragment) -> Report:
    rows = json_rows(data.get("dimension_scores"), fragment)
    lists = {
        "risks": [_json_risk(entry) for entry in listed(data.get("risk_items"))],
        "guidance": listed(data.get("revision_guidance")),
        "limitations": texts(data.get("limitations")),
    }
    for column, key in (("status", "dimension_status"), ("evidence", "dimension_evidence")):
        given = keyed(data.get(key))
        rows = [replace(row, **{column: given.get(slug(row.label), getattr(row, column))}) for row in rows]
    return _report(data, rows, lists, fragment.line, other_fields(data, *_KEYS))


def _json_risk(entry: Any) -> dict[str, str]:
    data = keyed(entry)
    if not data:
        return _text_risk(prose(entry))
    item = prose(first(data, "item", "description", "risk") or entry)
    return {"item": item, "severity": _LEVELS.get(slug(prose(data.get("severity")))[:1], "")}


def _text_risk(text: str) -> dict[str, str]:
    match = _RISK_LEVEL.search(text)
    if not match:
        return {"item": text, "severity": ""}
    item = f"{text[: match.start()].strip()} {text[match.end() :].strip()}".strip()
    return {"item": item or text, "severity": _LEVELS[(match[1] or match[2])[0].lower()]}


def _summaries(lines: list[Line]) -> Iterator[list[Line]]:
    """A summary has no title, so the next begins where one of its opening fields comes again."""
    parts: list[list[Line]] = []
    seen: set[str] = set()
    opener = ""
    for line in lines:
        key = line.field[0] if line.field[1] and line.field[0] in _HEAD and line.text[0] not in "\"'" else ""
        if key and (not parts or (key in (opener, "verdict") and key in seen and "verdict" in seen)):
            parts.append([])
            seen, opener = set(), key
        seen.add(key)
        if parts:
            parts[-1].append(line)
    for part in parts:
        head = labelled([line for line in part if line.text[0] not in "\"'"])
        if "verdict" in head and ("source_reliability" in head or known(_score_rows(part), RESULT.criteria) > 3):
            yield part


def _score_rows(lines: list[Line]) -> list[Row]:
    if rows := table_rows(lines, RESULT.criteria):
        return rows
    sections = markdown.sections(lines, _SECTIONS)
    rows = []
    for line in sections.get("scores") or sections.get("fields", []):
        for label, value, rest in _INLINE_SCORE.findall(line.text):
            status = re.search(r"\b(PASS|FAIL)\b", rest)
            evidence = re.sub(r"\(?\b(PASS|FAIL)\b\)?", "", rest).strip(" ,;|*—–-")
            rows.append(Row(line.number, label, value.rstrip("."), None, status and status[1], evidence))
    return rows


def _read_summary(lines: list[Line]) -> Report:
    sections = markdown.sections(lines, _SECTIONS)
    head = labelled(lines)
    rows = _score_rows(lines)
    if not rows and _reliability(head) != "UNRELIABLE":
        raise Refusal("The summary has no dimension scores; it may be cut off.", lines[-1].number)
    if rows and not any(rows[-1].line < line.number and line.field[1] for line in lines):
        check_whole(rows, [line for line in lines if line.number <= rows[-1].line], RESULT.criteria)
    if values.status(head.get("all_dimensions")):
        rows = [replace(row, status=row.status or "PASS") for row in rows]
    failed = {criterion_named(name, RESULT.criteria) for name in head.get("failed_dimensions", "").split(",")}
    if failed := failed - {None}:
        rows = [replace(row, status=criterion_named(row.label, RESULT.criteria) not in failed) for row in rows]
    lists: dict[str, list[Any]] = {
        "risks": [_text_risk(text) for text in markdown.entries(sections.get("risks", []))],
        "guidance": markdown.entries(sections.get("guidance", [])),
        "limitations": markdown.entries(sections.get("limitations", [])),
    }
    return replace(_report(head, rows, lists, lines[0].number, {}), prose=True)


def _reliability(head: Mapping[str, Any]) -> str | None:
    stated = head.get("source_reliability")
    if values.is_nothing(stated):
        return None
    reliability = values.choice(stated, RELIABILITIES)
    # "Partly reliable" names RELIABLE too, and must not pass for it.
    if reliability and slug(prose(stated)).startswith(slug(reliability)):
        return reliability
    raise Refusal(f"Source reliability is {quote(stated)}, which is none of {', '.join(RELIABILITIES)}.")


def _report(
    head: Mapping[str, Any], rows: list[Row], lists: Mapping[str, list[Any]], line: int, other: dict[str, Any]
) -> Report:
    band = values.band(head.get("verdict"), RESULT)
    reliability = _reliability(head)
    # The protocol stops at an UNRELIABLE source, before any scoring.
    unscored = not rows and reliability == "UNRELIABLE"
    return Report(
        rubric=RESULT.key,
        scores={c.key: Score(None) for c in RESULT.criteria} if unscored else read_scores(rows, RESULT),
        name=prose(first(head, "subject", "name")),
        band=band,
        recommendations=tuple(map(recommendation, lists["guidance"])),
        details=filled(
            source_reliability=reliability,
            quality_rating=values.choice(head.get("quality_rating"), RATINGS),
            severity=values.choice(head.get("severity"), SEVERITIES),
            risks=lists["risks"],
            limitations=lists["limitations"],
            other=other,
        ),
        line=line,
        **common(head, first(head, *_OVERALL)),
    )
