"""Decides whether a report is a new run, a revision of a stored one, or unchanged. Nothing here makes a query."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, auto
from functools import lru_cache

from evaluations.core.files import File
from evaluations.core.report import Report, fingerprint
from evaluations.ingest.discovery.judged import labels_of
from evaluations.ingest.exports.imported import unpacked
from evaluations.ingest.storage.derive import GUESSED_TIMES
from evaluations.ingest.storage.runs.facts import Incoming, StoredRevision, StoredRun, undated_digest
from evaluations.models import Revision, TimeSource
from evaluations.readers.fields.dates import is_date_only
from evaluations.rubrics import rubric_of
from evaluations.rubrics.own import DEFINITION

_EXPLICIT_TIMES = {TimeSource.GIVEN, TimeSource.NAME}


class Action(Enum):
    NEW = auto()
    REVISION = auto()
    UNCHANGED = auto()


@dataclass(frozen=True)
class Decision:
    action: Action
    run_id: int | None = None  # The stored run that it revises or repeats.
    duplicate_id: int | None = None  # The stored revision that holds the same report.
    merged_run_id: int | None = None  # A run that came without its session, and becomes part of `run_id`.
    repeat: int = 0  # How many earlier trials gave this very verdict.
    digest: str = ""  # To store in place of the report's own.


def decide(new: Incoming, runs: Sequence[StoredRun]) -> Decision:
    """Return what to do with a report. `runs` are the stored runs that it may belong to, in the order of their ids."""
    if new.is_imported:
        return _decide_imported(new, runs)
    if new.origin == Revision.Origin.JUDGED and new.snapshot_id:
        return _decide_judged(new, runs)
    return _decide_uploaded(new, runs)


def _decide_uploaded(new: Incoming, runs: Sequence[StoredRun]) -> Decision:
    session_run = _find_session_run(new, runs)
    duplicates = find_duplicates(new, runs)
    for run, duplicate in duplicates:
        if _is_another_trial(new, run, duplicate):
            continue
        same_report_id = duplicate.id if duplicate.digest == new.digest else None
        if session_run and run.artifact_id is None:
            return Decision(Action.REVISION, session_run.id, same_report_id, merged_run_id=run.id)
        if adds_to(new, run, duplicate) or (duplicate.digest == run.latest.digest and _describes_anew(new, run)):
            return Decision(Action.REVISION, (session_run or run).id, same_report_id)
        return Decision(Action.UNCHANGED, run.id, _exact_copy(new, run, duplicate).id)
    if revised := session_run or _find_undated_run(new, runs):
        return Decision(Action.REVISION, revised.id)
    return Decision(Action.NEW, repeat=max((duplicate.repeat + 1 for _, duplicate in duplicates), default=0))


def _decide_judged(new: Incoming, runs: Sequence[StoredRun]) -> Decision:
    if run := _find_judged_run(new, runs):
        if not is_settled(new, run) or (run.snapshot_id == new.snapshot_id and _describes_anew(new, run)):
            return Decision(Action.REVISION, run.id)
        same_version = [revision.id for revision in run.revisions if revision.snapshot_id == new.snapshot_id]
        return Decision(Action.UNCHANGED, run.id, max(same_version, default=None))
    duplicates = find_duplicates(new, runs)
    if not duplicates:
        return Decision(Action.NEW)
    run, digest = duplicates[0][0], ""
    if run.artifact_id == new.artifact_id and (grader := _grader(new.report)):
        digest = fingerprint([new.digest, grader])  # Two people who agree make two runs.
    if run.snapshot_id:
        return Decision(Action.NEW, digest=digest)
    # It is this very grading, written out earlier and uploaded ahead of what it grades.
    return Decision(Action.REVISION, run.id, digest=digest)


def _decide_imported(new: Incoming, runs: Sequence[StoredRun]) -> Decision:
    assert new.export_key is not None
    run = find_by_key(new.export_key, runs)
    is_repeated_trial = new.is_trial and "-" in new.export_key  # Its digest is that of the first trial too.
    if run is None and not is_repeated_trial:
        run = find_uploaded(new.digest, runs, has_files=bool(_measured(new.report)))
    if run is None:
        return Decision(Action.NEW)
    if holds(run, new.digest, new.report):
        same_report = [revision.id for revision in run.revisions if revision.digest == new.digest]
        return Decision(Action.UNCHANGED, run.id, max(same_report))
    return Decision(Action.REVISION, run.id)


def find_duplicates(new: Incoming, runs: Sequence[StoredRun]) -> list[tuple[StoredRun, StoredRevision]]:
    """Return the revisions that hold the same report, likeliest first, but for those that grade something else."""
    if new.snapshot_id:
        artifact_ids = (new.artifact_id, None)
        runs = [run for run in runs if run.artifact_id in artifact_ids]
    clues = new.duplicate_clues()
    duplicates = []
    for run in runs:
        duplicates += [(run, revision) for revision in run.revisions if clues & revision.clues()]
    if new.snapshot_id:
        duplicates = [(run, revision) for run, revision in duplicates if run.artifact_id] or duplicates

    def rank(duplicate: tuple[StoredRun, StoredRevision]) -> tuple[bool, bool, int]:
        # The report itself comes before its narrative. An export can bring several runs of it, each with its time.
        _, revision = duplicate
        return revision.digest == new.digest, revision.occurred_at == new.occurred_at, revision.id

    return sorted(duplicates, key=rank, reverse=True)


def adds_to(new: Incoming, run: StoredRun, duplicate: StoredRevision) -> bool:
    """Return whether a known report came with something new: its session, its JSON, a narrative or screenshots."""
    if new.snapshot_id and all(revision.snapshot_id != new.snapshot_id for revision in run.revisions):
        return True
    if new.narrative_digest and all(revision.narrative_digest != new.narrative_digest for revision in run.revisions):
        return True
    if new.report.source:  # Its digest says only which trial it is, so a grading that was corrected has the same one.
        gains_a_date = new.report.date and not any(revision.report.date for revision in run.revisions)
        is_new = bool(gains_a_date) or not _has_outcome(run, new.report)
        return is_new and not _tells_less(new.report, run.latest.report)
    return bool(new.screenshots - duplicate.screenshots)


def _tells_less(new: Report, stored: Report) -> bool:
    """Return whether a case came again with its score, but without its input or some checks, as in a summary."""
    lacks_input = "input" in stored.details and "input" not in new.details
    has_fewer_checks = len(new.details.get("checks", ())) < len(stored.details.get("checks", ()))
    is_summary = lacks_input or (has_fewer_checks and new.overall is not None)
    return is_summary and rubric_of(new).grade(new).overall == rubric_of(stored).grade(stored).overall


def _has_outcome(run: StoredRun, report: Report) -> bool:
    """Return whether a case's run has, or once had, this report's verdicts, figures and wrong totals."""

    def outcome(one: Report) -> tuple[object, ...]:
        return one.overall, one.band, one.metrics, one.details.get("checks"), one.details.get("wrong_totals")

    return any(outcome(revision.report) == outcome(report) for revision in run.revisions)


def _describes_anew(new: Incoming, run: StoredRun) -> bool:
    """Return whether a known report came with a case, or a value in evalsite.json, that its run has never had."""
    if new.upload_case and all(revision.upload_case != new.upload_case for revision in run.revisions):
        return True
    for name in new.note.keys() - {"labels"}:
        if all(revision.note.get(name) != new.note[name] for revision in run.revisions):
            return True
    return False


def _exact_copy(new: Incoming, run: StoredRun, duplicate: StoredRevision) -> StoredRevision:
    """Return the run's revision that holds exactly what was sent again, or failing that the duplicate."""
    for revision in (duplicate, *reversed(run.revisions)):
        if revision.digest == new.digest and revision.snapshot_id == new.snapshot_id:
            return revision
    return duplicate


def _is_another_trial(new: Incoming, run: StoredRun, duplicate: StoredRevision) -> bool:
    """Return whether a known sprint verdict or case came with another time or version."""
    if not new.is_trial:
        return False
    is_loose_row = "loose_in" in new.report.source
    if new.report.source and not is_loose_row and _has_outcome(run, new.report):
        return False
    is_timed = new.time_source == TimeSource.GIVEN or {new.time_source, duplicate.time_source} <= _EXPLICIT_TIMES
    differs = is_timed and new.occurred_at not in (duplicate.occurred_at, run.occurred_at)
    differs |= is_loose_row and not duplicate.is_imported and new.file_sha256 != duplicate.file_sha256
    for key in ("version", "commit"):
        if key in new.given_labels and key in run.labels:
            first_given = duplicate.note.get("labels", {}) | duplicate.upload_labels
            differs |= new.given_labels[key] not in (run.labels[key], first_given.get(key))
    return differs and not _has_grown(new, run)


def _has_grown(new: Incoming, run: StoredRun) -> bool:
    """Return whether the report's file is a log that brought this run, with more written at its end."""
    for revision in run.revisions:
        is_same_table = revision.report.source.get("loose_in") == new.report.source.get("loose_in")
        is_shorter = revision.file_size is not None and revision.file_size < new.file.size
        if is_same_table and is_shorter and _hash_of_start(new.file, revision.file_size) == revision.file_sha256:
            return True
    return False


@lru_cache(maxsize=8)  # Each of a table's thousands of rows asks the same.
def _hash_of_start(file: File, size: int) -> str:
    with file.open() as stream:
        return hashlib.sha256(stream.read(size)).hexdigest()


def _find_session_run(new: Incoming, runs: Sequence[StoredRun]) -> StoredRun | None:
    """Return the run that a session's reflection revises. Without an id, nothing shows that it is the same session."""
    if new.has_session_id:
        for run in runs:
            if (run.artifact_id, run.rubric, run.judge) == (new.artifact_id, new.report.rubric, new.report.judge):
                return run
    return None


def _find_judged_run(new: Incoming, runs: Sequence[StoredRun]) -> StoredRun | None:
    """Return the judge's run. It has one for a session, however that grows, and one for each version of all else.

    Each person who grades by hand counts as a judge.
    """
    for run in runs:
        is_same_judge = run.rubric == new.report.rubric and _grader(run.latest.report) == _grader(new.report)
        if is_same_judge and new.graded_clues() & run.clues():
            return run
    return None


def is_settled(new: Incoming, run: StoredRun) -> bool:
    """Return whether judging again changed nothing, or was of an older copy than the run's."""
    if run.snapshot_id is None or new.snapshot_id is None:
        return False
    if run.snapshot_id == new.snapshot_id:
        gains_a_date = new.time_source == TimeSource.COMMIT and run.time_source in GUESSED_TIMES
        renamed = replace(run.latest.report, name=new.report.name)  # A copy's folder may have another name.
        is_same_rubric = renamed.details.get(DEFINITION) == new.report.details.get(DEFINITION)
        return is_same_rubric and renamed.digest() == new.report.digest() and not gains_a_date
    return run.snapshot_id > new.snapshot_id


def _find_undated_run(new: Incoming, runs: Sequence[StoredRun]) -> StoredRun | None:
    """Return the run of an earlier upload's report that is the same as this one, but for a date that was rejected."""
    for run in sorted(runs, key=lambda run: run.latest.id) if new.may_mend_a_date else ():
        stored = run.latest
        is_same = stored.undated_digest is not None and stored.undated_digest == undated_digest(new.report)
        if is_same and stored.upload_id != new.upload_id and _mends_date(new.report, stored.report):
            return run
    return None


def _mends_date(new: Report, rejected: Report) -> bool:
    """Return whether the new date can stand for the rejected one. If that was ambiguous, it must be one of its days."""
    assert new.date is not None
    days = re.findall(r"(?:could be|or) (\d{4}-\d\d-\d\d)", rejected.unread_date)
    leeway = 0 if is_date_only(new.date) else 1  # A time in another zone may fall on the next or last day in UTC.
    return len(days) < 2 or any(abs((new.date.date() - date.fromisoformat(day)).days) <= leeway for day in days)


def find_by_key(key: str, runs: Sequence[StoredRun]) -> StoredRun | None:
    """Return the run that an export's row with this key was stored in, or else the run that has this key itself."""
    for run in runs:
        if any(revision.export_key == key for revision in run.revisions):
            return run
    return next((run for run in runs if run.key == key), None)


def find_uploaded(digest: str, runs: Sequence[StoredRun], *, has_files: bool) -> StoredRun | None:
    """Return the run that was uploaded here with an exported report, unless each grades files of its own."""
    for run in runs:
        if any(revision.is_imported for revision in run.revisions) or (has_files and run.latest.snapshot_id):
            continue
        if any(revision.digest == digest for revision in run.revisions):
            return run
    return None


def holds(run: StoredRun, digest: str, report: Report) -> bool:
    """Return whether an export's row is this run as it is, or as it once was."""
    measured = _measured(report)
    for revision in run.revisions:
        stored = _measured(revision.report) or revision.note.get("metrics")
        if revision.digest == digest and (run.snapshot_id or not measured or stored == measured):
            return True
    return False


def _measured(report: Report) -> dict[str, object]:
    return unpacked(report, {})[1]


def _grader(report: Report) -> str:
    return labels_of(report).get("grader", "")
