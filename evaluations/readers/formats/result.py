"""Reads the result evaluator's JSON."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evaluations.core.report import Report
from evaluations.readers.document import Document, Outcome
from evaluations.readers.fields.basics import first, listed, other_fields, prose, texts
from evaluations.readers.fields.scores import json_rows, known
from evaluations.readers.formats import result_fields
from evaluations.readers.formats.result_fields import Lists
from evaluations.readers.loose_json import Object, keyed
from evaluations.readers.phrases import says_none
from evaluations.rubrics.result import RESULT
from evaluations.text.slugs import label_key

_SIGNATURE = re.compile(
    r"""["'](?:source.?reliability|critical.?reflection|accept_and_proceed|revise_and_retry)["']"""
    r"""|["']verdict["']:\s*["'](?-i:CONDITIONAL)["']""",
    re.I,
)
_SCORES = ("dimension_scores", "scores", "dimensions")
_RISKS = ("risk_items", "risks")
_GUIDANCE = ("revision_guidance", "guidance", "recommendations")
_LIMITATIONS = ("limitations", "accepted_limitations")
_KEYS = (
    *(*result_fields.HEAD, *result_fields.OVERALL, *_SCORES, *_RISKS, *_GUIDANCE, *_LIMITATIONS),
    *("dimension_status", "dimension_evidence"),
)


def read(document: Document) -> Iterator[Outcome]:
    if document.mentions(*result_fields.CUES, '"verdict": "conditional"'):
        yield from document.read_json(_is_result, _SIGNATURE, _read)


def _is_result(data: dict[str, Any]) -> bool:
    if "verdict" in data and ("source_reliability" in data or "dimension_scores" in data):
        return True
    return known(json_rows(data.get("dimension_scores")), RESULT.criteria) > 3


def _read(found: Object) -> Report:
    data = keyed(found)
    rows = json_rows(first(data, *_SCORES))
    for column, key in (("status", "dimension_status"), ("evidence", "dimension_evidence")):
        given = keyed(data.get(key))
        rows = [replace(row, **{column: given.get(label_key(row.label), getattr(row, column))}) for row in rows]
    lists = Lists(
        risks=[risk for risk in map(_risk, listed(first(data, *_RISKS))) if not says_none(risk["item"])],
        guidance=listed(first(data, *_GUIDANCE)),
        limitations=texts(first(data, *_LIMITATIONS)),
    )
    return result_fields.report(data, rows, lists, found.line, other_fields(data, *_KEYS))


def _risk(entry: Any) -> dict[str, str]:
    data = keyed(entry)
    if not data:
        return result_fields.text_risk(prose(entry))
    others = [value for key, value in data.items() if key not in ("severity", "level")]
    item = prose(first(data, "item", "description", "risk") or others) or "No description"
    return {"item": item, "severity": result_fields.risk_level(prose(first(data, "severity", "level")))}
