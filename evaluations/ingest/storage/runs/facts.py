"""The plain values from which `decide` tells whether a report is new. They hold no link to the database."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from evaluations.core.files import File
from evaluations.core.report import REPORTED, Report
from evaluations.ingest.exports.keys import digest_in
from evaluations.models import Revision, TimeSource

# A kind of value, and the value, by which a stored run can be found. `lookup` has a query for each kind.
Clue = tuple[str, Hashable]


@dataclass(kw_only=True)
class RevisionFacts:
    """What identifies a report, stored or incoming. But for the last two, these are columns of `Revision`."""

    digest: str
    upload_id: int
    occurred_at: datetime
    time_source: str = TimeSource.REPORT
    origin: str = Revision.Origin.FILE
    narrative_digest: str | None = None
    undated_digest: str | None = None
    file_sha256: str | None = None
    position: int | None = None
    export_key: str | None = None
    snapshot_id: int | None = None
    note: dict[str, Any] = field(default_factory=dict)
    screenshots: set[str] = field(default_factory=set)
    upload_case: str = ""

    @property
    def is_imported(self) -> bool:
        return self.origin == Revision.Origin.EXPORT

    def clues(self) -> set[Clue]:
        """Return the clues that lead to this report once it is stored."""
        values = {
            "digest": self.digest,
            "narrative_digest": self.narrative_digest,
            "undated_digest": self.undated_digest,
            "export_key": self.export_key,
            "uploaded_digest": None if self.is_imported else self.digest,
            "file": (self.file_sha256, self.position, self.origin) if self.file_sha256 else None,
        }
        return {(kind, value) for kind, value in values.items() if value}


@dataclass(kw_only=True)
class Incoming(RevisionFacts):
    """A report that an upload has brought."""

    report: Report
    file: File
    artifact_id: int | None = None  # With `snapshot_id`, what came with the report and is graded by it.
    is_session: bool = False
    has_session_id: bool = False
    is_trial: bool = False  # A sprint verdict or another tool's case, which a later trial may repeat word for word.
    given_labels: dict[str, str] = field(default_factory=dict)  # Those of its upload that somebody typed.

    def duplicate_clues(self) -> set[Clue]:
        """Return the clues to the same report: as it is, as its narrative, or as its file was read before."""
        clues: set[Clue] = {("digest", self.digest), ("narrative_digest", self.digest)}
        if self.narrative_digest:
            clues.add(("digest", self.narrative_digest))
        # Two iterations may have the very same files, and only their folders tell them apart.
        if self.file_sha256 and self.report.source.get("tool") != "skill-creator":
            clues.add(("file", (self.file_sha256, self.position, self.origin)))
        return clues

    def search_clues(self) -> set[Clue]:
        """Return the clues to the stored runs that this report may belong to."""
        if self.export_key:
            return export_clues(self.export_key) | {("uploaded_digest", self.digest)}
        return self.duplicate_clues() | self.graded_clues()

    def graded_clues(self) -> set[Clue]:
        """Return the clue to this judge's runs on the same session, or on the same version of anything else."""
        if self.is_session:
            return {("artifact", (self.artifact_id, self.report.judge))}
        return {("snapshot", (self.snapshot_id, self.report.judge))} if self.snapshot_id else set()

    @property
    def may_mend_a_date(self) -> bool:
        return self.report.date is not None and not self.undated_digest and not self.is_imported


@dataclass(kw_only=True)
class StoredRevision(RevisionFacts):
    id: int
    run_id: int
    content: dict[str, Any]
    repeat: int = 0
    file_size: int | None = None
    upload_labels: dict[str, str] = field(default_factory=dict)

    @cached_property
    def report(self) -> Report:
        return Report.from_json(self.content)


@dataclass(kw_only=True)
class StoredRun:
    id: int
    rubric: str
    occurred_at: datetime
    judge: str = REPORTED
    time_source: str = TimeSource.REPORT
    artifact_id: int | None = None
    snapshot_id: int | None = None
    key: str = ""  # Its key in an export. It is looked up only when a row of one is being stored.
    labels: dict[str, str] = field(default_factory=dict)
    revisions: list[StoredRevision] = field(default_factory=list)  # In the order of their ids.

    @property
    def latest(self) -> StoredRevision:
        return max(self.revisions, key=lambda revision: (revision.upload_id, revision.id))

    def clues(self) -> set[Clue]:
        clues: set[Clue] = {("artifact", (self.artifact_id, self.judge)), ("snapshot", (self.snapshot_id, self.judge))}
        for revision in self.revisions:
            clues |= revision.clues()
        return clues


def export_clues(key: str) -> set[Clue]:
    """Return the clues to a run with this key, whether it was imported or uploaded here."""
    return {("export_key", key), ("uploaded_digest", digest_in(key))}


def undated_digest(report: Report) -> str:
    """Return the digest of all of the report but its date."""
    return replace(report, date=None, unread_date="").digest()
