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
    """Gather a session's evidence. `session` is `read_session(folder)`, for a caller that has it already."""
    session = session or read_session(folder)
    facts = load(folder, session)
    assessments = assess(facts)
    weights = context.weights(facts.context)
    metrics = session.measured | {
        name: n for assessment in assessments.values() for name, n in assessment.counts.items()
    }
    return Evidence(
        rubric=REFLECT.key,
        name=folder.name,
        checks={key: assessment.checks for key, assessment in assessments.items() if assessment.checks},
        unscored={key: assessment.unscored for key, assessment in assessments.items() if assessment.unscored},
        ceilings={
            key: (cap.most, cap.reason) for key, assessment in assessments.items() if (cap := assessment.ceiling)
        },
        weights=weights,
        metrics=metrics,
        details=_context(facts, metrics) | {"findings": _findings(assessments)},
        bugs=find_bugs(facts),
        recommendations=recommend(assessments, weights, metrics),
        documents=documents(facts, session.query),
    )


def _context(facts: Facts, metrics: Mapping[str, Any]) -> dict[str, Any]:
    setting, unread = facts.context, facts.unread.get("state.db")
    unknown = f"{unread} So the context is unknown, and the weights are the defaults."
    return {
        "domain": setting.domain,
        "scale": setting.scale,
        "scope": setting.scope,
        "constraints": list(setting.constraints),
        **{key: metrics[name] for key, name in _COUNTS.items() if metrics.get(name) is not None},
        "interpretation": unknown if unread else context.interpretation(setting),
    }


def _findings(assessments: Mapping[str, Assessment]) -> list[dict[str, str]]:
    return [
        {"criterion": criterion.label, "finding": sentences((check.finding, check.advice))}
        for criterion in REFLECT.criteria
        for check in assessments[criterion.key].checks
    ]
