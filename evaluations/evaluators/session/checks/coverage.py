"""Coverage: whether each question got an answer with evidence behind it."""

from collections import defaultdict

from evaluations.core.evidence import Check
from evaluations.evaluators.session.assessment import NOTICEABLE, WEAKENED, Assessment, Cap, assessed, cap
from evaluations.evaluators.session.checks.foundation import findings_foundation, findings_on_abstracts
from evaluations.evaluators.session.facts import Facts
from evaluations.evaluators.session.phrasing import aside
from evaluations.evaluators.session.reading.inventory import Inventory
from evaluations.evaluators.session.reading.questions import Question
from evaluations.evaluators.session.reading.records import Finding
from evaluations.evaluators.session.reading.words import is_english, overlap, terms
from evaluations.evaluators.shared.scales import ramp, share
from evaluations.rubrics.reflect import COVERAGE_CAP
from evaluations.text.phrasing import counted

_ADVICE = "Log two or more findings for each question, from different sources, or log the gap."


def assess(facts: Facts) -> Assessment:
    if reason := facts.lacks("findings", "sources"):
        return Assessment(unscored=reason)
    holes, backing, answers = len(facts.unanswered), _backing(facts), _answers(facts)
    questions = _questions(facts)
    most = WEAKENED if holes * 2 >= len(facts.questions) else NOTICEABLE
    return assessed(
        questions,
        answers,
        backing,
        _links(facts),
        _gaps(facts),
        _untracked(facts),
        *findings_foundation(facts),
        cap("questions", most, f"{counted(holes, 'question')} with no findings", holes),
        cap("questions", WEAKENED, "thin findings on most questions", facts.questions and questions.met < 0.5),
        cap("questions", NOTICEABLE, "thin findings on many questions", facts.questions and questions.met <= 0.7),
        cap("questions", NOTICEABLE, "having no brief to measure against", not facts.questions),
        cap("backing", WEAKENED, "findings that mostly lack a source", backing and backing.met == 0),
        cap("answers", NOTICEABLE, "a report that passes over most questions", answers and answers.met < 0.5),
        **({"questions_without_findings": holes} if facts.questions else {}),
    )


def _untracked(facts: Facts) -> Cap | None:
    untracked = not facts.records.findings and not facts.records.gaps and facts.metrics.get("report_exists")
    return cap("questions", COVERAGE_CAP, "a report with 0 findings and 0 gaps logged", untracked)


def _questions(facts: Facts) -> Check:
    if not facts.questions:
        logged = counted(len(facts.records.findings), "finding")
        met = ramp(len(facts.records.findings), 0, 4) / 2
        return Check("questions", f"state.db has {logged} and 0 questions.", met, 4, f"Set a brief. {_ADVICE}")
    if not facts.files_findings:
        met = ramp(len(facts.records.findings), 0, 2 * len(facts.questions))
        counts = f"{counted(len(facts.records.findings), 'finding')} for {counted(len(facts.questions), 'question')}"
        return Check("questions", f"state.db has {counts}, with nothing to say which is for which.", met, 4, _ADVICE)
    on_abstracts = set(findings_on_abstracts(facts))
    credit = {question.id: _support(question, facts.inventory, on_abstracts) for question in facts.questions}
    thin = [key for key, value in credit.items() if value < 1]
    finding = f"{len(credit) - len(thin):,} of {counted(len(credit), 'question')} had several findings"
    finding += f" and sound sources{aside(thin, 'not ')}."
    return Check("questions", finding, sum(credit.values()) / len(credit), 4, _ADVICE)


def _support(question: Question, inventory: Inventory, on_abstracts: set[Finding]) -> float:
    findings = [finding for finding in question.findings if not inventory.is_unfounded(finding)]
    sources = {key for finding in findings for key in inventory.usable_sources(finding)}
    if len(findings) > 1:
        return 1 if len(sources) > 1 and not on_abstracts.issuperset(findings) else 0.7
    return 0.4 * len(findings) + 0.5 * question.is_admitted


def _answers(facts: Facts) -> Check | None:
    questions = [question for question in facts.questions if question.terms]
    asked_in_english = is_english(" ".join(text for _, text in facts.records.brief.questions))
    if "report.md" in facts.unread or not questions or (asked_in_english and not facts.report.is_english):
        return None
    sections: dict[int, list[str]] = defaultdict(list)
    for passage in facts.report.argument:
        if passage.length >= 12:  # A heading over a stub answers nothing.
            sections[passage.section].append(passage.text)
    section_texts = [terms(" ".join((facts.report.titles.get(line, ""), *texts))) for line, texts in sections.items()]
    missed = [
        q.id
        for q in questions
        if not q.is_admitted and all(overlap(q.terms, section_terms) < 0.4 for section_terms in section_texts)
    ]
    finding = f"The report takes up {len(questions) - len(missed):,} of {counted(len(questions), 'question')}"
    finding += f"{aside(missed, 'not ')}."
    advice = "Give each question a passage in the report, or say why it has none."
    return Check("answers", finding, 1 - share(len(missed), len(questions)), 2, advice)


def _backing(facts: Facts) -> Check | None:
    findings = [finding for finding in facts.records.findings if not finding.is_pointer]
    known = {source.id for source in facts.records.sources}
    if not findings:
        return None
    checkable = facts.records.has("sources", "id")
    bare = [f for f in findings if not (known.intersection(f.sources) if checkable else f.sources)]
    # A few findings may be the agent's own reading of the rest.
    met = ramp(share(len(bare), len(findings)), 0.6, 0.1)
    finding = f"{len(bare):,} of {counted(len(findings), 'finding')} cited no tracked source."
    return Check("backing", finding, met, 2, "Name the sources of each finding when it is logged.")


def _links(facts: Facts) -> Check | None:
    findings = [f for f in facts.records.findings if not (f.is_pointer or f.is_from_abstract)]
    total, unlinked = len(findings), sum(not finding.has_evidence for finding in findings)
    if not total:
        return None
    if facts.metrics.get("findings_without_evidence") is None:
        return Check("evidence_links", "This state.db predates evidence units.", 1, 1.5)
    met = ramp(share(unlinked, total), 0.8, 0.1)
    finding = f"{unlinked:,} of {counted(total, 'finding')} had no evidence unit."
    return Check("evidence_links", finding, met, 1.5, "Link each finding to the evidence units behind it.")


def _gaps(facts: Facts) -> Check | None:
    gaps, silent = facts.records.gaps, [gap.id for gap in facts.silent_gaps]
    if not gaps and not facts.records.findings:
        return None
    finding = f"{len(silent):,} of {counted(len(gaps), 'gap')} stayed open unmentioned{aside(silent)}."
    advice = "Resolve each gap, or say in the report what could not be found."
    return Check("gaps", finding if gaps else "0 gaps were logged.", 1 - share(len(silent), len(gaps)), 1, advice)
