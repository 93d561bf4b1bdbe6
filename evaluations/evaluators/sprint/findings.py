"""Turns the ledger of an examination into evidence."""

from evaluations.core.evidence import Check, Evidence, Examined
from evaluations.core.files import File
from evaluations.core.report import Bug, Recommendation
from evaluations.evaluators.sprint.contract.reading import Contract
from evaluations.evaluators.sprint.ledger import Ledger

# For each criterion: the count that shows it was examined, and what is said when it passes.
_PASS_SUMMARIES = {
    "functional": ("criteria_proven", "Criteria proven: {criteria_proven}. Writes confirmed: {writes_confirmed}."),
    "visual": ("views_audited", "Views audited with no layout fault: {views_audited}."),
    "resilience": ("paths_tried", "Adversarial paths withstood: {paths_tried}."),
    "console_clean": ("steps_watched", "Steps with no new console error or failed request: {steps_watched}."),
}
_NOTHING_TESTED = "None of the contract's criteria could be tested."
_FAILURE_FIELDS = ("criterion", "description", "evidence", "screenshot")
_METRICS = (
    "criteria_total", "criteria_proven", "writes_confirmed", "views_audited", "paths_tried",
    "edge_cases_tried", "edge_cases_unproven", "console_errors", "failed_requests", "known_errors",
)  # fmt: skip


def conclude(contract: Contract, ledger: Ledger, blocked: str = "") -> Examined:
    """Return the evidence and its files. `blocked` is why the app could not be reached, if it could not."""
    text, reason = ledger.mask(contract.text), ledger.clean(blocked, 1000)
    unscored = dict.fromkeys(_PASS_SUMMARIES, reason) if blocked else _untested(ledger)
    checks = {criterion: _checks(ledger, criterion) for criterion in _PASS_SUMMARIES if criterion not in unscored}
    failures = list(ledger.failures.values())
    details = {
        "title": ledger.clean(contract.title),
        "failures": [{name: getattr(failure, name) for name in _FAILURE_FIELDS} for failure in failures],
        "screenshots": list(ledger.screenshots),
        "notes": " ".join(ledger.notes),
        "steps": ledger.steps,
    }
    if blocked:
        details["reason"] = reason
    evidence = Evidence(
        rubric="sprint",
        name=ledger.mask(contract.story),
        checks=checks,
        unscored=unscored,
        metrics={} if blocked else {name: ledger.counts[name] for name in _METRICS},
        details=details,
        bugs=tuple(Bug(failure.description, failure.reproduction, key=failure.key) for failure in failures),
        recommendations=tuple(map(Recommendation, dict.fromkeys(failure.fix for failure in failures))),
        documents={"contract.md": text, "transcript.txt": reason or _transcript(ledger)},
    )
    contents = {"contract.md": text.encode(), **ledger.screenshots}
    files = {path: File.of(path.rpartition("/")[2], data) for path, data in contents.items()}
    return Examined(evidence, files, contract.encoding_note)


def _untested(ledger: Ledger) -> dict[str, str]:
    """Return why each untested criterion was not tested. With no other failure, record these as the failures."""
    failed = {failure.criterion for failure in ledger.failures.values()}
    if not _tested_the_contract(ledger):
        # Whatever else was seen says nothing about a story that was never tried.
        reasons = dict.fromkeys(_PASS_SUMMARIES, _NOTHING_TESTED)
    else:
        reasons = {}
        for criterion, (count_name, _) in _PASS_SUMMARIES.items():
            if not ledger.counts[count_name] and criterion not in failed:
                reasons[criterion] = "No page could be examined for this, so it is unproven."
    if not failed:
        for criterion, reason in reasons.items():
            ledger.fail(criterion, "unexamined", reason, "Name a page in the contract that can be loaded afresh.")
    return reasons


def _tested_the_contract(ledger: Ledger) -> bool:
    """Return whether the app met an expectation of the contract's criteria, or failed one of their steps or writes."""
    for step in ledger.steps:
        if step["outcome"] == "failed" and step["phase"].startswith(("Criterion", "Persistence")):
            return True
    return ledger.counts["expectations_met"] > 0


def _checks(ledger: Ledger, criterion: str) -> tuple[Check, ...]:
    failures = [failure for failure in ledger.failures.values() if failure.criterion == criterion]
    if failures:
        return tuple(Check(failure.key, failure.description, 0, advice=failure.fix) for failure in failures)
    count_name, summary = _PASS_SUMMARIES[criterion]
    return (Check(count_name, summary.format_map(ledger.counts), 1),)


def _transcript(ledger: Ledger) -> str:
    lines = []
    for step in ledger.steps:
        cells = (step["phase"], step["role"], step["step"], step["outcome"], step["note"])
        lines.append(" | ".join(filter(None, cells)))
    for failure in ledger.failures.values():
        lines.append(f"Failure of {failure.criterion}: {failure.description} Evidence: {failure.evidence}")
    return "\n".join([*lines, *ledger.notes]) + "\n"
