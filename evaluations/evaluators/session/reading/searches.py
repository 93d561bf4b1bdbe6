"""The searches that a session ran, from state.db and the journal together.

state.db refuses a gap search, and any query that it already holds for the same provider. The search tool still adds
an entry to the journal for each.
"""

import re
from collections import Counter
from dataclasses import replace

from evaluations.evaluators.session.reading.records import Search

_ENTRY = re.compile(
    r"^##\sSearch:\s(?P<provider>\w{1,40})\s\((?P<mode>\w{1,40})\).*+\s++"
    r"\*\*Query:\*\*\s(?P<query>.{1,4000}+)\s++"
    r"\*\*Results:\*\*\s(?P<results>\d{1,9})\b",
    re.M,
)
_NO_QUERY = "(identifier-based)"


def journal_only_searches(logged: tuple[Search, ...], journal: str) -> tuple[Search, ...]:
    """Return the searches that the journal records and state.db does not."""
    unmatched = Counter(_identity(search) for search in logged)
    kinds = {_identity(search): search.kind for search in logged}
    searches = []
    for entry in _ENTRY.finditer(journal):
        query = " ".join(entry["query"].split())
        query = "" if query == _NO_QUERY else query
        search = Search(entry["provider"], query, entry["mode"], "", float(entry["results"]), None)
        identity = _identity(search)
        if unmatched[identity]:
            unmatched[identity] -= 1
        else:
            searches.append(replace(search, kind=kinds.get(identity, "")))
    return tuple(searches)


def _identity(search: Search) -> tuple[str, str, str]:
    # Only state.db names the paper that a citation chase starts from.
    if search.mode in ("cited_by", "references"):
        return search.provider, search.mode, ""
    return search.provider, "", search.query
