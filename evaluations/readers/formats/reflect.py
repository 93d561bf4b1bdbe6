"""Reads reflection.json."""

import re
from collections.abc import Iterator
from typing import Any

from evaluations.core.report import Report
from evaluations.readers.document import Document, Outcome
from evaluations.readers.fields import advice, values
from evaluations.readers.fields.basics import common, filled, first, last_segment, listed, other_fields, prose, texts
from evaluations.readers.fields.scores import json_rows, known, read_scores
from evaluations.readers.loose_json import Object, keyed
from evaluations.rubrics.reflect import METRIC_ALIASES, REFLECT
from evaluations.text.slugs import slug

_SIGNATURE = re.compile(
    r"""["'](?:overall.?band|search.?strategy|finding_count|session["']:\s*\{\s*["']directory)["']""", re.I
)
_COUNTS = ("source_count", "search_count", "finding_count")
_SESSION_KEYS = ("directory", "name", "domain", "scale", "scope", "constraints", *_COUNTS)
_KEYS = ("session", "overall_score", "overall", "overall_band", "band", "metrics", "recommendations")
_SCORES = ("dimensions", "dimension_scores", "scores")
_BUGS = ("bugs", "bugs_and_infrastructure_issues")
_PIPELINES = re.compile(r"(?:search(?:es)?|sources?|providers?|findings?|gaps?|evidence|report|journal)_")


def read(document: Document) -> Iterator[Outcome]:
    if document.mentions("search strategy", "source quality", "overall band", "finding count", '"directory"'):
        yield from document.read_json(_is_reflection, _SIGNATURE, _read)


def _is_reflection(data: dict[str, Any]) -> bool:
    if data.keys() >= {"overall_band", "session"}:
        return True
    # A plain "scores" is also what exports and summaries of runs have, and those lack the weights.
    is_own = data.keys() & {"dimensions", "dimension_scores", "session", "overall_score", "overall_band"}
    return bool(is_own) and known(json_rows(first(data, *_SCORES)), REFLECT.criteria) > 1


def _read(found: Object) -> Report:
    data = keyed(found)
    overall = first(data, "overall_score", "overall")
    stated = keyed(overall)  # Some write {"score": 7.1, "band": "Good"}.
    band = values.band(first(stated | data, "overall_band", "band"), REFLECT)
    session = data.get("session")
    context = {"directory": session} if isinstance(session, str) else keyed(session)
    return Report(
        rubric=REFLECT.key,
        scores=read_scores(json_rows(first(data, *_SCORES)), REFLECT),
        name=prose(context.get("name")) or last_segment(prose(context.get("directory"))),
        band=band,
        metrics=_metrics(data.get("metrics")),
        bugs=advice.bugs(listed(first(data, *_BUGS))),
        recommendations=advice.recommendations(listed(data.get("recommendations"))),
        details=_details(context, data),
        line=found.line,
        **common(context | data, stated.get("score", overall)),
    )


def _details(context: dict[str, Any], data: dict[str, Any]) -> dict[str, Any]:
    return filled(
        directory=prose(context.get("directory")),
        domain=prose(context.get("domain")),
        scale=prose(context.get("scale")).lower(),
        scope=prose(context.get("scope")).lower(),
        constraints=texts(context.get("constraints")),
        **{key: values.count(context.get(key)) for key in _COUNTS},
        other=other_fields(context, *_SESSION_KEYS) | other_fields(data, *_KEYS, *_SCORES, *_BUGS),
    )


def _metrics(stated: Any) -> dict[str, Any]:
    metrics: dict[str, Any] = {}
    for name, value in stated.items() if isinstance(stated, dict) else ():
        key = metric_key(name)
        if metrics.get(key) is None:
            metrics[key] = values.count(value)
    return metrics


def metric_key(name: str) -> str:
    """Return the one name for a metric. A name that is not the pipeline's stays as written."""
    key = slug(name)
    return METRIC_ALIASES.get(key, key) if _PIPELINES.match(key) else name.strip()
