"""Fills in a run from its revisions."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from evaluations import signals
from evaluations.ingest.exports.imported import unpacked
from evaluations.models import Artifact, Revision, Run, TimeSource

GUESSED_TIMES = (TimeSource.FILE, TimeSource.UPLOAD)
_TRUST = {source: rank for rank, source in enumerate(TimeSource.values)}


def derive(run: Run, revisions: Sequence[Revision]) -> None:
    """Fill in a run's columns. `revisions` are oldest first. People's edits are left alone, and nothing is saved."""
    latest = revisions[-1]
    rubric = run.project.rubric(latest.report.rubric)
    placed = next((revision for revision in reversed(revisions) if revision.snapshot), latest)
    if rubric.grades == "session" or placed.snapshot:
        run.snapshot = placed.snapshot
        run.artifact = run.snapshot.artifact if run.snapshot else None
    report, measured = unpacked(latest.report, run.measured)
    run.rubric, run.judge, run.name = report.rubric, report.judge, run.edited_name or placed.name
    linked = run.artifact.key if run.artifact and rubric.grades not in ("session", "story") else ""
    imported = next((r.subject for r in reversed(revisions) if r.is_imported), "")
    if linked and imported.rpartition("/")[2] in (report.name, linked.rpartition("/")[2]):
        imported = ""  # It is the skill's name or path on the other instance, and here the skill has its own.
    settled = run.edited_subject or given_subject(revisions) or imported or linked
    run.subject = settled or (run.previous and run.previous.subject) or latest.subject
    run.domain = str(report.details.get("domain", "")).casefold()
    if run.time_source != TimeSource.EDITED:
        timed = _best_timed(revisions)
        run.occurred_at, run.time_source = timed.occurred_at, timed.time_source
    if not rubric.is_known:
        return  # Its stored grade stands, since nothing here can work it out again.
    grade = rubric.grade(report, measured)
    run.overall, run.default_overall, run.partial = grade.overall, grade.default_overall, grade.partial
    run.band, run.severity, run.reason = grade.band, grade.severity or "", grade.reason
    run.previous_overall = report.previous_overall
    run.scores = {key: score.value for key, score in report.scores.items()}
    run.weights = grade.weights
    run.audit = [asdict(finding) for finding in grade.audit]
    run.audit_codes = " ".join(finding.code for finding in grade.audit)
    run.numbers = numbers_in(report.metrics | measured)


def numbers_in(metrics: dict[str, Any]) -> dict[str, float]:
    """Return the metrics that can be charted. An entry of a map is named `map.key`."""
    numbers = {}
    for name, value in metrics.items():
        entries = {f"{name}.{key}": entry for key, entry in value.items()} if isinstance(value, dict) else {name: value}
        for entry_name, entry in entries.items():
            if type(entry) in (int, float):
                numbers[entry_name] = entry
    return numbers


def refresh(run: Run) -> None:
    """Derive and save, after the run's revisions or links changed."""
    revisions = list(run.revisions.select_related("upload", "snapshot__artifact").order_by("upload_id", "pk"))
    run.revision, subject = revisions[-1], run.subject
    derive(run, revisions)
    run.save()
    if subject and run.subject != subject:
        signals.subject_changed.send(Run, run=run, before=subject)


def share_edited_time(session: Artifact) -> None:
    """Give every run of a session the time that an editor gave to one of them."""
    runs = list(session.runs.order_by("pk"))
    edited = next((run for run in runs if run.time_source == TimeSource.EDITED), None)
    for run in runs:
        if edited and run.time_source != TimeSource.EDITED:
            run.occurred_at, run.time_source = edited.occurred_at, TimeSource.EDITED
            refresh(run)


def given_subject(revisions: Sequence[Revision]) -> str:
    return next((r.upload.subject for r in reversed(revisions) if r.upload.subject), "")


def _best_timed(revisions: Sequence[Revision]) -> Revision:
    best = min(_TRUST[revision.time_source] for revision in revisions)
    alike = [revision for revision in revisions if _TRUST[revision.time_source] == best]
    # A copied file has a new modification time, so among guesses the first one stands.
    return alike[0] if alike[0].time_source in GUESSED_TIMES else alike[-1]
