"""The JSON report of a project's own rubric."""

import json
from dataclasses import asdict

from evaluations.core.report import Report


def write(report: Report) -> str:
    fields = {
        "rubric": report.rubric,
        "name": report.name,
        "judge": report.judge,
        "artifact_version": report.version or None,
        "date": report.date and report.date.isoformat(),
        "overall": None if report.overall is None else float(report.overall),
        "band": report.band,
        "scores": {key: {"score": score.value, "evidence": score.evidence} for key, score in report.scores.items()},
        "metrics": report.metrics,
        "bugs": [bug.to_json() for bug in report.bugs],
        "recommendations": [asdict(item) for item in report.recommendations],
    }
    return json.dumps({key: value for key, value in fields.items() if value is not None}, indent=2) + "\n"
