"""Matches edge cases that a contract claims in prose to the adversarial paths that try them."""

import re

from evaluations.evaluators.sprint.browser.view import count
from evaluations.evaluators.sprint.browser.watch import steady
from evaluations.evaluators.sprint.contract.grammar import quotations
from evaluations.evaluators.sprint.ledger import Ledger
from evaluations.evaluators.sprint.probes.adversary import Attempt

_KINDS = {
    "empty": r"\b(?:empty|blank|missing)\b(?! (?:state|list|results?|table|page|cart|data))|required field",
    "spaces": r"white ?space|only spaces",
    "invalid": r"invalid|malformed|negative|non-numeric|bad (?:e-?mail|format|input|date)",
    "markup": r"\b(?:xss|html|markup|script|escap(?:ed|es|ing)|saniti[sz]\w+)\b",
    "long": r"\blong\b|max(?:imum)?[ -]?length",
    "unicode": r"unicode|emoji|special char|accent|non-ascii|apostrophe",
    "duplicate": r"duplicate",
    "refresh": r"\b(?:refresh|reload)",
    "history": r"\bback\b.{0,12}\b(?:forward|button|navigation)|browser back",
}
_INPUTS = ("empty", "spaces", "invalid", "long", "duplicate")
_TELLS = re.compile(r"(?<!no )(?<!without )(?<!500 )\b(?:error|message|validation|warning)", re.I)
_REFUSES = re.compile(r"\b(?:reject|refus|block|prevent|not (?:allowed|saved|accepted)|ignored)", re.I)
_SAYS = re.compile(r"(?:shows?|see|says?|displays?|expect|error|message|→|->):? (?=[\"“'‘])", re.I)


def kinds_of(claim: str) -> set[str]:
    return {kind for kind, pattern in _KINDS.items() if re.search(pattern, claim, re.I)}


def settle(ledger: Ledger, claim: str, attempts: list[Attempt]) -> None:
    kinds = kinds_of(claim)
    tried = [attempt for attempt in attempts if attempt.kind in kinds]
    if not tried:
        ledger.counts["edge_cases_unproven"] += 1
        ledger.step(claim, "unproven", "No adversarial path tries this. Write it as steps to have it tried.")
        ledger.note(f"Unproven edge case: {claim.rstrip('.')}.")
        return
    ledger.counts["edge_cases_tried"] += 1
    if not all(attempt.passed for attempt in tried):
        ledger.step(claim, "failed", "An adversarial path that tries this failed.")
    elif miss := _miss(claim, [attempt for attempt in tried if attempt.kind in _INPUTS]):
        ledger.step(claim, "failed", miss)
        ledger.trail = [claim]
        ledger.fail(
            "resilience", steady(claim), f"The edge case “{claim}” does not hold. {miss}", f"Make this hold: {claim}"
        )
    else:
        ledger.step(claim, "passed", f"Adversarial paths that tried it: {len(tried)}.")


def _miss(claim: str, tried: list[Attempt]) -> str:
    """A claim does not say which form it means, so one that behaves as claimed is enough."""
    if not tried:
        return ""
    if (says := _SAYS.search(claim)) and (quoted := quotations(claim[says.end() :])):
        return "" if any(count(a.text, quoted[0]) for a in tried) else f"The page did not show “{quoted[0]}”."
    if _TELLS.search(claim) and not any(attempt.told for attempt in tried):
        return "No message appeared."
    return "The input was accepted." if _REFUSES.search(claim) and not any(a.refused for a in tried) else ""
