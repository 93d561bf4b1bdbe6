"""Grades a deep-research session."""

from collections.abc import Iterator
from decimal import Decimal

from evaluations.core.report import Report
from evaluations.rubrics.base import Band, Criterion, Finding, Metrics, Rubric, exact

COVERAGE_CAP = 4

# The pipeline's second name for a metric, and the one that Evalsite keeps.
METRIC_ALIASES = {
    "searches_zero_result": "searches_zero_ingested",
    "providers_used": "search_providers",
    "report_citation_count": "report_citation_instances",
}

# The totals that are audited, each with the detail that states it a second time.
AUDITED_TOTALS = {
    "searches_total": "search_count",
    "sources_total": "source_count",
    "findings_total": "finding_count",
    "sources_downloaded": "",
    "sources_with_notes": "",
    "gaps_total": "",
    "evidence_units_total": "",
    "report_word_count": "",
    "report_phantom_refs": "",
}


class Reflect(Rubric):
    key = "reflect"
    title = "Reflect"
    grades = "session"
    judge_sets_weights = True
    needs_evidence = True
    criteria = (
        Criterion("Search Strategy", 20),
        Criterion("Source Quality", 20),
        Criterion("Coverage", 25),
        Criterion("Report Quality", 20),
        Criterion("Process Efficiency", 10),
        Criterion("Infrastructure", 5),
    )
    bands = (
        Band("Excellent", "great", 8),
        Band("Good", "good", 6),
        Band("Fair", "fair", 4),
        Band("Poor", "poor", 2),
        Band("Failed", "failed", 0),
    )
    failing_bands = ("Poor", "Failed")
    audit_codes = {
        "weights_sum": "Weights do not add up",
        "coverage_cap": "Coverage above its cap",
        "metric_mismatch": "Wrong metric",
    }
    details = {
        "domain": "Domain",
        "scale": "Scale",
        "scope": "Scope",
        "constraints": "Access constraints",
        "directory": "Directory",
        "interpretation": "Interpretation",
        "findings": "Detailed findings",
    }

    def subject(self, report: Report, file_name: str) -> str:
        return ""  # Every session has its own topic; the series follows the pipeline.

    def weights(self, report: Report) -> dict[str, Decimal]:
        chosen = {key: score.weight for key, score in report.scores.items() if score.weight is not None}
        defaults = {c.key: c.weight / 100 for c in self.criteria}
        return {key: exact(weight) for key, weight in (defaults | chosen).items()}

    def audit(self, report: Report, measured: Metrics) -> Iterator[Finding]:
        total = sum(self.weights(report).values(), Decimal(0))
        if abs(total - 1) > Decimal("0.01"):
            message = f"The weights add up to {float(total * 100):g}%; they were scaled to 100%."
            yield Finding("weights_sum", message, {"weights": float(total - 1)})
        yield from _audit_coverage(report, measured)
        yield from _audit_metrics(report, measured)


def _stated(report: Report, metric: str) -> list[float]:
    values = (report.metrics.get(metric), report.details.get(AUDITED_TOTALS[metric]))
    return [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]


def _audit_coverage(report: Report, measured: Metrics) -> Iterator[Finding]:
    def known(metric: str) -> float | None:
        counted: float | None = measured.get(metric)
        return counted if counted is not None else next(iter(_stated(report, metric)), None)

    coverage = report.value("coverage")
    has_report = measured.get("report_exists", known("report_word_count") or report.metrics.get("report_exists"))
    untracked = known("findings_total") == 0 and known("gaps_total") == 0
    if coverage is not None and coverage > COVERAGE_CAP and untracked and has_report:
        message = f"Coverage is {coverage:g}; a report with no findings and no gaps logged caps it at 4."
        yield Finding("coverage_cap", message, {"coverage": coverage - COVERAGE_CAP})


def _audit_metrics(report: Report, measured: Metrics) -> Iterator[Finding]:
    wrong = {
        metric: stated
        for metric in AUDITED_TOTALS
        for stated in reversed(_stated(report, metric))
        if measured.get(metric) not in (None, stated)
    }
    if wrong.get("report_phantom_refs", -1) == measured.get("report_citations_past_list"):
        del wrong["report_phantom_refs"]  # The pipeline's own script counts them so.
    if wrong:
        parts = [f"{key}: reported {value}, the files give {measured[key]}" for key, value in wrong.items()]
        gaps = {key: value - measured[key] for key, value in wrong.items()}
        yield Finding("metric_mismatch", "; ".join(parts) + ".", gaps)


REFLECT = Reflect()
