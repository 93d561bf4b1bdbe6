"""Gathers the evidence on a deep-research session, by the reflect protocol. No Django."""

from collections.abc import Mapping
from typing import Any

from evaluations.core.evidence import Evidence
from evaluations.core.files import Folder
from evaluations.evaluators.session import context
from evaluations.evaluators.session.assessment import Assessment
from evaluations.evaluators.session.bugs import find_bugs
from evaluations.evaluators.session.checks import assess
from evaluations.evaluators.session.documents import documents
from evaluations.evaluators.session.facts import Facts, load
from evaluations.evaluators.session.phrasing import sentences
from evaluations.evaluators.session.remedies import recommend
from evaluations.readers.sessions import Session, read_session
from evaluations.rubrics.reflect import REFLECT

__all__ = ["gather"]

_COUNTS = {"source_count": "sources_total", "search_count": "searches_total", "finding_count": "findings_total"}


def gather(folder: Folder, session: Session | None = None) -> Evidence:
    """`session` is `read_session(folder)`, for a caller that has it already."""
    session = session or read_session(folder)
    facts = load(folder, session)
    assessments = assess(facts)
    weights = context.weights(facts.context)
    metrics = session.measured | {name: n for found in assessments.values() for name, n in found.counts.items()}
    return Evidence(
        rubric=REFLECT.key,
        name=folder.name,
        checks={key: found.checks for key, found in assessments.items() if found.checks},
        unscored={key: found.unscored for key, found in assessments.items() if found.unscored},
        ceilings={key: (cap.most, cap.reason) for key, found in assessments.items() if (cap := found.ceiling)},
        weights=weights,
        metrics=metrics,
        details=_context(facts, metrics) | {"findings": _findings(assessments)},
        bugs=find_bugs(facts),
        recommendations=recommend(assessments, weights, metrics),
        documents=documents(facts, session.query),
    )


def _context(facts: Facts, metrics: Mapping[str, Any]) -> dict[str, Any]:
    found, unread = facts.context, facts.unread.get("state.db")
    unknown = f"{unread} So the context is unknown, and the weights are the defaults."
    return {
        "domain": found.domain,
        "scale": found.scale,
        "scope": found.scope,
        "constraints": list(found.constraints),
        **{key: metrics[name] for key, name in _COUNTS.items() if metrics.get(name) is not None},
        "interpretation": unknown if unread else context.interpretation(found),
    }


def _findings(assessments: Mapping[str, Assessment]) -> list[dict[str, str]]:
    return [
        {"criterion": criterion.label, "finding": sentences((check.finding, check.advice))}
        for criterion in REFLECT.criteria
        for check in assessments[criterion.key].checks
    ]
