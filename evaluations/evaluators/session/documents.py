"""The session as text for a model judge, most important first."""

from contextlib import suppress

from evaluations.core.errors import Refusal
from evaluations.evaluators.session.facts import Facts
from evaluations.evaluators.session.reading.records import Access, Brief, Finding, Gap, Search
from evaluations.readers.sessions.metrics import files_in
from evaluations.text.decoding import decode

_NOTES_BYTES = 1_000_000  # More than any judge's budget, and a bound on what a session can make this read.
_SOURCE_WARNINGS = {
    Access.UNTRIED: "not downloaded",
    Access.FAILED: "inaccessible",
    Access.ABSTRACT: "abstract only",
    Access.DEGRADED: "garbled",
    Access.MISMATCHED: "the wrong paper",
}


def documents(facts: Facts, query: str) -> dict[str, str]:
    records = facts.records
    warnings = {s.id: _SOURCE_WARNINGS[s.access] for s in records.with_access(*_SOURCE_WARNINGS)}
    texts = {
        "brief": _brief(records.brief, query),
        **facts.texts,
        "searches": "\n".join(map(_search, records.searches)),
        "findings": "\n".join(_finding(finding, warnings) for finding in records.findings),
        "gaps": "\n".join(map(_gap, records.gaps)),
        **_notes(facts),
    }
    return {name: text for name, text in texts.items() if text.strip()}


def _brief(brief: Brief, query: str) -> str:
    fields = (("Request", query), ("Scope", brief.scope), *brief.questions, ("Complete when", brief.criteria))
    return "\n".join(f"{label}: {text}" for label, text in fields if text)


def _search(search: Search) -> str:
    how = ", ".join(filter(None, (search.provider, search.mode, search.kind)))
    counts = (("results", search.results), ("ingested", search.ingested if search.has_yield else None))
    return f"[{how}] {search.query[:200]}" + "".join(f"; {n:.0f} {what}" for what, n in counts if n is not None)


def _finding(finding: Finding, warnings: dict[str, str]) -> str:
    labels = [f"{key}: {warnings[key]}" if key in warnings else key for key in finding.sources[:10]]
    question = finding.question_id or finding.question[:80]
    also = f" Also for: {finding.merged_from[:400]}" if finding.merged_from else ""
    return f"{finding.id} [{question}] {finding.text[:400]} ({', '.join(labels) or 'no source'}){also}"


def _gap(gap: Gap) -> str:
    return f"{gap.id} [{gap.question_id or gap.question[:80]}] {gap.text[:400]} ({'open' if gap.is_open else 'closed'})"


def _notes(facts: Facts) -> dict[str, str]:
    notes, room = {}, _NOTES_BYTES
    for path in sorted(files_in(facts.files, "notes", ".md")):
        file = facts.files[path]
        if file.size <= room:
            with suppress(Refusal):
                notes[path] = decode(file.read())
                room -= file.size
    return notes
