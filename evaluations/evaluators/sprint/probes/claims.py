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
_INPUT_KINDS = ("empty", "spaces", "invalid", "long", "duplicate")
_CLAIMS_MESSAGE = re.compile(r"(?<!no )(?<!without )(?<!500 )\b(?:error|message|validation|warning)", re.I)
_CLAIMS_REFUSAL = re.compile(r"\b(?:reject|refus|block|prevent|not (?:allowed|saved|accepted)|ignored)", re.I)
_BEFORE_QUOTED_MESSAGE = re.compile(r"(?:shows?|see|says?|displays?|expect|error|message|→|->):? (?=[\"“'‘])", re.I)


def kinds_of(claim: str) -> set[str]:
    return {kind for kind, pattern in _KINDS.items() if re.search(pattern, claim, re.I)}


def settle(ledger: Ledger, claim: str, attempts: list[Attempt]) -> None:
    """Record whether the adversarial attempts bear out a claimed edge case."""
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
    elif reason := _why_unmet(claim, [attempt for attempt in tried if attempt.kind in _INPUT_KINDS]):
        ledger.step(claim, "failed", reason)
        ledger.trail = [claim]
        ledger.fail(
            "resilience", steady(claim), f"The edge case “{claim}” does not hold. {reason}", f"Make this hold: {claim}"
        )
    else:
        ledger.step(claim, "passed", f"Adversarial paths that tried it: {len(tried)}.")


def _why_unmet(claim: str, tried: list[Attempt]) -> str:
    """Return why a claim does not hold, or "". It names no form, so one that behaves as claimed is enough."""
    if not tried:
        return ""
    introduction = _BEFORE_QUOTED_MESSAGE.search(claim)
    if introduction and (quoted := quotations(claim[introduction.end() :])):
        was_shown = any(count(attempt.text, quoted[0]) for attempt in tried)
        return "" if was_shown else f"The page did not show “{quoted[0]}”."
    if _CLAIMS_MESSAGE.search(claim) and not any(attempt.told for attempt in tried):
        return "No message appeared."
    if _CLAIMS_REFUSAL.search(claim) and not any(attempt.refused for attempt in tried):
        return "The input was accepted."
    return ""
