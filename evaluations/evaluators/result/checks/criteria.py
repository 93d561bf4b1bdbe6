"""Maps each result to what the analysis set out to answer."""

import re
from dataclasses import dataclass

from evaluations.evaluators.result.package.contents import Package
from evaluations.evaluators.result.writeup.claims import RESULT_SECTION, Claim
from evaluations.evaluators.result.writeup.prose import Sentence, words
from evaluations.evaluators.result.writeup.statistics import INTERVAL, N, P, R
from evaluations.text.words import FUNCTION_WORDS

UNMAPPED = "UNMAPPED"
_ASKING = r"(?:(?:analysis|research|business) )?(?:task|questions?|objectives?|goals?|aims?|purpose|hypothes[ie]s)"
_ASKS = re.compile(
    rf"^{_ASKING}:|\?\"?$|\b(?:we|this \w+) (?:\w+ )?(?:ask|test|examine|investigate"
    rf"|assess|evaluate|check)\w* (?:whether|if|how)"
    r"|\b(?:goal|aim|objective|purpose|task|question) (?:\w+ ){0,3}(?:is|was) |\b(?:set out|wanted) to\b",
    re.I,
)
_FILLER = FUNCTION_WORDS | words(
    "analysis task question result results data report value values csv json readme using use"
)
# What a question asks for, and the results that answer it.
_TOPICS = (
    ("statistical significance", r"significan|\btest|whether|hypothes|\?", r"p-value|statistic|chi-square|Bayes"),
    (
        "the strength of the association",
        r"correlat|associat|relat|link|depend|predict|vary|\b(?:go(?:es)? with|higher|lower|more|less)\b",
        r"correlation|R²|slope|ratio|Cram",
    ),
    (
        "the size of the effect",
        r"differ|compar|effect|affect|chang|increas|reduc|improv|higher|lower|more|rais|faster",
        r"mean|median|deviation|Cohen|eta|ratio|slope",
    ),
    ("predictive performance", r"predict|classif|forecast|detect|model", r"AUC|F1|accuracy|RMSE|R²"),
    ("risk and return", r"risk|perform|strateg|return", r"Sharpe|drawdown|deviation"),
)
_MOST_ROWS = 60


@dataclass(frozen=True)
class Alignment:
    question: list[str]
    is_stated: bool  # As opposed to taken from a title.
    criteria: list[str]
    mapped: dict[str, str]  # Criteria by result.
    uncovered: list[str]
    on_topic: float  # The share of the results that bear on the question itself.

    @property
    def table(self) -> list[dict[str, str]]:
        rows = sorted(self.mapped.items(), key=lambda row: row[1] != UNMAPPED)
        more = [(f"{len(rows) - _MOST_ROWS:,} more results", "Not listed")] if len(rows) > _MOST_ROWS else []
        rows = [*rows[:_MOST_ROWS], *more, *(("UNCOVERED", criterion) for criterion in self.uncovered)]
        return [{"result": result, "criterion": criterion} for result, criterion in rows]


def stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:5] for word in words(text) - _FILLER if not word.isdigit()}


def statements(package: Package) -> list[Sentence]:
    """Findings that are put in words."""
    return [s for s in package.sentences if RESULT_SECTION.search(f"{s.section} {s.file}") and len(s.text.split()) > 4]


def align(package: Package) -> Alignment:
    prose = [s for s in package.sentences if not s.is_reference]
    given = [
        s.text[:200]
        for s in prose
        if re.search(r"(?<!clusion )criteria", f"{s.section} {s.file}", re.I) and s.text[-1:] != ":"
    ]
    under = re.compile(rf"(?:^|/ ){_ASKING}(?:$|\.\w+$| /)", re.I)
    asked = [s.text[:300] for s in prose if _ASKS.search(s.text) or under.search(s.section) or under.search(s.file)]
    titles = [page.headings[0] for page in package.pages if page.headings]
    asked += [heading for page in package.pages for heading in page.headings if heading.endswith("?")]
    question = (
        asked[:5] or [t for t in titles if len(stems(t) - stems("methodology methods summary findings notes")) > 1][:1]
    )
    whole = " ".join([*question, *given])
    inferred = [(f"{name} (inferred)", answers) for name, asks, answers in _TOPICS if re.search(asks, whole, re.I)]
    subject = stems(whole)
    used = stems(" ".join(text for s in package.scripts for text in s.strings | set(s.columns)))
    used |= stems(" ".join(column for table in package.tables for column in table.columns))
    used |= stems(" ".join(s.text for s in prose if s.text[:300] not in question and s.text[:200] not in given))
    is_about = (
        bool(subject & used)
        or not package.tables
        or any(c.lower() in words(whole) for t in package.tables for c in t.columns)
    )
    results: dict[str, Claim | Sentence] = {str(claim): claim for claim in package.claims}
    results = results or {s.text[:120]: s for s in statements(package)}
    mapped = {name: _criterion(result, given, inferred, question, is_about) for name, result in results.items()}
    goals = [c for c in mapped.values() if not c.startswith(("data coverage", "precision", "method validity"))]
    told = [stems(f"{s.section} {s.text}") for s in prose if s.text[:200] not in given]
    uncovered = [
        c for c in given if c not in mapped.values() and not any(len(stems(c) & t) * 2 >= len(stems(c)) for t in told)
    ]
    if re.search(r"significan", whole, re.I) and not any(c.statistic in (P, INTERVAL) for c in package.claims):
        uncovered += ["statistical significance (inferred)"] if package.claims else []
    if re.search(r"correlat", whole, re.I) and package.claims and not any(c.statistic is R for c in package.claims):
        uncovered.append("the strength of the association (inferred)")
    criteria = [*given, *dict.fromkeys(c for c in [*mapped.values(), *uncovered] if c != UNMAPPED and c not in given)]
    on_topic = sum(c != UNMAPPED for c in goals) / len(goals) if goals else 0
    return Alignment(question or given, bool(asked or given), criteria, mapped, uncovered, on_topic)


def _criterion(
    result: Claim | Sentence, given: list[str], inferred: list[tuple[str, str]], question: list[str], is_about: bool
) -> str:
    kind = result.statistic if isinstance(result, Claim) else None
    text = result.text if isinstance(result, Sentence) else result.label
    text += f" {result.sentence.text}" if isinstance(result, Claim) and result.sentence else ""
    criterion_stems = stems(f"{text} {kind.title if kind else ''} {'significance' if kind is P else ''}")
    if (
        best := max(given, key=lambda criterion: len(criterion_stems & stems(criterion)), default="")
    ) and criterion_stems & stems(best):
        return best
    if kind is N or re.match(r"(?:n|num|count|rows|df|dof)\b", text.replace("_", " "), re.I):
        return "data coverage (inferred)"
    if kind is INTERVAL or re.search(r"\b(?:se|sem|std ?err\w*)\b", text.replace("_", " "), re.I):
        return "precision (inferred)"
    if re.search(r"shapiro|levene|normality|vif|durbin|breusch", text, re.I):
        return "method validity (inferred)"
    for name, answers in inferred:
        if kind and re.search(answers, kind.title) and (is_about or criterion_stems & stems(" ".join(question))):
            return name
    for asked in question:
        if criterion_stems & stems(asked) or (is_about and (not kind or kind.common)):
            return f"{asked[:120]} (inferred)"
    return UNMAPPED
