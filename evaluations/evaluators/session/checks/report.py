"""Report Quality: whether the report is whole, cited where it needs to be, and true to its own records."""

import re

from evaluations.core.evidence import Check, Place
from evaluations.evaluators.session.assessment import (
    NOTICEABLE,
    SMALL_FAULT,
    WEAKENED,
    Assessment,
    assessed,
    cap,
)
from evaluations.evaluators.session.checks.foundation import report_foundation
from evaluations.evaluators.session.context import FINANCIAL
from evaluations.evaluators.session.facts import Facts
from evaluations.evaluators.session.phrasing import aside, lines, some
from evaluations.evaluators.session.reading.prose import BODY, FURTHER, METHOD, REFERENCES, SUMMARY, Passage
from evaluations.evaluators.shared.scales import ramp, share
from evaluations.text.phrasing import counted

_MARKER = re.compile(r"[\[【]\^?([1-9]\d{0,2}(?: ?[,;，\-–—] ?\^?\d{1,3}){0,50})[\]】]")
_OTHER_CITATION = re.compile(r"https?://|\[\^\w|(?:[A-Z][a-z]{1,30}|al\.)(?:, | \()(?:19|20)\d\d[a-z]?[);]")
_FIGURE = re.compile(
    r"\d ?(?:%|°|(?:[kcm]?[mgl]|[kMG]Wh?|times|million|billion)\b)|[$€£]\d|\d[.,]\d|\b(?!(?:19|20)\d\d\b)\d{2,}\b"
)
_ATTRIBUTION = re.compile(r"\b(?:found|showed|shows?|reported|measured|concluded|according to)\b")
_SIGNPOST = re.compile(r"\W*(?:In (?:summary|sum|short|conclusion)|Overall|Taken together|This (?:section|report))\b")
_CONFLICT = re.compile(
    r"\b(?:contradict|disagree|conflicting|conflicts? with|inconsistent|disput|at odds|fail\w* to replicate"
    r"|mixed (?:results|evidence|findings))"
)
_CONTRAST = re.compile(rf"{_CONFLICT.pattern}|\b(?:(?:in|by) contrast|whereas|on the other hand|contrary to|tension)")
_WORDS_A_QUESTION = 50
_LONGER = "Write at least a full paragraph on each question."


def assess(facts: Facts) -> Assessment:
    if reason := facts.unread.get("report.md"):
        return Assessment(unscored=reason)
    claims = [passage for passage in facts.report.within(BODY) if _needs_citation(passage)]
    bare = [passage for passage in claims if not _is_cited(passage)]
    length = sum(passage.length for passage in facts.report.argument)
    if length < 10:
        return assessed(Check("length", f"The report's body has {counted(length, 'word')}.", 0, 1, _LONGER))
    support, references, structure = _support(facts, claims, bare), _references(facts), _structure(facts)
    fullness, phantoms = _length(facts, length), counted(len(facts.phantoms), "phantom reference")
    return assessed(
        support,
        references,
        structure,
        _read_counts(facts),
        _conflicts(facts),
        _figures(facts),
        fullness,
        *report_foundation(facts),
        cap("length", WEAKENED, "so short a report", fullness and fullness.met < 0.5),
        cap("length", NOTICEABLE, "so short a report", fullness),
        cap("structure", SMALL_FAULT, "a missing part", structure.met < 1),
        cap("support", WEAKENED, "claims that mostly go uncited", support.met == 0),
        cap("support", NOTICEABLE, "many uncited claims", support.met < 0.5),
        cap("references", NOTICEABLE if references.met else WEAKENED, phantoms, facts.phantoms),
        cap("read_counts", NOTICEABLE, "a false read count", facts.false_claims),
        report_passages_unsourced=len(bare),
    )


def _length(facts: Facts, length: int) -> Check | None:
    """More words earn nothing, so this has no weight and acts only through its caps."""
    wanted = _WORDS_A_QUESTION * min(max(len(facts.questions), 1), 8)
    finding = f"The report's body has {length} words, where the brief needs {wanted}."
    return Check("length", finding, length / wanted, 0, _LONGER) if length < wanted else None


def phantom_lines(facts: Facts) -> list[int]:
    missing = set(facts.phantoms)
    passages = [p for p in facts.report.passages if missing and p.part not in (REFERENCES, FURTHER)]
    return [number for passage in passages for number, text in passage.lines if _cites_any(text, missing)]


def _cites_any(text: str, numbers: set[int]) -> bool:
    parts = (re.findall(r"\d+", part) for marker in _MARKER.findall(text) for part in re.split("[,;，]", marker))
    return any(not numbers.isdisjoint(range(int(part[0]), int(part[-1]) + 1)) for part in parts)


def _is_cited(passage: Passage) -> bool:
    return bool(_MARKER.search(passage.text) or _OTHER_CITATION.search(passage.text))


def _needs_citation(passage: Passage) -> bool:
    # A recap needs none. Nor does a short passage with no figure or attribution, which only leads on.
    if _is_cited(passage):
        return True
    if _SIGNPOST.match(passage.text) or passage.length < 10:
        return False
    return passage.length >= 50 or bool(_FIGURE.search(passage.text) or _ATTRIBUTION.search(passage.text))


def _support(facts: Facts, claims: list[Passage], bare: list[Passage]) -> Check:
    weight, advice = 1.5 if facts.context.domain == FINANCIAL else 3, "Cite each passage that states a fact."
    if not claims:
        cited = sum(map(_is_cited, facts.report.argument))
        return Check("support", f"{counted(cited, 'passage')} cited a source.", min(cited, 1), weight, advice)
    where = f" (not {lines([passage.line for passage in bare])})" if bare else ""
    finding = f"{len(claims) - len(bare):,} of {counted(len(claims), 'factual passage')} cited a source{where}."
    places = tuple(Place("report.md", passage.line, "States facts with no citation.") for passage in bare[:20])
    return Check("support", finding, ramp(share(len(bare), len(claims)), 0.7, 0.05), weight, advice, places)


def _references(facts: Facts) -> Check:
    cited, advice = facts.metrics.get("report_unique_citations") or 0, "List every cited number under References."
    if not cited:
        linked = sum(map(_is_cited, facts.report.argument))
        met = (1 if facts.report.within(REFERENCES) else 0.5) if linked else 0
        return Check(
            "references",
            f"The report cites by link or name in {counted(linked, 'passage')}, and never by number.",
            met,
            3,
            advice,
        )
    finding = f"References lists {cited - len(facts.phantoms):,} of {counted(cited, 'cited number')}"
    places = tuple(Place("report.md", n, "Cites a number that is not listed.") for n in phantom_lines(facts)[:20])
    met = ramp(share(len(facts.phantoms), cited), 0.2, 0)
    return Check("references", f"{finding}{aside(facts.phantoms, 'not ')}.", met, 3, advice, places)


def _structure(facts: Facts) -> Check:
    report, listed = facts.report, facts.metrics.get("report_reference_count") or 0
    sections = {passage.section for passage in report.within(BODY) if passage.section}
    parts = {
        "topic sections": len(sections) >= (1 if len(facts.questions) in (1, 2) else 2),
        "References": bool(listed or report.within(REFERENCES)),
    }
    if report.is_english:
        parts |= {"Key Findings": bool(report.within(SUMMARY)), "Methodology": bool(report.within(METHOD))}
        read = facts.metrics.get("sources_with_notes")
        if read is not None and listed > read:  # Some references cannot have been read.
            parts["Further Reading"] = bool(report.within(FURTHER))
    absent = [name for name, present in parts.items() if not present]
    finding = f"The report has {len(parts) - len(absent)} of {len(parts)} expected parts{aside(absent, 'no ')}."
    advice = f"Add {some(absent, 5)}."
    return Check("structure", finding, 1 - share(len(absent), len(parts)), 2, advice)


def _read_counts(facts: Facts) -> Check | None:
    if not facts.records.has("sources", "is_read") or not facts.report.is_english:
        return None
    advice = "State in Methodology how many sources were read in full, from state.db."
    if not facts.claims:
        return Check("read_counts", "The report states 0 read counts.", 0.3, 1, advice)
    shown = facts.false_claims or facts.claims
    finding = f"The read count at {lines([shown[0].line])} is {'wrong' if facts.false_claims else 'right'}."
    places = tuple(Place("report.md", c.line, f"States {c.number}.", not facts.false_claims) for c in shown[:20])
    return Check("read_counts", finding, 0 if facts.false_claims else 1, 1, advice, places)


def _conflicts(facts: Facts) -> Check | None:
    logged = sum(bool(_CONFLICT.search(finding.text.lower())) for finding in facts.records.findings)
    if not logged or not facts.report.is_english:
        return None
    aired = [p.line for p in facts.report.passages if p.part != REFERENCES and _CONTRAST.search(p.text.lower())]
    finding = f"{counted(logged, 'finding')} noted a conflict, and {counted(len(aired), 'passage')} weighed one."
    places = tuple(Place("report.md", line, "Weighs a disagreement.", helps=True) for line in aired[:5])
    return Check("conflicts", finding, min(len(aired), 1), 1.5, "Say where sources disagree, and why.", places)


def _figures(facts: Facts) -> Check | None:
    body = facts.report.within(BODY)
    if facts.context.domain != FINANCIAL or not body:
        return None
    sections = {passage.section for passage in body}
    with_data = {passage.section for passage in body if _FIGURE.search(_MARKER.sub("", passage.text))}
    finding = f"{len(with_data):,} of {counted(len(sections), 'section')} gave figures."
    met = ramp(share(len(with_data), len(sections)), 0, 0.7)
    return Check("figures", finding, met, 1.5, "Give the figures behind each financial claim.")
