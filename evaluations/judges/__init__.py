"""Judges turn evidence into a `Report`. The rubric does all the arithmetic. No Django."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from evaluations.core.evidence import Evidence
from evaluations.core.report import Report, Score
from evaluations.rubrics import rubric_of
from evaluations.rubrics.own import DEFINITION, OwnRubric


def under(rubric: OwnRubric, evidence: Evidence) -> Evidence:
    """Return the same files, to be judged by a project's own rubric. The checks were another rubric's, so they go."""
    why = "Rules cannot judge a project's own criteria."
    unscored = {criterion.key: why for criterion in rubric.criteria}
    details = {DEFINITION: rubric.definition}
    return Evidence(
        rubric.key, evidence.name, {}, unscored, details=details, documents=evidence.documents, version=evidence.version
    )


def conclude(evidence: Evidence, judge: str, scores: Mapping[str, Score], **provenance: Any) -> Report:
    """Return a whole report from a judge's scores, stating what the rubric computes from them.

    `provenance` says how the judge was set up, such as its version.
    """
    rubric = rubric_of(evidence)
    whole = {}
    for criterion in rubric.criteria_of(evidence.variant):
        score = scores[criterion.key]
        passed = None if score.value is None else rubric.passes(criterion, score.value)
        weight = evidence.weights.get(criterion.key) if score.weight is None else score.weight
        whole[criterion.key] = replace(score, weight=weight, passed=passed)
    report = Report(
        rubric=rubric.key,
        scores=whole,
        judge=judge,
        name=evidence.name,
        variant=evidence.variant,
        version=evidence.version,
        metrics=evidence.metrics,
        bugs=evidence.bugs,
        recommendations=evidence.recommendations,
        details={**evidence.details, **({"provenance": provenance} if provenance else {})},
    )
    grade = rubric.grade(report)
    overall = None if grade.overall is None else Decimal(str(grade.overall))
    return rubric.round_off(replace(report, overall=overall, band=grade.band), grade)
