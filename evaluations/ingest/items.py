"""What a search finds, before any of it is stored."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from evaluations.core.errors import Problem, Refusal, StorageFault
from evaluations.core.files import File, Folder
from evaluations.core.report import Report
from evaluations.core.storable import storable
from evaluations.ingest.repos import Repo, Source

logger = logging.getLogger(__name__)


def problem_from(path: str, error: Exception, doing: str = "read") -> Problem:
    """Even a fault of Evalsite's own is one item's problem, so that the rest go on."""
    if isinstance(error, Refusal):
        return Problem(path, str(error))
    if isinstance(error, StorageFault):  # It is no fault of this item's, and the whole job is tried again.
        raise error
    logger.error("Failed to %s %s", doing, path, exc_info=error)
    return Problem(path, storable(f"Evalsite failed to {doing} it: {type(error).__name__}: {error}"))


def is_ahead(at: datetime) -> bool:
    """Return whether a time is further in the future than any time zone explains."""
    return at > datetime.now(UTC) + timedelta(days=1)


@dataclass(frozen=True)
class Moment:
    at: datetime
    source: str  # A value of `TimeSource`.
    rejected: str = ""  # Why a date that would have come first was not used.

    @classmethod
    def first(cls, **candidates: datetime | float | None) -> "Moment":
        """Return the first time that is known and not in the future, named by its keyword; failing all, now."""
        rejected = ""
        for source, value in candidates.items():
            if isinstance(value, datetime):
                if not is_ahead(value):
                    return cls(value, source, rejected)
                rejected = rejected or f"Its date, {value:%Y-%m-%d}, is more than a day ahead. Correct it."
            elif value and 0 < value < 7e9 and not is_ahead(at := datetime.fromtimestamp(int(value), UTC)):
                return cls(at, source, rejected)
        return cls(datetime.now(UTC).replace(microsecond=0), "upload", rejected)

    def to_json(self) -> dict[str, Any]:
        return {"at": self.at.isoformat(), "time_source": str(self.source)}


@dataclass(frozen=True)
class FolderNote:
    """What the evalsite.json files in a folder and above it say of the runs under it."""

    case: str = ""
    subject: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, Any] = field(default_factory=dict)
    # The labels that are about one run alone. Only these replace a stored run's: a folder of many runs may be
    # given each new commit while it still holds the runs of the last.
    own_labels: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    def without_labels(self, keys: Collection[str]) -> "FolderNote":
        labels = {key: value for key, value in self.labels.items() if key not in keys}
        return replace(self, labels=labels, own_labels={key: labels[key] for key in self.own_labels if key in labels})


NO_NOTE = FolderNote()


@dataclass
class FoundArtifact:
    kind: str
    key: str  # The same for every version of this session or skill.
    name: str
    moment: Moment
    digest: str  # The same for the same content.
    metrics: dict[str, Any]
    details: dict[str, Any]
    manifest: dict[str, int]  # Every file's size.
    originals: dict[str, File]  # The files whose content is kept.
    findings: list[dict[str, Any]] = field(default_factory=list)
    # What a repo's history shows of a skill's version: "current", "past", or "gone" if the skill is no more.
    standing: str = ""
    source: Source = field(default_factory=Source)  # Where a skill was found.
    repo: Repo | None = None

    @property
    def is_transcript(self) -> bool:
        """Return whether it is a session of which only a transcript came, so that there is nothing to judge."""
        return "transcript" in self.details

    def folder(self) -> Folder:
        return Folder.of(self.details.get("folder", self.name), self.manifest, self.originals)


@dataclass
class FoundRun:
    report: Report
    path: str
    file: File
    position: int  # Among the reports of its file.
    digest: str
    moment: Moment
    name: str
    subject: str
    narrative: "FoundRun | None" = None
    screenshots: dict[str, File] = field(default_factory=dict)
    is_judged: bool = False  # Made by one of Evalsite's judges. Its file was written from it, and not read.

    @property
    def rejected_date(self) -> str:
        """Return why the date that it gives was not used, if it was not."""
        return "" if self.moment.source == "database" else self.report.unread_date or self.moment.rejected


@dataclass(kw_only=True)
class ImportedRun(FoundRun):
    """A row of an export. It has what people gave it, and no file is kept for it."""

    key: str
    narrative_digest: str
    labels: dict[str, str]
    excluded: bool
    edited_at: datetime | None = None  # When a person last edited it, where it came from.
    case: str | None = None  # None in an export from before there were cases.


@dataclass(frozen=True)
class FoundChange:
    """A commit's change to an agent's or a command's file. Its fields are `FileChange`'s."""

    commit: str
    path: str
    action: str
    is_gone: bool
    occurred_at: datetime


@dataclass
class Item:
    """What is stored whole or not at all: a session with its reflection, a skill, or a report."""

    path: str
    artifact: FoundArtifact | None = None
    runs: list[FoundRun] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # For its runs, beside the upload's.
    snapshot_id: int | None = None  # What its runs grade, where that is already stored.
    notes: list[Problem] = field(default_factory=list)  # What was assumed in reading it. They fail nothing.
    repo: Repo | None = None  # A repo that has been searched to its end.
    folder_note: FolderNote = NO_NOTE
    changes: list[FoundChange] = field(default_factory=list)
    definition: dict[str, Any] | None = None  # Of one of the project's own rubrics.

    def all_problems(self, *, timed: bool = False) -> list[Problem]:
        """Return the item's problems, with the dates that were rejected, unless `timed` or a database makes them
        needless.
        """
        return self.problems + ([] if timed else self.date_problems())

    def date_problems(self) -> list[Problem]:
        problems = []
        for run in self.runs:
            if run.rejected_date and not isinstance(run, ImportedRun):
                problems.append(
                    Problem(run.path, f"{run.rejected_date} The run was read, and timed without that date.")
                )
        return problems
