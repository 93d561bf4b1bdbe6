"""The default judge: offline, and the same for the same files."""

from evaluations.core.evidence import Evidence, merit
from evaluations.core.report import Report, Score
from evaluations.judges import conclude
from evaluations.rubrics import Criterion, rubric_of

NAME = "rules"
# Raise it with any change to an evaluator's checks, since scores across versions are not comparable.
VERSION = 3


def judge(evidence: Evidence) -> Report:
    scores = {c.key: _score(c, evidence) for c in rubric_of(evidence).criteria_of(evidence.variant)}
    return conclude(evidence, NAME, scores, rules_version=VERSION)


def _score(criterion: Criterion, evidence: Evidence) -> Score:
    checks = evidence.checks.get(criterion.key, ())
    if criterion.key in evidence.unscored or not any(check.weight for check in checks):
        return Score(None, evidence.unscored.get(criterion.key, "There is nothing here that rules can check."))
    value = float(int(merit(checks) + 0.5 + 1e-9))
    if rubric_of(evidence).pass_or_fail:
        checks = tuple(check for check in checks if check.met < 1) or checks
        value = 10.0 if checks[0].met == 1 else 0.0
    findings = [check.finding for check in checks if check.finding]
    ceiling, reason = evidence.ceilings.get(criterion.key, (10, ""))
    if value > ceiling:
        value, findings = float(ceiling), [reason, *findings]
    return Score(10 - value if criterion.lower_is_better else value, " ".join(findings))
