"""Fills in a run from its revisions."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from evaluations import signals
from evaluations.core.labels import case_key
from evaluations.core.report import Report, fingerprint
from evaluations.ingest.exports.imported import unpacked
from evaluations.ingest.storage.cases import own_case
from evaluations.models import Artifact, Revision, Run, TimeSource
from evaluations.rubrics import rubric_of
from evaluations.rubrics.checks import BASELINE_ARMS
from evaluations.rubrics.own import DEFINITION

GUESSED_TIMES = (TimeSource.FILE, TimeSource.UPLOAD)
_TRUST = {source: rank for rank, source in enumerate(TimeSource.values)}


def derive(run: Run, revisions: Sequence[Revision], case_joins: Mapping[str, str] | None = None) -> None:
    """Fill in a run's columns. People's edits are left alone, and nothing is saved.

    `revisions` are oldest first. Give the project's `case_joins` to save looking them up for each of many runs.
    """
    latest = revisions[-1]
    rubric = (
        rubric_of(latest.report) if DEFINITION in latest.report.details else run.project.rubric(latest.report.rubric)
    )
    placed = next((revision for revision in reversed(revisions) if revision.snapshot), latest)
    if rubric.grades == "session" or placed.snapshot:
        run.snapshot = placed.snapshot
        run.artifact = run.snapshot.artifact if run.snapshot else None
    run.noted_metrics = _noted(revisions, "metrics") or {}
    report, measured = unpacked(latest.report, run.measured)
    run.rubric, run.judge, run.name = report.rubric, report.judge, run.edited_name or placed.name
    linked = run.artifact.key if run.artifact and run.artifact.kind not in ("session", "story") else ""
    imported = next((r.subject for r in reversed(revisions) if r.is_imported), "")
    if linked and imported.rpartition("/")[2] in (report.name, linked.rpartition("/")[2]):
        imported = ""  # It is the skill's name or path on the other instance, and here the skill has its own.
    settled = run.edited_subject or given_subject(revisions) or imported or linked
    run.subject = settled or (run.previous and run.previous.subject) or latest.subject
    case = run.edited_case or given_case(revisions) or _own_case(run, report)
    if case:
        case = (run.project.case_joins() if case_joins is None else case_joins).get(case_key(case), case)
    run.case, run.case_key = case, case_key(case)
    if report.source:
        _place_in_suite(run, report, revisions[0])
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


def _place_in_suite(run: Run, report: Report, first: Revision) -> None:
    given = first.note.get("labels", {}) | first.upload.labels
    typed = {key: value for key, value in given.items() if key not in first.upload.automatic_labels}
    run.batch = fingerprint([run.rubric, run.subject, typed.get("version") or report.version, typed.get("commit")])[:16]
    run.is_baseline = (typed.get("arm") or report.source.get("labels", {}).get("arm")) in BASELINE_ARMS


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


def share_edits(session: Artifact) -> None:
    """Give every run of a session the time and the case that an editor gave to one of them."""
    runs = list(session.runs.order_by("pk"))
    timed = next((run for run in runs if run.time_source == TimeSource.EDITED), None)
    case = next((run.edited_case for run in runs if run.edited_case), "")
    for run in runs:
        lacks_time = timed and run.time_source != TimeSource.EDITED
        if timed and lacks_time:
            run.occurred_at, run.time_source = timed.occurred_at, TimeSource.EDITED
        if lacks_time or (case and not run.edited_case):
            run.edited_case = run.edited_case or case
            refresh(run)


def given_subject(revisions: Sequence[Revision]) -> str:
    typed = next((r.upload.subject for r in reversed(revisions) if r.upload.subject), "")
    return typed or _noted(revisions, "subject") or ""


def given_case(revisions: Sequence[Revision]) -> str:
    typed = next((r.upload.case for r in reversed(revisions) if r.upload.case), "")
    return typed or _noted(revisions, "case") or ""


def _noted(revisions: Sequence[Revision], field: str) -> Any:
    """Return the latest value that evalsite.json gave this field, if any."""
    return next((revision.note[field] for revision in reversed(revisions) if field in revision.note), None)


def _own_case(run: Run, report: Report) -> str:
    if run.snapshot and run.snapshot.artifact.kind == "session":
        return own_case(report.details, run.snapshot.name, run.snapshot.details)
    return own_case(report.details)


def _best_timed(revisions: Sequence[Revision]) -> Revision:
    best = min(_TRUST[revision.time_source] for revision in revisions)
    alike = [revision for revision in revisions if _TRUST[revision.time_source] == best]
    # A copied file has a new modification time, so among guesses the first one stands.
    return alike[0] if alike[0].time_source in GUESSED_TIMES else alike[-1]
