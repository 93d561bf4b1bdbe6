"""Search Strategy: whether the searches gave every question a fair chance."""

import re
from collections import Counter, defaultdict

from evaluations.core.evidence import Check
from evaluations.evaluators.session.assessment import NOTICEABLE, WEAKENED, Assessment, assessed, cap
from evaluations.evaluators.session.context import FINANCIAL, WEB
from evaluations.evaluators.session.facts import Facts
from evaluations.evaluators.session.phrasing import aside
from evaluations.evaluators.session.reading.records import Search
from evaluations.evaluators.session.reading.words import terms
from evaluations.evaluators.shared.scales import ramp, share
from evaluations.text.phrasing import counted

_CHASE = re.compile(r"cit(?:ed|ation)|references|recommend|related")


def assess(facts: Facts) -> Assessment:
    if reason := facts.lacks("searches", "query"):
        return Assessment(unscored=reason)
    # A recovery search is the download tool looking up one title. It is no part of the strategy.
    searches = tuple(search for search in facts.records.searches if not search.is_recovery)
    if not searches:
        finding = "state.db logs 0 searches for the brief."
        return assessed(Check("searches", finding, 0, advice="Log every search in state.db."))
    queries = [terms(search.query) for search in searches]
    repeats, resent = _repeats(searches, queries)
    variety, reach = _variety(repeats, resent, len(searches)), _reach(facts, queries)
    dead_ends = _dead_ends(searches, queries)
    return assessed(
        _providers(facts, searches),
        variety,
        reach,
        _follow_up(facts, searches),
        dead_ends,
        _what_was_counted(facts, searches),
        cap("query_variety", WEAKENED, "queries that mostly repeat", variety.met < 0.2),
        cap("dead_ends", WEAKENED, "searches that mostly found nothing", dead_ends.met == 0),
        cap("question_reach", NOTICEABLE, "searches that miss most of the brief", reach and reach.met < 0.5),
        searches_duplicates=repeats,
    )


def _what_was_counted(facts: Facts, searches: tuple[Search, ...]) -> Check | None:
    """Say why the checks count other searches than `searches_total` does."""
    recoveries = len(facts.records.searches) - len(searches)
    unlogged = len(facts.records.searches) - facts.metrics["searches_total"]
    notes = []
    if recoveries:
        notes.append(f"This leaves out {counted(recoveries, 'search', 'searches')} to recover a download.")
    if unlogged:
        notes.append(f"Only the journal records {counted(unlogged, 'search', 'searches')}.")
    return Check("counted", " ".join(notes), 1, 0) if notes else None


def _providers(facts: Facts, searches: tuple[Search, ...]) -> Check | None:
    used = Counter(search.provider for search in searches if search.provider)
    if not used:
        return None
    finding = f"{counted(len(searches), 'search', 'searches')} used {counted(len(used), 'provider')}"
    wanted, leader = 3 if facts.context.scale == "large" else 2, used.most_common(1)[0][0]
    if len(used) < wanted and facts.context.scale == "small":
        return Check("providers", f"{finding}, enough for a small session.", 1, 2)
    if len(used) < wanted and facts.context.is_canonical(leader):
        return Check("providers", f"{finding}; {leader} is the field's own database.", 1, 2)
    advice = f"Search at least {wanted} providers that suit the field."
    return Check("providers", f"{finding}.", ramp(len(used), 1, wanted), 2, advice)


def _repeats(searches: tuple[Search, ...], queries: list[frozenset[str]]) -> tuple[int, int]:
    """Return how many searches reuse earlier terms on the same provider, and how many on another."""
    sent: dict[tuple[frozenset[str], str], set[str]] = defaultdict(set)
    repeats = resent = 0
    for search, query in zip(searches, queries, strict=True):
        if query and not _CHASE.search(search.mode):  # A chase's query is only the paper that it starts from.
            earlier = sent[query, search.mode]
            repeats += search.provider in earlier
            resent += bool(earlier) and search.provider not in earlier
            earlier.add(search.provider)
    return repeats, resent


def _variety(repeats: int, resent: int, total: int) -> Check:
    # Asking another provider the same thing is a cross-check, though it refines nothing.
    met = ramp(share(repeats + resent / 2, total), 0.6, 0.1)
    finding = f"{repeats + resent:,} of {counted(total, 'query', 'queries')} repeated earlier terms."
    return Check("query_variety", finding, met, 3, "Narrow or reword a query before sending it again.")


def _reach(facts: Facts, queries: list[frozenset[str]]) -> Check | None:
    questions = [question for question in facts.questions if question.terms]
    if not questions or not any(queries):  # A lookup by ticker is logged with no query.
        return None
    missed = [q for q in questions if all(len(q.terms & query) < (2 if len(q.terms) > 4 else 1) for query in queries)]
    # Findings show that some search reached the question, in other words.
    met = 1 - share(sum(0.5 if question.findings else 1 for question in missed), len(questions))
    finding = f"Queries match {len(questions) - len(missed):,} of {counted(len(questions), 'question')}"
    finding += aside([question.id for question in missed], "not ")
    return Check("question_reach", f"{finding}.", met, 3, "Run at least one search for each question in the brief.")


def _follow_up(facts: Facts, searches: tuple[Search, ...]) -> Check:
    """Look for citation chasing. No gap search is asked for, since the pipeline's state tool cannot log one."""
    records = facts.records
    if not (records.has("searches", "search_mode") or records.has("searches", "search_type")):
        return Check("follow_up", "This state.db predates search modes.", 1, 2)
    chases = sum(map(_is_chase, searches))
    is_excused = facts.context.domain in (WEB, FINANCIAL) or facts.context.scale == "small"
    finding = f"{counted(chases, 'search', 'searches')} chased citations."
    return Check("follow_up", finding, 1 if chases or is_excused else 0, 2, "Chase citations from the best papers.")


def _is_chase(search: Search) -> bool:
    return bool(_CHASE.search(f"{search.mode} {search.kind}"))


def _dead_ends(searches: tuple[Search, ...], queries: list[frozenset[str]]) -> Check:
    found_later: set[str] = set()
    dropped = 0
    for search, query in zip(reversed(searches), reversed(queries), strict=True):
        if search.results != 0:
            found_later |= query
        elif not _CHASE.search(search.mode) and len(query & found_later) * 2 < len(query):
            dropped += 1
    # A few empty searches are probes that establish a negative.
    met = ramp(share(dropped, len(searches)), 0.6, 0.2) if dropped > 1 or dropped == len(searches) else 1
    finding = f"{counted(dropped, 'search', 'searches')} found nothing and had no follow-up."
    return Check("dead_ends", finding, met, 1, "Broaden or reword a search that finds nothing.")
