"""Picks the latest run of each artifact, and says why each other run is left out. It needs no database."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import date

from evaluations.core.files import natural
from evaluations.core.report import REPORTED
from evaluations.ingest.storage.links.namesakes import parts_of, unversioned

SUPERSEDED = "A later run of the same thing was checked instead."
BASELINE = "The run is of a baseline arm, which shows what happens without the thing that is tested."
EARLIER_VERSION = "A later version of its suite was checked instead."
OUTRANKED = "A report on the same thing was checked instead of this judge's run."


@dataclass(frozen=True)
class Candidate:
    id: int
    judge: str
    artifact: Hashable  # The same for the runs that one judge gives to successive versions of one thing.
    version: Hashable  # The same for the runs that different judges give to one text.
    order: tuple[object, ...]  # Time, path, file time and place in the upload.
    is_dated: bool = True  # False where its date was rejected, so that nobody knows where it belongs.
    follows: int | None = None  # The run that it grades again.
    path: str = ""  # As its upload gave it.
    is_timed_by_file: bool = False
    day: date | None = None
    is_date_only: bool = False
    suite: Hashable = None  # Set for another tool's case, with the `batch` that is its version.
    batch: str = ""
    is_baseline: bool = False


def reasons_to_leave_out(runs: Sequence[Candidate], *, prefer_reported: bool, every_run: bool) -> dict[int, str]:
    reported = {run.version for run in runs if run.judge == REPORTED} if prefer_reported else set()
    reasons = {run.id: OUTRANKED for run in runs if run.judge != REPORTED and run.version in reported}
    reasons |= {run.id: BASELINE for run in runs if run.is_baseline}
    if every_run:
        return reasons
    reasons |= dict.fromkeys(_of_earlier_versions([run for run in runs if run.id not in reasons]), EARLIER_VERSION)
    # A run whose date was rejected supersedes no dated run, and none supersedes it.
    dated = {run.id: run for run in runs if run.is_dated and run.id not in reasons}
    for run in dated.values():
        if run.follows in dated:
            reasons[run.follows] = SUPERSEDED
    by_artifact = defaultdict(list)
    for run in dated.values():
        if run.id not in reasons:
            by_artifact[run.judge, run.artifact].append(run)
    for same in by_artifact.values():
        latest = max(_without_earlier_iterations(same), key=lambda run: run.order)
        for run in same:
            # With no time of day, only its path says whether it came before another run of that day.
            may_be_later = run.is_date_only and run.day == latest.day and natural(run.path) > natural(latest.path)
            if run is not latest and not may_be_later:
                reasons[run.id] = SUPERSEDED
    return reasons


def _of_earlier_versions(runs: list[Candidate]) -> list[int]:
    # Each suite's batches, in the order of their first runs.
    began: dict[Hashable, dict[str, None]] = defaultdict(dict)
    for run in sorted(runs, key=lambda run: run.order):
        began[run.suite].setdefault(run.batch)
    return [run.id for run in runs if run.batch and run.batch != next(reversed(began[run.suite]))]


def _without_earlier_iterations(runs: list[Candidate]) -> list[Candidate]:
    # A checkout gives files any times, so among undated reports iteration-10 supersedes iteration-9.
    undated = sorted((run for run in runs if run.is_timed_by_file), key=lambda run: natural(run.path))
    last = {unversioned(parts_of(run.path)): run.path for run in undated}
    return [run for run in runs if not run.is_timed_by_file or last[unversioned(parts_of(run.path))] == run.path]
