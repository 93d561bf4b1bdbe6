"""Reads reflection.json."""

import re
from collections.abc import Iterator
from typing import Any

from evaluations.readers import values
from evaluations.readers.document import Document, Outcome
from evaluations.readers.fields import common, filled, first, last_segment, listed, other_fields, prose, texts
from evaluations.readers.loose_json import Fragment, keyed
from evaluations.readers.markdown import unwrap
from evaluations.readers.scores import json_rows, known, read_scores
from evaluations.readers.text import slug
from evaluations.report import Bug, Recommendation, Report
from evaluations.rubrics.reflect import METRIC_ALIASES, REFLECT

_SIGNATURE = re.compile(r"""["']overall.?band["']|["']search.?strategy["']|["']source_count["']""", re.I)
_COUNTS = ("source_count", "search_count", "finding_count")
_SESSION_KEYS = ("directory", "name", "domain", "scale", "scope", "constraints", *_COUNTS)
_KEYS = ("session", "dimensions", "overall_score", "overall_band", "metrics", "bugs", "recommendations")

RECOMMENDATION_FIELDS = {
    "file": ("file", "files", "file_to_change"),
    "current_behavior": ("current_behavior", "current_behaviour", "current"),
    "desired_behavior": ("desired_behavior", "desired_behaviour", "desired"),
    "metric_to_watch": ("metric_to_watch", "metrics_to_watch", "metric"),
}


def read(document: Document) -> Iterator[Outcome]:
    if document.mentions("dimensions", "source count"):
        yield from document.read_json(_is_reflection, _SIGNATURE, _read)


def _is_reflection(data: dict[str, Any]) -> bool:
    rows = json_rows(data.get("dimensions"), Fragment("", 1))
    return known(rows, REFLECT.criteria) > 1 or ("overall_band" in data and "session" in data)


def _read(data: dict[str, Any], fragment: Fragment) -> Report:
    band = values.band(first(data, "overall_band", "band"), REFLECT)
    session = data.get("session")
    context = {"directory": session} if isinstance(session, str) else keyed(session)
    directory = prose(context.get("directory"))
    return Report(
        rubric=REFLECT.key,
        scores=read_scores(json_rows(data.get("dimensions"), fragment), REFLECT),
        name=prose(context.get("name")) or last_segment(directory),
        band=band,
        metrics=_metrics(data.get("metrics")),
        bugs=tuple(map(_bug, listed(data.get("bugs")))),
        recommendations=tuple(map(recommendation, listed(data.get("recommendations")))),
        details=filled(
            directory=directory,
            domain=prose(context.get("domain")),
            scale=prose(context.get("scale")).lower(),
            scope=prose(context.get("scope")).lower(),
            constraints=texts(context.get("constraints")),
            **{key: values.count(context.get(key)) for key in _COUNTS},
            other=other_fields(context, *_SESSION_KEYS) | other_fields(data, *_KEYS, "overall", "band"),
        ),
        line=fragment.line,
        **common(context | data, first(data, "overall_score", "overall")),
    )


def _metrics(stated: Any) -> dict[str, Any]:
    metrics: dict[str, Any] = {}
    for name, value in stated.items() if isinstance(stated, dict) else ():
        key = metric_key(name)
        if metrics.get(key) is None:
            metrics[key] = values.count(value)
    return metrics


def metric_key(name: str) -> str:
    """The one name for a metric. A name that is not the pipeline's stays as written."""
    key = slug(name)
    ours = re.match(r"(?:search|source|provider|finding|gap|evidence|report|journal)s?_", key)
    return METRIC_ALIASES.get(key, key) if ours else name.strip()


def classification(text: str) -> str:
    key = slug(text)
    if key.startswith("pipeline"):
        return "pipeline_bug"
    return "session_specific" if key.startswith(("session", "one_off", "environment")) else key[:40]


def _bug(entry: Any) -> Bug:
    data = keyed(entry)
    return Bug(
        description=prose(first(data, "description", "what_happened", "title", "bug", "issue") or entry),
        reproduction=prose(first(data, "reproduction", "repro")),
        classification=classification(prose(first(data, "classification", "type"))),
    )


def recommendation(entry: Any) -> Recommendation:
    data = keyed(entry)
    parts = {field: unwrap(prose(first(data, *names))) for field, names in RECOMMENDATION_FIELDS.items()}
    title = first(data, "title", "recommendation", "action", "item", "description")
    return Recommendation(prose(title or parts["desired_behavior"] or entry), **parts)
