"""What a grading says once it is set after the earlier ones of its subject."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from evaluations.core.report import Recommendation, Report, Score
from evaluations.rubrics.critic import CRITIC
from evaluations.rubrics.sprint import MAX_REJECTIONS, SPRINT

_LISTED = 8


def follow(report: Report, earlier: Iterable[Report]) -> Report:
    """Relate a report to earlier ones. `earlier` are the same judge's, latest first."""
    if report.rubric == SPRINT.key:
        return _iteration(report, iter(earlier))
    if report.rubric == CRITIC.key and (previous := next(iter(earlier), None)) and previous.version != report.version:
        return _re_evaluation(report, previous)
    return report


def _iteration(report: Report, earlier: Iterator[Report]) -> Report:
    # An app that did not answer uses up no iteration, and an approval starts the count again.
    if report.band == "BLOCKED":
        return report
    last = next((other for other in earlier if other.band != "BLOCKED"), None)
    number = last.details.get("iteration", 1) + 1 if last and last.band != "APPROVED" else 1
    report = replace(report, details={**report.details, "iteration": number})
    if report.band != "REJECTED" or number < MAX_REJECTIONS:
        return report
    review = Recommendation(f"Have a person review {report.name}, which was rejected {number} times in a row.")
    return replace(
        report,
        band="ESCALATE",
        overall=None,
        scores={key: Score(None, score.evidence) for key, score in report.scores.items()},
        recommendations=(review, *report.recommendations),
    )


def _re_evaluation(report: Report, previous: Report) -> Report:
    risen = [
        f"{criterion.label} ({before:g} to {value:g})"
        for criterion, value in CRITIC.scored(report)
        if (before := previous.value(criterion.key)) is not None and value > before
    ]
    keyed = "issues" in report.details and "issues" in previous.details
    now, then = _issues(report, keyed), _issues(previous, keyed)
    mended = [f"mended: {text}" for key, text in then.items() if key not in now and report.variant == previous.variant]
    still_open = [text if key in then else f"new: {text}" for key, text in now.items()]
    details = {**report.details, "improved": _listing(risen + mended), "still_open": _listing(still_open)}
    return replace(report, previous_overall=CRITIC.grade(previous).overall, details=details)


def _issues(report: Report, keyed: bool) -> dict[str, str]:
    # A report that was read from a file has only its sentences, in which lines may have moved.
    if keyed:
        return dict(report.details["issues"])
    return {re.sub(r"[\W\d]+", "", text): text for text in report.details.get("weaknesses", ())}


def _listing(texts: list[str]) -> str:
    more = [f"and {len(texts) - _LISTED:,} more"] if len(texts) > _LISTED else []
    return "; ".join([*(text.rstrip(".") for text in texts[:_LISTED]), *more])
