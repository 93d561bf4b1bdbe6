"""What a search finds, before any of it is stored."""

import logging
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from evaluations.errors import Problem, Refusal
from evaluations.files import File, Folder
from evaluations.readers.text import storable
from evaluations.report import Report

logger = logging.getLogger(__name__)


def problem_from(path: str, error: Exception, doing: str = "read") -> Problem:
    """Even a fault of Evalsite's own is one item's problem, so that the rest go on."""
    if isinstance(error, Refusal):
        return Problem(path, str(error))
    logger.debug("Failed to %s %s", doing, path, exc_info=error)
    return Problem(path, storable(f"Evalsite failed to {doing} it: {type(error).__name__}: {error}"))


@dataclass(frozen=True)
class Moment:
    at: datetime
    source: str  # A value of `TimeSource`.

    @classmethod
    def first(cls, **candidates: datetime | float | None) -> "Moment":
        """The first time that is known, named by its keyword; failing all, now."""
        for source, value in candidates.items():
            if isinstance(value, datetime):
                return cls(value, source)
            if value and 0 < value < 7e9:
                return cls(datetime.fromtimestamp(int(value), UTC), source)
        return cls(datetime.now(UTC).replace(microsecond=0), "upload")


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


@dataclass(kw_only=True)
class ImportedRun(FoundRun):
    """A row of an export. It has what people gave it, and no file is kept for it."""

    key: str
    narrative_digest: str
    labels: dict[str, str]
    excluded: bool


@dataclass
class Item:
    """What is stored whole or not at all: a session with its reflection, a skill, or a report."""

    path: str
    artifact: FoundArtifact | None = None
    runs: list[FoundRun] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)  # What was assumed in reading it. They fail nothing.
    labels: dict[str, str] = field(default_factory=dict)  # For its runs, beside the upload's.
    snapshot_id: int | None = None  # What its runs grade, where that is already stored.

    def all_problems(self, *, timed: bool = False) -> list[Problem]:
        """With the dates that could not be read, unless `timed` or a database makes them needless."""
        undated = [
            Problem(run.path, f"{run.report.unread_date} The run was read, and timed without that date.")
            for run in self.runs
            if run.report.unread_date and not timed and run.moment.source != "database"
            if not isinstance(run, ImportedRun)
        ]
        return self.problems + undated
