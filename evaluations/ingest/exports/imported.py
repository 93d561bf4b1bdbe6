"""What a run from an export knows without its files.

Such a run has no snapshot, so its stored report holds the measured metrics too, where pages look for them.
"""

from dataclasses import replace
from typing import Any

from evaluations.core.report import Report

DETAIL = "imported"


def packed(report: Report, measured: dict[str, Any], previous: str | None) -> Report:
    """Pack an imported run's extra facts into its report. `previous` is the key of the run that this one follows."""
    carried = {"stated": report.metrics, "measured": list(measured), "previous": previous}
    return replace(report, metrics=report.metrics | measured, details={**report.details, DETAIL: carried})


def unpacked(report: Report, measured: dict[str, Any]) -> tuple[Report, dict[str, Any]]:
    """Return the report as its judge gave it, and what the files showed."""
    if DETAIL not in report.details:
        return report, measured
    details = dict(report.details)
    carried = details.pop(DETAIL)
    measured_values = {key: report.metrics[key] for key in carried["measured"]}
    return replace(report, metrics=carried["stated"], details=details), measured_values or measured
