"""The sources, files and questions behind the counts that the rules add to a session's own."""

from collections.abc import Callable

from evaluations.core.files import Folder
from evaluations.evaluators.session.facts import Facts, load
from evaluations.evaluators.session.reading.records import Access
from evaluations.readers.sessions import counted, read_session
from evaluations.readers.sessions.counted import Listing

# Each gives sources' ids, or the paths of files that belong to no source.
_SOURCES: dict[str, Callable[[Facts], list[str]]] = {
    "sources_mismatched": lambda facts: [source.id for source in facts.records.with_access(Access.MISMATCHED)],
    "sources_unsound_in_use": lambda facts: facts.inventory.unsound_in_use,
    "sources_cited_without_notes": lambda facts: facts.inventory.cited_unread,
    "metadata_mismatches": lambda facts: facts.inventory.without_metadata + facts.inventory.stray_metadata,
    "notes_mismatches": lambda facts: facts.inventory.without_note + facts.inventory.stray_notes,
}
NAMES = frozenset({*_SOURCES, "questions_without_findings"})


def counted_by(folder: Folder, name: str) -> Listing:
    """Return what one of `NAMES` counts in a session."""
    facts = load(folder, read_session(folder))
    if name not in _SOURCES:
        asked = dict(facts.records.brief.questions)
        return Listing("questions", [{"id": key, "question": asked.get(key)} for key in facts.unanswered])
    rows = counted.counted_by(folder, "sources_total").records
    by_id, blank = {row.get("id"): row for row in rows}, dict.fromkeys(rows[0] if rows else ())
    return Listing("sources", [by_id.get(key) or blank | {"id": key} for key in _SOURCES[name](facts)])
