"""Where the database and the files disagree, and what became of the downloads that failed."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from evaluations.evaluators.session.prose import REFERENCES, Prose
from evaluations.evaluators.session.records import Access, Records, Source
from evaluations.sessions.metrics import files_in

_SOURCE_ID = re.compile(r"src-\d+")
_NO_TEXT = (Access.FAILED, Access.PAYWALLED, Access.MISMATCHED, Access.DEGRADED)


@dataclass(frozen=True)
class Inventory:
    """Each field lists source ids, but for the three that list paths."""

    orphans: list[str]
    stray_files: list[str]
    without_metadata: list[str]
    stray_metadata: list[str]
    without_note: list[str]
    stray_notes: list[str]  # On a source that is not marked as read.
    lost: list[str]  # The download failed, so nobody read it, so the report goes without it.
    in_findings_unread: list[str]
    in_report_unread: list[str]

    @property
    def cited_unread(self) -> list[str]:
        return sorted({*self.in_findings_unread, *self.in_report_unread})


def take_inventory(
    records: Records, paths: Collection[str], report: Prose, orphans: list[str], stray_files: list[str]
) -> Inventory:
    sources = {source.id: source for source in records.sources if source.id}
    metadata = {stem(path): path for path in files_in(paths, "sources/metadata", ".json")}
    notes = {path: key for path in files_in(paths, "notes", ".md") if (key := noted_source(path, sources))}
    noted = set(notes.values())
    fetched = [key for key, s in sources.items() if s.access not in (Access.UNTRIED, Access.FAILED, Access.PAYWALLED)]
    gone = set(orphans)
    unread = [s for key, s in sources.items() if key not in noted and (s.access in _NO_TEXT or key in gone)]
    relied_on = {key for finding in records.findings for key in finding.sources}
    references = _comparable(" ".join(passage.text for passage in report.within(REFERENCES)))
    # A second copy of the same work may be the one that was read.
    read = {mark for key in noted & sources.keys() for mark in _marks(sources[key])}
    unread = [s for s in unread if s.id in relied_on or not _marks(s) & read]
    listed = {s.id for s in unread if any(mark in references for mark in _marks(s) - read)}
    cited = relied_on | listed
    tracks_reads = records.has("sources", "id", "is_read")
    return Inventory(
        orphans=orphans,
        stray_files=stray_files,
        without_metadata=[key for key in fetched if key not in metadata],
        stray_metadata=sorted(path for key, path in metadata.items() if key not in sources),
        without_note=[key for key, source in sources.items() if source.is_read and key not in noted],
        stray_notes=sorted(path for path, key in notes.items() if tracks_reads and _is_unmarked(sources.get(key))),
        lost=[s.id for s in unread if (s.access is Access.FAILED or s.id in gone) and s.id not in cited],
        in_findings_unread=[s.id for s in unread if s.id in relied_on],
        in_report_unread=sorted(listed),
    )


def reference_lines(source: Source, report: Prose) -> list[int]:
    marks = _marks(source)
    entries = (line for passage in report.within(REFERENCES) for line in passage.lines)
    return [number for number, text in entries if any(mark in _comparable(text) for mark in marks)]


def stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def noted_source(path: str, sources: Collection[str]) -> str:
    """The source that a note is on. A note that names none is the agent's own business."""
    name = stem(path)
    named = _SOURCE_ID.match(name)
    return name if name in sources else named[0] if named else ""


def _is_unmarked(source: Source | None) -> bool:
    # A reader that finds the text unusable says so in a note, and rightly marks nothing as read.
    return source is None or (not source.is_read and source.access in (Access.FULL, Access.UNTRIED))


def _marks(source: Source) -> set[str]:
    """What would show the source in a reference list. A short title could be anyone's."""
    address = source.described.get("url", "").partition("://")[2].strip("/")
    title = source.title if len(source.title) >= 25 else ""
    marks = (source.described.get("doi", ""), address if "/" in address else "", title)
    return {mark for mark in map(_comparable, marks) if mark.strip()}


def _comparable(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "
