"""Process Efficiency: whether the pipeline used its own tracking and spent its searches well."""

from evaluations.core.evidence import Check
from evaluations.evaluators.session.assessment import Assessment, assessed
from evaluations.evaluators.session.facts import Facts
from evaluations.evaluators.session.phrasing import aside
from evaluations.evaluators.shared.scales import ramp, share
from evaluations.readers.sessions.journal import MILESTONES
from evaluations.text.phrasing import counted


def assess(facts: Facts) -> Assessment:
    unreadable = facts.unread.get("journal.md") if facts.metrics.get("journal_exists") else ""
    if reason := facts.unread.get("state.db") or unreadable:
        return Assessment(unscored=reason)
    return assessed(_milestones(facts), _tracking(facts), _yield(facts))


def _milestones(facts: Facts) -> Check:
    missing, total = facts.missing_milestones, len(MILESTONES)
    finding = f"journal.md records {total - len(missing)} of {total} milestones{aside(missing, 'not ')}."
    if "journal.md" in facts.unread:
        finding = f"There is no journal.md, so 0 of {total} milestones are recorded."
    advice = "Write a few lines of reasoning under a heading at each milestone."
    return Check("milestones", finding, 1 - share(len(missing), total), 5, advice)


def _tracking(facts: Facts) -> Check:
    records = facts.records
    # A narrow question that got its answer leaves no gap to log.
    gaps = bool(records.gaps) or (facts.context.scope == "narrow" and bool(records.findings))
    met = (2 * bool(facts.questions) + 2 * bool(records.findings) + gaps) / 5
    logged = f"{counted(len(records.findings), 'finding')} and {counted(len(records.gaps), 'gap')}"
    finding = f"state.db holds {counted(len(facts.questions), 'question')}, {logged}."
    return Check("tracking", finding, met, 4, "Set the brief, and log findings and gaps as they arise.")


def _yield(facts: Facts) -> Check | None:
    searches = facts.records.searches
    if not searches:
        return None
    with_results = [search for search in searches if search.results]
    # The search tool gives every search equal counts, so a few that an agent logged by hand prove nothing.
    if sum(search.has_yield for search in with_results) * 2 <= len(with_results):
        return Check("search_yield", "Search yield is not judged: state.db does not say what each search added.", 1, 0)
    # NULL means that nobody counted. Hit counts are the provider's totals, so their ratio says little.
    wasted = sum(search.ingested == 0 and bool(search.results) for search in searches)
    finding = f"{wasted:,} of {counted(len(searches), 'search', 'searches')} had results and added no source."
    met = ramp(share(wasted, len(searches)), 0.7, 0.2)
    return Check("search_yield", finding, met, 1.5, "Change the query or provider once searches stop adding sources.")
