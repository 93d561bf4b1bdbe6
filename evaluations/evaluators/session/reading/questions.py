"""Ties findings and gaps to the brief's questions."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from evaluations.evaluators.session.reading.prose import LIMITS, REFERENCES, Prose
from evaluations.evaluators.session.reading.records import Brief, Finding, Gap, Records
from evaluations.evaluators.session.reading.words import overlap, terms
from evaluations.text.negation import NEGATION
from evaluations.text.sentences import split_sentences

_NUMBERED = re.compile(r"\b(?:r?q|question )(\d{1,3})\b", re.I)
_ADMISSION = re.compile(
    r"\b(?:gaps?|unresolved|unanswered|unknown|unclear|open|thin|scarce|sparse|lack\w*|limit\w*|missing|none"
    rf"|nothing|little|few)\b|{NEGATION}",
    re.I,
)


@dataclass(frozen=True)
class Question:
    id: str
    terms: frozenset[str]  # Those that tell it from the other questions.
    findings: tuple[Finding, ...]
    is_admitted: bool  # A documented gap says that its evidence is wanting.


def read_questions(records: Records, documented: Iterable[Gap]) -> list[Question]:
    asked = {key: terms(text) for key, text in records.brief.questions}
    spread = Counter(term for question_terms in asked.values() for term in question_terms)
    topic = {term for term, times in spread.items() if times > max(1, len(asked) / 2)}
    filed: dict[str, dict[str, Finding]] = {key: {} for key in asked}
    for finding in records.findings:
        for key in _filed_under(finding, asked) | _merged_from(finding, records.brief, asked):
            filed[key].setdefault(finding.text.casefold() or finding.id, finding)  # One logged twice is still one.
    admitted = {key for gap in documented for key in _filed_under(gap, asked)}
    return [
        Question(k, question_terms - topic or question_terms, tuple(filed[k].values()), k in admitted)
        for k, question_terms in asked.items()
    ]


def _filed_under(row: Finding | Gap, asked: dict[str, frozenset[str]]) -> set[str]:
    if len(asked) == 1:
        return set(asked)
    return _named(row.question_id, asked) or _named(row.question, asked)


def _merged_from(finding: Finding, brief: Brief, asked: dict[str, frozenset[str]]) -> set[str]:
    """Return the questions whose duplicate findings were merged into this one."""
    if not finding.merged_from:
        return set()
    keys, labels = set(), f"; {finding.merged_from};"
    # The list is joined by semicolons, which a question may hold too. So whole questions are taken out first.
    for key, text in sorted(brief.questions, key=lambda question: -len(question[1])):
        while f"; {text};" in labels:
            keys.add(key)
            labels = labels.replace(f"; {text};", ";")
    for label in labels.split(";"):
        keys |= _named(label.strip(), asked)
    return keys


def _named(label: str, asked: dict[str, frozenset[str]]) -> set[str]:
    """Return the questions that a label means: by id, by number, or by the closest wording."""
    keys = list(asked)
    if exact := {key for key in keys if key.casefold() == label.casefold()}:
        return exact
    wording = terms(label)
    if same := {key for key in keys if wording and asked[key] == wording}:
        return same
    numbers = [int(number) for number in _NUMBERED.findall(f"Q{label}" if label.isdecimal() else label)]
    if numbered := {f"Q{n}" if f"Q{n}" in asked else keys[n - 1] for n in numbers if 0 < n <= len(keys)}:
        return numbered
    fit = {key: (len(wording & asked[key]), overlap(asked[key], wording)) for key in keys}
    best = max(keys, key=fit.__getitem__, default=None)
    return {best} if best and max(overlap(wording, asked[best]), fit[best][1]) >= 0.6 else set()


def documented_gaps(records: Records, report: Prose, journal: Prose) -> list[Gap]:
    """Return the open gaps that the report or the journal owns up to."""
    open_gaps = [gap for gap in records.gaps if gap.is_open]
    if not open_gaps:
        return []
    admissions = [
        sentence
        for prose in (report, journal)
        for passage in prose.passages
        for sentence in split_sentences(passage.text)
        if passage.part == LIMITS or (passage.part != REFERENCES and _admits(sentence, prose))
    ]
    admitted = [(set(re.findall(r"\b(?:gap-|q)\d+\b", text.lower())), terms(text)) for text in admissions]
    return [gap for gap in open_gaps if _is_mentioned(gap, admitted)]


def _admits(sentence: str, prose: Prose) -> bool:
    return not prose.is_english or bool(_ADMISSION.search(sentence))


def _is_mentioned(gap: Gap, said: list[tuple[set[str], frozenset[str]]]) -> bool:
    subject, names = terms(_ADMISSION.sub(" ", gap.text)), {gap.id.lower(), gap.question_id.lower()}
    needed = min(len(subject), max(2, min(4, len(subject) // 2)))
    return any(names & ids or 0 < needed <= len(subject & admitted_terms) for ids, admitted_terms in said)
