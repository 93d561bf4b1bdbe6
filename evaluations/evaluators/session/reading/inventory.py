"""Where the database and the files disagree, and what became of the downloads that failed or are unsound."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from evaluations.evaluators.session.reading.prose import REFERENCES, Prose
from evaluations.evaluators.session.reading.records import Access, Finding, Records, Source
from evaluations.readers.sessions.metrics import files_in

_SOURCE_ID = re.compile(r"src-\d+")
_UNSOUND = (Access.MISMATCHED, Access.DEGRADED)
_NOT_FETCHED = (Access.UNTRIED, Access.FAILED)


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
    noted: frozenset[str] = frozenset()
    # Garbled, empty or the wrong work. A note does not mend that: readers write one for whatever they are given.
    unsound_in_use: list[str] = field(default_factory=list)
    in_report_unsound: list[str] = field(default_factory=list)
    unusable: frozenset[str] = frozenset()  # Unsound, or never fetched. Nothing can rest on these.
    abstracts: frozenset[str] = frozenset()  # The download gave no more than an abstract.

    @property
    def cited_unread(self) -> list[str]:
        return sorted({*self.in_findings_unread, *self.in_report_unread})

    def usable_sources(self, finding: Finding) -> set[str]:
        """Return the finding's sources that can bear it. An abstract comes with the search result, so is sound."""
        return set(finding.sources) if finding.is_from_abstract else set(finding.sources) - self.unusable

    def is_unfounded(self, finding: Finding) -> bool:
        """Return whether the finding cites sources, and none of them can bear it."""
        return bool(finding.sources) and not self.usable_sources(finding)

    def full_texts(self, finding: Finding) -> set[str]:
        """Return those of the finding's usable sources that it takes from more than an abstract."""
        return set() if finding.is_from_abstract else self.usable_sources(finding) - self.abstracts

    def rests_on_abstracts(self, finding: Finding) -> bool:
        """Return whether abstracts are all that bear the finding, whether or not it says so."""
        return bool(self.usable_sources(finding)) and not self.full_texts(finding)


def take_inventory(
    records: Records, paths: Collection[str], report: Prose, orphans: list[str], stray_files: list[str]
) -> Inventory:
    sources = {source.id: source for source in records.sources if source.id}
    metadata = {stem(path): path for path in files_in(paths, "sources/metadata", ".json")}
    notes = {path: key for path in files_in(paths, "notes", ".md") if (key := noted_source(path, sources))}
    noted = set(notes.values()) & sources.keys()
    fetched = [key for key, source in sources.items() if source.access not in _NOT_FETCHED]
    unsound, unfetched = _without_usable_text(sources.values(), noted)
    gone = (set(orphans) & sources.keys()) - noted - unsound
    unread = unfetched | gone
    failed = gone | {key for key in unfetched if sources[key].access is Access.FAILED}

    relied_on, quoted_abstracts = _cited_by_findings(records)
    in_use = relied_on if relied_on or quoted_abstracts else {key for key, s in sources.items() if s.is_read}
    suspect = unread | unsound
    # A second copy of the same work may be the one that was read.
    sound_reads = [s for key, s in sources.items() if (s.is_read or key in noted) and key not in suspect]
    read = {mark for source in sound_reads for mark in _marks(source)}
    references = _other_references(report, read)
    listed, replaced = set(), set()
    for key in suspect - quoted_abstracts:
        marks = _marks(sources[key])
        if marks & read:
            replaced.add(key)
        elif any(mark in references for mark in marks):
            listed.add(key)

    tracks_reads = records.has("sources", "id", "is_read")
    return Inventory(
        orphans=orphans,
        stray_files=stray_files,
        without_metadata=[key for key in fetched if key not in metadata],
        stray_metadata=sorted(path for key, path in metadata.items() if key not in sources),
        without_note=[key for key, source in sources.items() if source.is_read and key not in noted],
        stray_notes=sorted(path for path, key in notes.items() if tracks_reads and _is_unmarked(sources.get(key))),
        lost=sorted(failed - relied_on - quoted_abstracts - listed - replaced),
        in_findings_unread=sorted(unread & relied_on),
        in_report_unread=sorted(unread & listed),
        noted=frozenset(noted),
        unsound_in_use=sorted(unsound & (in_use | listed)),
        in_report_unsound=sorted(unsound & listed),
        unusable=frozenset(unsound | unfetched),
        abstracts=frozenset(source.id for source in records.with_access(Access.ABSTRACT)),
    )


def _without_usable_text(sources: Iterable[Source], noted: set[str]) -> tuple[set[str], set[str]]:
    """Return the ids of the sources whose text is unsound, and of those that have neither text nor a note."""
    unsound, unfetched = set(), set()
    for source in sources:
        if source.access in _UNSOUND or (source.access is Access.FAILED and source.id in noted):
            unsound.add(source.id)
        elif source.access in _NOT_FETCHED and source.id not in noted:
            unfetched.add(source.id)
    return unsound, unfetched


def _cited_by_findings(records: Records) -> tuple[set[str], set[str]]:
    """Return the ids of the sources that findings cite for their text, and of those cited only for their abstract."""
    texts: set[str] = set()
    abstracts: set[str] = set()
    for finding in records.findings:
        (abstracts if finding.is_from_abstract else texts).update(finding.sources)
    return texts, abstracts - texts


def _other_references(report: Prose, read: set[str]) -> str:
    """Return the reference list without the entries that are accounted for: those read, or said to be abstracts.

    Among hundreds of pending sources on one topic, the title of one is often part of the title of another.
    """
    entries = []
    for passage in report.within(REFERENCES):
        for _, text in passage.lines:
            entry = _comparable(text)
            if " abstract only " not in entry and not any(mark in entry for mark in read):
                entries.append(entry)
    return _comparable(" ".join(entries))


def reference_lines(source: Source, report: Prose) -> list[int]:
    marks = _marks(source)
    entries = (line for passage in report.within(REFERENCES) for line in passage.lines)
    return [number for number, text in entries if any(mark in _comparable(text) for mark in marks)]


def stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def noted_source(path: str, sources: Collection[str]) -> str:
    """Return the source that a note is on. A note that names none is the agent's own business."""
    name = stem(path)
    named = _SOURCE_ID.match(name)
    return name if name in sources else named[0] if named else ""


def _is_unmarked(source: Source | None) -> bool:
    # A reader that finds the text unusable says so in a note, and rightly marks nothing as read.
    return source is None or (not source.is_read and source.access in (Access.FULL, Access.UNTRIED))


def _marks(source: Source) -> set[str]:
    """Return what would show the source in a reference list. A short title could be anyone's."""
    address = source.described.get("url", "").partition("://")[2].strip("/")
    title = source.title if len(source.title) >= 25 else ""
    marks = (source.described.get("doi", ""), address if "/" in address else "", title)
    return {mark for mark in map(_comparable, marks) if mark.strip()}


def _comparable(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "
