"""Lowers the criteria that rest on the sources, when those are garbled, the wrong paper, absent or abstracts."""

from evaluations.core.evidence import Check
from evaluations.evaluators.session.assessment import FAILED, NOTICEABLE, SMALL_FAULT, WEAKENED, Cap, cap
from evaluations.evaluators.session.facts import Facts
from evaluations.evaluators.session.reading.records import Finding
from evaluations.text.phrasing import counted

# The share that is unfounded, from which each ceiling holds.
_CEILINGS = ((0.9, FAILED), (0.5, WEAKENED), (0.2, NOTICEABLE), (0, SMALL_FAULT))
# An abstract is true as far as it goes, so each share costs one step less.
_ABSTRACT_CEILINGS = ((0.9, WEAKENED), (0.5, NOTICEABLE), (0.2, SMALL_FAULT))


def findings_foundation(facts: Facts) -> list[Check | Cap | None]:
    """Return a check and its ceiling for the findings that have no usable source, or nothing if all have one."""
    advice = "Log findings only from sources with sound text."
    return [*_limit("sound_findings", *_unfounded_findings(facts), advice), *_abstracts(facts)]


def report_foundation(facts: Facts) -> list[Check | Cap | None]:
    """Return the same for the report, which is written from the findings and may list other sources too."""
    listed = len(facts.inventory.in_report_unsound) + len(facts.inventory.in_report_unread)
    references = max(facts.metrics.get("report_reference_count") or 0, listed, 1)
    in_list = (listed / references, f"{listed:,} of {counted(references, 'reference')} had no usable text.")
    advice = "Cite only sources with sound text, and move the rest to Further Reading."
    return [*_limit("sound_references", *max(_unfounded_findings(facts), in_list), advice), *_abstracts(facts)]


def findings_on_abstracts(facts: Facts) -> list[Finding]:
    """Return the findings that rest only on abstracts, but for those that say so and merely supplement the rest."""
    findings = facts.records.findings
    are_supplement = sum(finding.is_from_abstract for finding in findings) * 2 <= len(findings)
    counted_findings = [finding for finding in findings if not (are_supplement and finding.is_from_abstract)]
    return list(filter(facts.inventory.rests_on_abstracts, counted_findings))


def _abstracts(facts: Facts) -> list[Check | Cap | None]:
    """Return a check and its ceiling for the findings that rest on abstracts. Failing findings, reads stand in."""
    if total := sum(bool(finding.sources) for finding in facts.records.findings):
        count, noun = len(findings_on_abstracts(facts)), "sourced finding"
    else:
        read = [source.id for source in facts.records.sources if source.is_read]
        count, total, noun = len(facts.inventory.abstracts.intersection(read)), len(read), "read source"
    if not count:
        return []
    most = next((most for least, most in _ABSTRACT_CEILINGS if count / total >= least), 0)
    finding = f"{count:,} of {counted(total, noun)} rested only on abstracts."
    check = Check(
        "full_texts", finding, 1 - count / total, 0, "Get the full text of the sources that findings rest on."
    )
    return [check, cap("full_texts", most, "resting on abstracts", most)]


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
