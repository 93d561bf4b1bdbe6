"""Turns the ledger into evidence."""

from evaluations.core.evidence import Check, Evidence, Examined
from evaluations.core.files import File
from evaluations.core.report import Bug, Recommendation
from evaluations.evaluators.sprint.contract.reading import Contract
from evaluations.evaluators.sprint.ledger import Ledger

# For each criterion: the count that shows it was examined, and what is said when it passes.
_PASSES = {
    "functional": ("criteria_proven", "Criteria proven: {criteria_proven}. Writes confirmed: {writes_confirmed}."),
    "visual": ("views_audited", "Views audited with no layout fault: {views_audited}."),
    "resilience": ("paths_tried", "Adversarial paths withstood: {paths_tried}."),
    "console_clean": ("steps_watched", "Steps with no new console error or failed request: {steps_watched}."),
}
_NOTHING_TESTED = "None of the contract's criteria could be tested."
_METRICS = (
    *("criteria_total", "criteria_proven", "writes_confirmed", "views_audited", "paths_tried"),
    *("edge_cases_tried", "edge_cases_unproven", "console_errors", "failed_requests", "known_errors"),
)


def conclude(contract: Contract, ledger: Ledger, blocked: str = "") -> Examined:
    text, reason = ledger.mask(contract.text), ledger.clean(blocked, 1000)
    unscored = dict.fromkeys(_PASSES, reason) if blocked else _untested(ledger)
    checks = {criterion: _checks(ledger, criterion) for criterion in _PASSES if criterion not in unscored}
    failures = list(ledger.failures.values())
    details = {
        "title": ledger.clean(contract.title),
        "failures": [
            {name: getattr(failure, name) for name in ("criterion", "description", "evidence", "screenshot")}
            for failure in failures
        ],
        "screenshots": list(ledger.screenshots),
        "notes": " ".join(ledger.notes),
        "steps": ledger.steps,
        **({"reason": reason} if blocked else {}),
    }
    evidence = Evidence(
        rubric="sprint",
        name=ledger.mask(contract.story),
        checks=checks,
        unscored=unscored,
        metrics={} if blocked else {name: ledger.counts[name] for name in _METRICS},
        details=details,
        bugs=tuple(Bug(f.description, f.reproduction, key=f.key) for f in failures),
        recommendations=tuple(map(Recommendation, dict.fromkeys(f.fix for f in failures))),
        documents={"contract.md": text, "transcript.txt": reason or _transcript(ledger)},
    )
    contents = {"contract.md": text.encode(), **ledger.screenshots}
    files = {path: File.of(path.rpartition("/")[2], data) for path, data in contents.items()}
    return Examined(evidence, files, contract.encoding_note)


def _untested(ledger: Ledger) -> dict[str, str]:
    """Gives the reason for each criterion that nothing tested. If no fault rejects the story, these are made to."""
    failed = {failure.criterion for failure in ledger.failures.values()}
    if not _tested_the_contract(ledger):
        # Whatever else was seen says nothing about a story that was never tried.
        reasons = dict.fromkeys(_PASSES, _NOTHING_TESTED)
    else:
        reasons = {}
        for criterion, (count, _) in _PASSES.items():
            if not ledger.counts[count] and criterion not in failed:
                reasons[criterion] = "No page could be examined for this, so it is unproven."
    if not failed:
        for criterion, reason in reasons.items():
            ledger.fail(criterion, "unexamined", reason, "Name a page in the contract that can be loaded afresh.")
    return reasons


def _tested_the_contract(ledger: Ledger) -> bool:
    """Says whether the app met an expectation of the contract's criteria, or failed one of their steps or writes."""
    for step in ledger.steps:
        if step["outcome"] == "failed" and step["phase"].startswith(("Criterion", "Persistence")):
            return True
    return ledger.counts["expectations_met"] > 0


def _checks(ledger: Ledger, criterion: str) -> tuple[Check, ...]:
    if failures := [failure for failure in ledger.failures.values() if failure.criterion == criterion]:
        return tuple(Check(f.key, f.description, 0, advice=f.fix) for f in failures)
    count, summary = _PASSES[criterion]
    return (Check(count, summary.format_map(ledger.counts), 1),)


def _transcript(ledger: Ledger) -> str:
    lines = [
        " | ".join(filter(None, (step[name] for name in ("phase", "role", "step", "outcome", "note"))))
        for step in ledger.steps
    ]
    lines += [f"Failure of {f.criterion}: {f.description} Evidence: {f.evidence}" for f in ledger.failures.values()]
    return "\n".join([*lines, *ledger.notes]) + "\n"
