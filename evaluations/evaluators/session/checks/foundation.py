"""Lowers the criteria that rest on the sources, when those are garbled, the wrong paper or were never fetched."""

from evaluations.evaluators.session.assessment import FAILED, NOTICEABLE, SMALL_FAULT, WEAKENED, Cap, cap
from evaluations.evaluators.session.facts import Facts
from evaluations.evidence import Check
from evaluations.phrasing import counted

# The share that is unfounded, from which each ceiling holds.
_CEILINGS = ((0.9, FAILED), (0.5, WEAKENED), (0.2, NOTICEABLE), (0, SMALL_FAULT))


def findings_foundation(facts: Facts) -> list[Check | Cap | None]:
    """Return a check and its ceiling for the findings that have no usable source, or nothing if all have one."""
    return _limit("sound_findings", *_unfounded_findings(facts), "Log findings only from sources with sound text.")


def report_foundation(facts: Facts) -> list[Check | Cap | None]:
    """Return the same for the report, which is written from the findings and may list other sources too."""
    listed = len(facts.inventory.in_report_unsound) + len(facts.inventory.in_report_unread)
    references = max(facts.metrics.get("report_reference_count") or 0, listed, 1)
    in_list = (listed / references, f"{listed:,} of {counted(references, 'reference')} had no usable text.")
    advice = "Cite only sources with sound text, and move the rest to Further Reading."
    return _limit("sound_references", *max(_unfounded_findings(facts), in_list), advice)


def _unfounded_findings(facts: Facts) -> tuple[float, str]:
    """Return the share of findings with no usable source, in a sentence too. Failing findings, reads stand in."""
    if sourced := [finding for finding in facts.records.findings if finding.sources]:
        count, total, noun = sum(map(facts.inventory.is_unfounded, sourced)), len(sourced), "sourced finding"
    else:
        read = [source.id for source in facts.records.sources if source.is_read]
        count, total, noun = len(facts.inventory.unusable.intersection(read)), len(read), "read source"
    return count / max(total, 1), f"{count:,} of {counted(total, noun)} had no usable text to rest on."


def _limit(key: str, unfounded: float, finding: str, advice: str) -> list[Check | Cap | None]:
    if not unfounded:
        return []
    most = next(most for least, most in _CEILINGS if unfounded >= least)
    fault = "resting on sources that are garbled, the wrong paper or not downloaded"
    # Sound sources earn their credit under Source Quality, so this has no weight and acts only through its ceiling.
    return [Check(key, finding, 1 - unfounded, 0, advice), cap(key, most, fault)]
