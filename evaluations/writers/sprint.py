from typing import Any

from evaluations.core.report import Report
from evaluations.writers import parts


def write(report: Report) -> str:
    details = report.details
    escalated = report.band == "ESCALATE"
    body: dict[str, Any] = {
        "story": report.name,
        **parts.provenance(report),
        "reason": details.get("reason"),
        "criteria_failed": [key for key, score in report.scores.items() if score.value == 0],
        "unresolved_failures" if escalated else "failures": details.get("failures"),
        "recommendation" if escalated else "fix_required": [item.title for item in report.recommendations],
        "iterations" if escalated else "iteration": details.get("iteration"),
        "screenshots": details.get("screenshots"),
        "notes": details.get("notes"),
        **(_workings(report) if report.version else {}),
        **details.get("other", {}),
    }
    body = {key: value for key, value in body.items() if value not in (None, "", [], {})}
    if report.band == "BLOCKED" and body.keys() <= {"reason"}:
        return f"EVALUATOR_BLOCKED: {parts.one_line(body.get('reason', ''))}\n"
    for key in body.keys() & {"recommendation", "fix_required"}:
        body[key] = body[key][0] if len(body[key]) == 1 else body[key]
    if report.band in ("APPROVED", "REJECTED"):
        body["criteria_passed"] = [key for key, score in report.scores.items() if score.value == 10]
        if untested := [key for key, score in report.scores.items() if score.value is None]:
            body["criteria_untested"] = untested
    return f"EVALUATOR_{report.band}: {parts.dump(body)}"


def _workings(report: Report) -> dict[str, Any]:
    """Return what a trial of Evalsite's own showed, so that the file has as much as the run."""
    evidence = {key: score.evidence for key, score in report.scores.items() if score.evidence}
    return {"title": report.details.get("title"), "criteria_evidence": evidence, "steps": report.details.get("steps")}
