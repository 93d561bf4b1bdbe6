"""Turns the ledger into evidence."""

from collections import Counter

from evaluations.evaluators.sprint.contract import Contract
from evaluations.evaluators.sprint.ledger import Ledger
from evaluations.evidence import Check, Evidence, Examined
from evaluations.files import File
from evaluations.report import Bug, Recommendation

# For each criterion: the count that shows it was examined, and what is said when it passes.
_PASSES = {
    "functional": ("criteria_proven", "Criteria proven: {criteria_proven}. Writes confirmed: {writes_confirmed}."),
    "visual": ("views_audited", "Views audited with no layout fault: {views_audited}."),
    "resilience": ("paths_tried", "Adversarial paths withstood: {paths_tried}."),
    "console_clean": ("steps_watched", "Steps with no new console error or failed request: {steps_watched}."),
}
_METRICS = (
    *("criteria_total", "criteria_proven", "writes_confirmed", "views_audited", "paths_tried"),
    *("edge_cases_tried", "edge_cases_unproven", "console_errors", "failed_requests", "known_errors"),
)


def conclude(contract: Contract, ledger: Ledger, blocked: str = "") -> Examined:
    text, reason = ledger.mask(contract.text), ledger.clean(blocked, 1000)
    checks = {} if blocked else _checks(ledger)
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
        unscored={key: reason or "The examination did not get this far." for key in _PASSES if key not in checks},
        metrics={} if blocked else {name: ledger.counts[name] for name in _METRICS},
        details=details,
        bugs=tuple(Bug(f.description, f.reproduction, key=f.key) for f in failures),
        recommendations=tuple(map(Recommendation, dict.fromkeys(f.fix for f in failures))),
        documents={"contract.md": text, "transcript.txt": reason or _transcript(ledger)},
    )
    contents = {"contract.md": text.encode(), **ledger.screenshots}
    return Examined(evidence, {path: File.of(path.rpartition("/")[2], data) for path, data in contents.items()})


def _checks(ledger: Ledger) -> dict[str, tuple[Check, ...]]:
    counts = Counter(ledger.counts)
    if not ledger.failures:
        for criterion, (count, _) in _PASSES.items():
            if not counts[count]:
                fix = "Name a page in the contract that can be loaded afresh."
                ledger.fail(criterion, "unexamined", "No page could be examined for this, so it is unproven.", fix)
    checks = {}
    for criterion, (count, summary) in _PASSES.items():
        if failures := [failure for failure in ledger.failures.values() if failure.criterion == criterion]:
            checks[criterion] = tuple(Check(f.key, f.description, 0, advice=f.fix) for f in failures)
        elif counts[count]:
            checks[criterion] = (Check(count, summary.format_map(counts), 1),)
    return checks


def _transcript(ledger: Ledger) -> str:
    lines = [
        " | ".join(filter(None, (step[name] for name in ("phase", "role", "step", "outcome", "note"))))
        for step in ledger.steps
    ]
    lines += [f"Failure of {f.criterion}: {f.description} Evidence: {f.evidence}" for f in ledger.failures.values()]
    return "\n".join([*lines, *ledger.notes]) + "\n"
