"""What kind of session this is, and the weights that follow from that."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from evaluations.evaluators.session.phrasing import sentences
from evaluations.evaluators.session.reading.records import Access, Records
from evaluations.evaluators.shared.scales import share
from evaluations.rubrics.reflect import REFLECT
from evaluations.text.phrasing import counted

BIOMEDICAL, COMPUTING, FINANCIAL, WEB = "biomedical", "computer science or physics", "financial", "web or product"
UNKNOWN = "unknown"

_PROVIDERS = {
    BIOMEDICAL: ("pubmed", "pmc", "europepmc", "europe_pmc", "biorxiv", "medrxiv", "clinicaltrials"),
    COMPUTING: ("arxiv", "dblp", "semantic_scholar", "github"),
    FINANCIAL: ("edgar", "yfinance", "fred"),
    WEB: ("tavily", "perplexity", "linkup", "exa", "gensee", "brave", "reddit", "hn", "web"),
}
_CANONICAL = {BIOMEDICAL: ("pubmed",), COMPUTING: ("arxiv",), FINANCIAL: ("edgar", "yfinance")}
_SURVEY = re.compile(r"\b(?:systematic|literature|scoping) review|\bthe literature\b|\bstate of the art\b", re.I)
_BARRIERS = {
    "failed": Access.FAILED,
    "met a paywall or gave only an abstract": Access.ABSTRACT,
    "gave degraded text": Access.DEGRADED,
}
# The pipeline makes no source of these providers' results, or one that does not name its provider.
_UNNAMED = ("edgar", "yfinance", "github", "hn", "reddit")
_STEP = 5  # Percentage points that one trait moves.


@dataclass(frozen=True)
class Context:
    domain: str
    scale: str
    scope: str
    constraints: tuple[str, ...]
    is_constrained: bool
    basis: str  # The counts behind the labels.
    pending: int = 0  # Sources that were never tried, or failed without a trace.

    def is_canonical(self, provider: str) -> bool:
        return provider in _CANONICAL.get(self.domain, ())


def read_context(records: Records) -> Context:
    mix = _provider_mix(records)
    pending = len(records.with_access(Access.UNTRIED))
    tried = len(records.sources) - pending
    barriers = {what: len(records.with_access(kind)) for what, kind in _BARRIERS.items()}
    leaders = ", ".join(f"{name} {share(n, mix.total()):.0%}" for name, n in mix.most_common(3))
    counts = f"{counted(len(records.sources), 'source')} and {counted(len(records.brief.questions), 'question')}"
    return Context(
        domain=_domain(mix),
        scale=_scale(len(records.sources)) if records.has("sources") else UNKNOWN,
        scope=_scope(records),
        constraints=tuple(f"{n} of {tried} downloads {what}" for what, n in barriers.items() if share(n, tried) >= 0.1),
        is_constrained=share(sum(barriers.values()), tried) >= 0.3,
        basis=f"The session has {counts}" + (f", and its leading providers are {leaders}." if leaders else "."),
        pending=pending,
    )


def _provider_mix(records: Records) -> Counter[str]:
    """Count each provider's sources, or its search results where source rows do not name it."""
    named = Counter(source.provider for source in records.sources if source.provider)
    if not named:
        return Counter(search.provider for search in records.searches if search.provider)
    mix = named.copy()
    for search in records.searches:
        if search.provider in _UNNAMED and search.provider not in named:
            mix[search.provider] += max(int(search.ingested or 0), 1)
    return mix


def _domain(mix: Counter[str]) -> str:
    if not mix:
        return UNKNOWN
    votes = {domain: float(sum(mix[name] for name in names)) for domain, names in _PROVIDERS.items()}
    # Semantic Scholar indexes every field, so alone it is not enough.
    votes[COMPUTING] -= mix["semantic_scholar"] * 0.6
    # Filings come a few at a time, beside many news pages.
    votes[FINANCIAL] *= 3
    leader = max(votes, key=votes.__getitem__)
    return leader if votes[leader] >= mix.total() / 2 else "interdisciplinary"


def _scale(sources: int) -> str:
    return "small" if sources < 10 else "medium" if sources <= 30 else "large"


def _scope(records: Records) -> str:
    questions = len(records.brief.questions)
    if questions >= 5 or _SURVEY.search(records.brief.scope):
        return "broad"
    return "moderate" if questions >= 3 else "narrow" if questions else UNKNOWN


def _moves(context: Context) -> Iterator[tuple[str, str, str]]:
    """Yield the criterion that gives weight, the one that takes it, and why."""
    if context.scope == "broad":
        yield "search_strategy", "coverage", "a broad review stands on what it covers, however that was found"
    if context.scope == "narrow":
        yield "process_efficiency", "report_quality", "a narrow question needs a good answer more than a full process"
    if context.scale == "small":
        yield "search_strategy", "coverage", "a small session needs few searches, and must still answer its question"
    if context.is_constrained:
        yield "source_quality", "report_quality", "access limited the sources, but not how the report uses them"


def weights(context: Context) -> dict[str, float]:
    points = {criterion.key: criterion.weight for criterion in REFLECT.criteria}
    for giver, taker, _ in _moves(context):
        points[giver] -= _STEP
        points[taker] += _STEP
    return {key: value / 100 for key, value in points.items()}


def interpretation(context: Context) -> str:
    label = {criterion.key: criterion.label for criterion in REFLECT.criteria}
    moves = [f"{_STEP} points of weight move from {label[a]} to {label[b]}: {why}." for a, b, why in _moves(context)]
    traits = f"So the domain is {context.domain}, the scale {context.scale} and the scope {context.scope}."
    access = f"Access was limited: {', '.join(context.constraints)}." if context.constraints else ""
    financial = "Figures count for more in a financial report, and citations for less."
    pending = (
        f"{counted(context.pending, 'source')} stayed pending. The pipeline leaves a failed download pending too, "
        "so more may have failed than the record shows."
    )
    notes = (access, pending if context.pending else "", financial if context.domain == FINANCIAL else "")
    return sentences((context.basis, traits, *notes, *(moves or ["The weights are the defaults."])))
