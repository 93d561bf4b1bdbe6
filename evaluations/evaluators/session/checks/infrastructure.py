"""Infrastructure: whether the database and the files tell the same story."""

from evaluations.core.evidence import Check
from evaluations.evaluators.session.assessment import NOTICEABLE, SMALL_FAULT, WEAKENED, Assessment, assessed, cap
from evaluations.evaluators.session.facts import Facts
from evaluations.evaluators.session.reading.records import Access
from evaluations.evaluators.shared.scales import ramp, share
from evaluations.text.phrasing import counted


def assess(facts: Facts) -> Assessment:
    if reason := facts.lacks("sources", "id", "status"):
        return Assessment(unscored=reason)
    inventory, records = facts.inventory, facts.records
    fetched = len(records.with_access(Access.FULL, Access.ABSTRACT, Access.DEGRADED, Access.MISMATCHED))
    read = sum(source.is_read for source in records.sources)
    metadata = len(inventory.without_metadata) + len(inventory.stray_metadata)
    notes, cited = len(inventory.without_note) + len(inventory.stray_notes), len(inventory.cited_unread)
    unsound = len(inventory.unsound_in_use)
    if not (fetched or metadata or notes or cited or unsound or inventory.stray_files or inventory.orphans):
        return Assessment(unscored="Nothing was downloaded, so there are no files to compare with state.db.")
    orphans, strays = len(inventory.orphans), len(inventory.stray_files)
    files = f"{orphans:,} of {counted(fetched, 'download')} had no file, and {counted(strays, 'file')} no row."
    unread = f"{counted(cited, 'source')} got cited with no download, and {unsound:,} with unsound text."
    checks = (
        Check("files", files, _met(orphans + strays, fetched), 3, "Write the file and its row in one step."),
        _agreement("metadata_files", "Metadata files", metadata, fetched, "Write a metadata file with each download."),
        _agreement("notes", "Notes", notes, read, "Mark a source as read when its note is written."),
        Check("cascade", unread, _met(cited + unsound, read), 2, "Cite only sources with sound text and a note."),
    )
    return assessed(
        *checks,
        *(cap(c.key, SMALL_FAULT, "records that disagree", c.met < 1) for c in checks),
        *(cap(c.key, NOTICEABLE, "records that often disagree", c.met == 0) for c in checks),
        cap("files", WEAKENED, "losing most downloads", orphans * 2 > fetched),
        cap("cascade", NOTICEABLE, "a failed download that reached the report", inventory.in_report_unread),
        cap("cascade", NOTICEABLE, "an unsound download that reached the report", inventory.in_report_unsound),
        metadata_mismatches=metadata,
        notes_mismatches=notes,
        sources_cited_without_notes=cited,
        **_failures(facts),
    )


def _failures(facts: Facts) -> dict[str, int]:
    """Count the downloads known to have failed. While sources are pending, seeing none does not make it 0."""
    failed = len(facts.records.with_access(Access.FAILED))
    return {"downloads_failed": failed} if failed or not facts.context.pending else {}


def _agreement(key: str, what: str, faults: int, total: int, advice: str) -> Check:
    return Check(key, f"{what} disagree with state.db for {counted(faults, 'source')}.", _met(faults, total), 2, advice)


def _met(faults: int, total: int) -> float:
    # The first fault costs most, since it shows that the tooling can go wrong.
    return 0.8 * ramp(share(faults, max(total, faults)), 0.4, 0) if faults else 1
