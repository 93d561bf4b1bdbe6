"""The checks behind the six scores."""

import re
from dataclasses import dataclass

from evaluations.core.evidence import Check, Place
from evaluations.evaluators.result import gate_verdict
from evaluations.evaluators.result.checks.audit import ITEMS, NA, YES, Answer, infers
from evaluations.evaluators.result.checks.criteria import UNMAPPED, Alignment, statements
from evaluations.evaluators.result.checks.domains import Domain
from evaluations.evaluators.result.findings import FAIL, PASS, UNVERIFIED, listed
from evaluations.evaluators.result.gate.consistency import has_methodology
from evaluations.evaluators.result.package.contents import Package
from evaluations.evaluators.result.writeup.prose import Sentence
from evaluations.evaluators.result.writeup.stance import mentioning, stating
from evaluations.evaluators.result.writeup.statistics import INTERVAL, N, P

_COST = {"LOW": 0.7, "MEDIUM": 0.45, "HIGH": 0.0}
_JUSTIFIES = (
    r"because|since|justif\w+|rationale|appropriate|suit(?:s|ed|able)|chosen|chose|so (?:we|an?|the)|as the|robust to"
)
_ASSUMES = (
    r"assum\w+|(?:appropriate|suitable|valid) (?:for|when|if)|(?:is|are) (?:continuous|independent|ordinal|skewed)"
)
_LIMITS = (
    r"limitations?|caveats?|caution|limited|cannot|can't|may not|might not|not (?:imply"
    r"|establish|prove|generali\w+|causal)"
    r"|observational|small sample|bias(?:ed)?|unmeasured|(?:single|only one"
    r"|one) (?:site|centre|center|season|batch|year)"
)
_WEIGHS = (
    r"alternativ\w+|sensitivity|could (?:also )?(?:be|explain|reflect)|may (?:also )?(?:be"
    r"|explain|reflect)|future|further"
)
_WEIGHS += r"|next steps?|rather than|instead of|confound\w+|replicat\w+|follow-up|considered"


@dataclass(frozen=True)
class Facts:
    package: Package
    gate: gate_verdict.Gate
    answers: dict[str, Answer]
    alignment: Alignment
    domain: Domain

    def saying(self, pattern: str, affirmed: bool = False) -> list[Sentence]:
        find = stating if affirmed else mentioning
        return find(re.compile(rf"\b(?:{pattern})\b", re.I), self.package.sentences)


def _has(key: str, thing: str, found: object, weight: float, advice: str) -> Check:
    sentences = [s for s in found if isinstance(s, Sentence)] if isinstance(found, list) else []
    places = tuple(Place(s.file, s.line, f"Gives {thing}.", helps=True) for s in sentences[:3] if s.line)
    where = f" ({places[0].file}:{places[0].line})" if places else ""
    finding = f"It gives {thing}{where}." if found else f"It does not give {thing}."
    return Check(key, finding, float(bool(found)), weight, advice, places)


def _gate(facts: Facts, name: str, weight: float) -> list[Check]:
    met = {PASS: 1.0, UNVERIFIED: 0.5, FAIL: 0.0}.get(facts.gate.outcome(name))
    faults = [finding for finding in facts.gate.findings[name] if finding.is_fault]
    places = tuple(Place(f.file, f.line, f.text) for f in faults[:10] if f.line)
    key, advice = re.sub(r"\W", "_", name.lower()), faults[0].fix if faults else ""
    return [] if met is None else [Check(key, facts.gate.told(name, 1), met, weight, advice, places)]


def _audited(facts: Facts, key: str, weight: float) -> list[Check]:
    item_answer, (title, advice) = facts.answers[key], ITEMS[key]
    met = 1 if item_answer.answer == YES else _COST.get(item_answer.severity, 0)
    return [] if item_answer.answer == NA else [Check(key, f"{title}: {item_answer.finding}", met, weight, advice)]


def accuracy(facts: Facts) -> list[Check]:
    weights = {
        gate_verdict.TRACEABILITY: 2,
        gate_verdict.METHODS: 2,
        gate_verdict.FABRICATION: 3,
        gate_verdict.INPUTS: 2,
    }
    weights |= {gate_verdict.REFERENCES: 2, gate_verdict.REPRODUCTION: 3}
    return [check for name, weight in weights.items() for check in _gate(facts, name, weight)]


def completeness(facts: Facts) -> list[Check]:
    package, alignment = facts.package, facts.alignment
    kinds = {claim.statistic for claim in package.claims}
    checks = [_has("method", "its method", has_methodology(package), 2, "Describe the method.")]
    if alignment.criteria:
        share = 1 - len(alignment.uncovered) / len(alignment.criteria)
        finding = f"No result covers {listed(alignment.uncovered, 3)}." if share < 1 else "Each criterion is covered."
        checks.append(Check("coverage", finding, share, 2, "Report a result for each criterion."))
    if facts.gate.is_research:
        return checks + _gate(facts, gate_verdict.REFERENCES, 2)
    sized = N in kinds or facts.saying(r"\d[\d,]* (?:\w+ )?(?:rows|\w{3,}s)|rows: \d+")
    labels = " ".join(claim.label for claim in package.claims).replace("_", " ")
    spread = (
        INTERVAL in kinds
        or re.search(r"\b(?:se|sem|sd|std\w*|iqr|lower)\b", labels, re.I)
        or any(re.search(r"± ?\d", sentence.text) for sentence in package.sentences)
    )
    checks += [
        _has("size", "its sample size", sized, 1, "Report the sample size."),
        _has("uncertainty", "an interval or a spread", spread, 2.5, "Report a confidence interval for each estimate."),
        *_gate(facts, gate_verdict.TRACEABILITY, 1),
    ]
    if P in kinds:
        effect = kinds - {P, N}
        checks.append(
            _has("effect", "an effect's size", effect, 1, "Report the size of each effect beside its p-value.")
        )
    return checks


def robustness(facts: Facts) -> list[Check]:
    weights = {"multiple": 2, "assumptions": 2, "confounders": 2, "power": 1.5, "batch": 1.5, "outliers": 1.5}
    checks = [check for key, weight in weights.items() for check in _audited(facts, key, weight)]
    second = facts.saying(
        r"sensitivity|robustness|bootstrap\w*|cross[- ]validat\w+|hold-?out|held-out|cross-check\w*", True
    )
    advice = "Check the result a second way, such as on held-out data or without outliers."
    # A descriptive analysis is asked few of the questions, so one concern must not fail it.
    is_valid = FAIL not in (facts.gate.outcome(gate_verdict.METHODS), facts.gate.outcome(gate_verdict.INPUTS))
    finding = "Nothing shows its method to be invalid." if is_valid else "The code does not do what the text says."
    valid = Check("valid", finding, float(is_valid), 1 if infers(facts.package) else 3)
    return [*checks, valid, _has("second_look", "a second check", second, 0.5, advice)]


def relevance(facts: Facts) -> list[Check]:
    alignment = facts.alignment
    unmapped = [result for result, criterion in alignment.mapped.items() if criterion == UNMAPPED]
    finding = f"UNMAPPED: {listed(unmapped, 3)}." if unmapped else "Every result maps to a criterion."
    share = 1 - len(alignment.uncovered) / max(len(alignment.criteria), 1)
    return [
        Check("answers", "", float(alignment.on_topic > 0), 3, "Report the result that the question asks for."),
        Check("mapped", finding, alignment.on_topic, 2, "Drop or explain the results that answer no criterion."),
        Check("covered", f"{share:.0%} of the criteria are covered.", share, 3, "Report a result for each criterion."),
        _has("question", "its question", alignment.is_stated, 1, "State the question."),
        _has("answer", "a finding in words", statements(facts.package), 1, "Answer the question in a sentence."),
    ]


def methodology(facts: Facts) -> list[Check]:
    tools = (
        r"pandas|numpy|scipy|statsmodels|scikit-learn|sklearn|python|(?-i:R) \d"
        r"|librar\w+|packages?|pubmed|scopus|embase"
    )
    checks = [
        _has("method", "its method", has_methodology(facts.package), 3, "Describe the method."),
        _has("justified", "a reason for its method", facts.saying(_JUSTIFIES), 2, "Say why the method suits the data."),
        _has("tools", "its tools", facts.saying(tools), 0.5, "Name the libraries, with their versions."),
        *_gate(facts, gate_verdict.METHODS, 1),
    ]
    verified = [
        Check(c.key, c.finding, float(c.met == 1), c.weight, c.advice) for c in _audited(facts, "assumptions", 3)
    ]
    return checks + verified + ([] if facts.gate.is_research else _audited(facts, "reproducibility", 2))


def critical_reflection(facts: Facts) -> list[Check]:
    denied = re.compile(
        r"\b(?:no|without) (?:\w+ )?(?:limitations?|caveats?|assumptions?)|^(?:\w+: )?(?:none|n/a|todo|tbd)\b", re.I
    )

    def told(pattern: str, section: str) -> list[Sentence]:
        under = [s for s in facts.package.sentences if re.search(section, s.section, re.I)]
        sentences = dict.fromkeys([*under, *facts.saying(pattern)])
        return [s for s in sentences if len(s.text.split()) >= 4 and not denied.search(s.text)]

    assumed, limits = told(_ASSUMES, "assumption"), told(_LIMITS, "limitation|caveat|threats|weakness")
    return [
        Check("reflects", "", float(bool(assumed or limits)), 3, "State the assumptions and the limitations."),
        _has("assumptions", "its assumptions", assumed, 2, "State what the method assumes."),
        _has("limitations", "a limitation", limits, 2, "Discuss what limits the conclusion."),
        _has("more_limitations", "several limitations", limits[1:], 1.5, "Discuss the limits of both data and method."),
        _has(
            "alternatives", "alternatives or next steps", told(_WEIGHS, "future|next"), 1.5, "Weigh other explanations."
        ),
    ]


def checks_of(facts: Facts) -> dict[str, tuple[Check, ...]]:
    runs = (accuracy, completeness, robustness, relevance, methodology, critical_reflection)
    checks = {run.__name__: run(facts) for run in runs}
    for expectation in facts.domain.expects if facts.package.is_english else ():
        sentences = facts.saying(expectation.words, affirmed=True)
        checks[expectation.dimension].append(
            _has("domain", expectation.title, sentences, 0.75, f"Report {expectation.title}.")
        )
    # What falls short leads the score's evidence.
    return {key: tuple(sorted(expectation, key=lambda check: check.met)) for key, expectation in checks.items()}


def unscored(facts: Facts) -> dict[str, str]:
    if not facts.package.is_english:
        worded = ("completeness", "robustness", "relevance", "methodology", "critical_reflection")
        return dict.fromkeys(worded, "The rules read only English, and the write-up is not.")
    reasons = {}
    if facts.gate.is_research:
        reasons["robustness"] = "It rests on other people's studies, whose soundness rules cannot judge."
    if not facts.alignment.is_stated and not (facts.alignment.question and facts.alignment.on_topic):
        reasons["relevance"] = "No question or criteria are stated, and none can be inferred from a title."
    return reasons


def ceilings(facts: Facts) -> dict[str, tuple[float, str]]:
    gate = facts.gate
    limits: dict[str, tuple[float, str]] = {}
    if gate.reliability == "UNRELIABLE":
        limits["accuracy"] = (3, "The sources are UNRELIABLE.")
    elif gate.faults:
        limits["accuracy"] = (7, "Some of it could not be verified.")
    elif gate.outcome(gate_verdict.REPRODUCTION) != PASS:
        limits["accuracy"] = (9, "The numbers were not computed again.")
    if not facts.alignment.on_topic:
        limits["relevance"] = (2, "No result bears on the question.")
    if not has_methodology(facts.package):
        limits["methodology"] = (3, "No method is described.")
    elif not facts.saying(_JUSTIFIES):
        limits["methodology"] = (6, "The choice of method is not justified.")
    return limits
