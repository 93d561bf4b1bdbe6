"""One module for each criterion.

What the protocol excuses is marked as met, not left out, so that it never scores below the same session without it.
"""

from evaluations.evaluators.session.assessment import Assessment
from evaluations.evaluators.session.checks import coverage, infrastructure, process, report, search, sources
from evaluations.evaluators.session.facts import Facts


def assess(facts: Facts) -> dict[str, Assessment]:
    return {
        "search_strategy": search.assess(facts),
        "source_quality": sources.assess(facts),
        "coverage": coverage.assess(facts),
        "report_quality": report.assess(facts),
        "process_efficiency": process.assess(facts),
        "infrastructure": infrastructure.assess(facts),
    }
