"""A comparison as the JSON that `compare`, the gate and the API share."""

from typing import Any

from dashboards.versions import findings, wording
from dashboards.versions.comparison import CaseChange, Comparison, Result


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    bugs = {}
    for name, changes in findings.bug_changes(comparison).items():
        bugs[name] = [{"id": b.topic.pk, "title": b.topic.title, "runs": b.runs, "of": b.of} for b in changes.listed]
    checks = []
    for broken in findings.broken_checks(comparison):
        checks.append({"case": str(broken.unit), "check": broken.check, "run": broken.new_run})
    return {
        **comparison.series.key,
        **({} if comparison.series.suite is None else {"subject": comparison.series.suite}),
        "base": comparison.base.title,
        "new": comparison.new.title,
        **wording.in_words(comparison),
        "paired": comparison.is_paired,
        "cases": [_case(case) for case in comparison.cases],
        "overall": _result(comparison.overall),
        "criteria": {result.key: _result(result) for result in comparison.criteria},
        "metrics": {result.key: _result(result) for result in comparison.metrics},
        "unsteady": [str(case.unit) for case in comparison.cases if case.is_unsteady],
        "more_cases": wording.more_cases(comparison),
        "broken_checks": checks,
        "new_bugs": bugs["new"],
        "gone_bugs": bugs["gone"],
        "diff_url": findings.diff_url(comparison),
    }


def _case(case: CaseChange) -> dict[str, Any]:
    base, new = map(_rounded, case.means)
    return {"case": case.unit.case, **case.unit.qualifiers, "base": base, "new": new, "change": _rounded(case.change)}


def _result(result: Result) -> dict[str, Any]:
    size = result.size
    base, new, change = map(_rounded, (size.before, size.after, size.change) if size else (None, None, None))
    wins, losses, ties = result.tally
    return {
        "base": base,
        "new": new,
        "change": change,
        "interval": [_rounded(size.low), _rounded(size.high)] if size and size.low is not None else None,
        "n": wins + losses + ties,
        "wins": wins,
        "losses": losses,
        "ties": ties,
        "verdict": result.verdict,
    }


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 6) + 0.0  # Adding zero turns -0.0 into 0.0.
