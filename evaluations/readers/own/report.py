"""Reads the JSON report of a project's own rubric."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from evaluations.core.errors import NotAReport, Refusal
from evaluations.core.report import Report
from evaluations.readers.document import Document, Outcome
from evaluations.readers.fields import advice, values
from evaluations.readers.fields.basics import common, filled, first, listed, other_fields, prose
from evaluations.readers.fields.scores import json_rows, read_scores
from evaluations.readers.loose_json import Object, keyed
from evaluations.readers.own.definition import KEY
from evaluations.rubrics import BUILT_IN, RubricSet
from evaluations.rubrics.base import labels
from evaluations.rubrics.own import DEFINITION, OwnRubric

_SIGNATURE = re.compile(r"""\{\s*["']rubric["']\s*:\s*["'][\w-]{1,40}["']""", re.I)
_TEXTS = ("input", "output", "expected")
_KEYS = ("rubric", "name", "overall", "band", "scores", "metrics", "bugs", "recommendations", *_TEXTS)


def read(document: Document, rubrics: RubricSet) -> Iterator[Outcome]:
    if document.mentions('"rubric"', "'rubric'", "rubric:"):
        yield from document.read_json(_is_report, _SIGNATURE, partial(_read, rubrics=rubrics))


def own_rubric(key: str, rubrics: RubricSet) -> OwnRubric:
    """Return the rubric that a report names, or refuse the report and say what to upload."""
    rubric = rubrics.get(key)
    if not isinstance(rubric, OwnRubric):
        raise Refusal(
            f"It is graded by the rubric “{key}”, which is not defined here. Upload {key}.rubric.yaml with it, "
            "or define the rubric in Settings and then upload this file again."
        )
    return rubric


def _is_report(data: dict[str, Any]) -> bool:
    key = prose(data.get("rubric")).lower()
    return isinstance(data.get("scores"), dict | list) and bool(KEY.fullmatch(key)) and key not in BUILT_IN


def _read(found: Object, rubrics: RubricSet) -> Report:
    data = keyed(found)
    rubric = own_rubric(prose(data["rubric"]).lower(), rubrics)
    try:
        scores = read_scores(json_rows(data["scores"]), rubric)
    except NotAReport:
        raise Refusal(f"Its scores are not those of {rubric.key}, which has {labels(rubric.criteria)}.") from None
    stated = data.get("metrics")
    details = filled(**{name: prose(data.get(name)) for name in _TEXTS}, other=other_fields(data, *_KEYS))
    return Report(
        rubric=rubric.key,
        scores=scores,
        name=prose(first(data, "name", "case")),
        band=values.band(data.get("band"), rubric),
        metrics={name: values.count(value) for name, value in stated.items()} if isinstance(stated, dict) else {},
        bugs=advice.bugs(listed(data.get("bugs"))),
        recommendations=advice.recommendations(listed(data.get("recommendations"))),
        details={**details, DEFINITION: rubric.definition},
        line=found.line,
        **common(data, data.get("overall"), scale=rubric.scale),
    )
