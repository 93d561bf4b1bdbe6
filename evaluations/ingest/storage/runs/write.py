"""Writes what was decided about a batch of reports. Every run and revision is created here."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import OuterRef, Subquery

from evaluations.ingest.discovery.judged import labels_of
from evaluations.ingest.items import NO_NOTE, FolderNote, FoundRun, ImportedRun, Moment
from evaluations.ingest.storage import corrections, rubrics, unchanged
from evaluations.ingest.storage.derive import derive, refresh
from evaluations.ingest.storage.prepared import attach, owned
from evaluations.ingest.storage.runs.decide import Action, Decision
from evaluations.ingest.storage.runs.facts import undated_digest
from evaluations.models import Label, Original, ReceiptLine, Revision, RubricVersion, Run, Snapshot, TimeSource, Upload
from evaluations.rubrics.own import DEFINITION

Outcome = ReceiptLine.Outcome


@dataclass
class Draft:
    """The unsaved rows for one report. `write` fills in its line of the receipt, which the caller saves."""

    found: FoundRun
    revision: Revision
    originals: list[Original]
    line: ReceiptLine
    item_labels: dict[str, str]


def build_revision(
    upload: Upload, found: FoundRun, originals: list[Original], snapshot: Snapshot | None, note: FolderNote = NO_NOTE
) -> Revision:
    """Return the unsaved revision for a report. The first of `originals` is its file."""
    moment = given_or(upload, found.moment)
    revision = Revision(
        upload=upload,
        snapshot=snapshot,
        digest=found.digest,
        undated_digest=undated_digest(found.report) if found.rejected_date else None,
        name=found.name,
        subject=found.subject,
        content=found.report.to_json(),
        occurred_at=moment.at,
        time_source=moment.source,
    )
    revision.report = found.report
    if isinstance(found, ImportedRun):
        revision.origin, revision.export_key = Revision.Origin.EXPORT, found.key
        revision.narrative_digest = found.narrative_digest or None
        revision.note = FolderNote(case=found.case or "").to_json()
    else:
        revision.note = note.to_json()
        revision.origin = Revision.Origin.JUDGED if found.is_judged else Revision.Origin.FILE
        revision.file_sha256, revision.position = originals[0].sha256, found.position
        revision.narrative_digest = found.narrative.digest if found.narrative else None
    return revision


def given_or(upload: Upload, moment: Moment) -> Moment:
    """Return the time that was given with the upload, or failing that `moment`."""
    return Moment(upload.at, TimeSource.GIVEN) if upload.at else moment


def write(upload: Upload, decided: Sequence[tuple[Draft, Decision]]) -> None:
    """Carry out the decisions, no two of which may concern one run."""
    stored_runs = Run.objects.in_bulk([decision.run_id for _, decision in decided if decision.run_id])
    has_new_runs = any(decision.run_id is None for _, decision in decided)
    case_joins = upload.project.case_joins() if has_new_runs else {}
    to_save = []
    for draft, decision in decided:
        if decision.run_id is None:
            run = _start_run(upload, draft, case_joins)
        else:
            run = stored_runs[decision.run_id]
            run.project = upload.project
            if isinstance(draft.found, ImportedRun):
                draft.line.sent |= corrections.correct(run, draft.found)
        draft.line.run = draft.revision.run = run
        draft.revision.repeat = decision.repeat
        draft.revision.digest = decision.digest or draft.revision.digest
        if decision.action is Action.UNCHANGED:
            _leave_unchanged(upload, draft, decision)
            continue
        if decision.action is Action.REVISION:
            _carry_over(draft, decision)
        draft.line.outcome = Outcome.CREATED if decision.action is Action.NEW else Outcome.UPDATED
        to_save.append(draft)
    if to_save:
        _save(upload, to_save)


def _start_run(upload: Upload, draft: Draft, case_joins: dict[str, str]) -> Run:
    run = Run(project=upload.project)
    if isinstance(draft.found, ImportedRun):
        run.excluded, run.edited_at = draft.found.excluded, draft.found.edited_at
        draft.line.sent |= corrections.remembered(draft.found)
    derive(run, [draft.revision], case_joins)
    return run


def _leave_unchanged(upload: Upload, draft: Draft, decision: Decision) -> None:
    line = draft.line
    line.revision_id = decision.duplicate_id
    line.outcome = Outcome.UPDATED if "replaced" in line.sent else Outcome.UNCHANGED  # By an export's corrections.
    for remark, values in unchanged.apply_to_unchanged(upload, draft.revision.run, draft.revision).items():
        line.sent.setdefault(remark, []).extend(values)


def _carry_over(draft: Draft, decision: Decision) -> None:
    """Give a revision what its report had before: the run that it came as, its narrative, its name and its files."""
    revision = draft.revision
    if decision.merged_run_id:
        merge_runs(Run.objects.get(pk=decision.merged_run_id), revision.run)
    if decision.duplicate_id:
        duplicate = Revision.objects.get(pk=decision.duplicate_id)
        revision.narrative_digest = revision.narrative_digest or duplicate.narrative_digest
        revision.name = revision.name if revision.snapshot else duplicate.name
        filled_slots = set(map(_slot, draft.originals))
        earlier = [original for original in duplicate.originals.all() if _slot(original) not in filled_slots]
        draft.originals = draft.originals + earlier


def _slot(original: Original) -> tuple[str, str]:
    """Return what a file replaces. A run has one report and one narrative, however named, and many screenshots."""
    return original.role, original.path if original.role == Original.Role.SCREENSHOT else ""


def _save(upload: Upload, drafts: list[Draft]) -> None:
    """Insert the drafts' runs, revisions, labels and files, with one statement for each table."""
    new_runs = [draft.revision.run for draft in drafts if draft.line.outcome == Outcome.CREATED]
    Run.objects.bulk_create(new_runs)
    labels = [label for draft in drafts for label in _labels(upload, draft)]
    revisions = Revision.objects.bulk_create(draft.revision for draft in drafts)
    # The plain managers start no new edition. New runs need none, and a revised run starts its own.
    Label._base_manager.bulk_create(
        labels, update_conflicts=True, unique_fields=["run", "key"], update_fields=["value", "added_by"]
    )
    attach([file for draft in drafts for file in owned(draft.originals, revision=draft.revision)])

    only_revision = Revision.objects.filter(run=OuterRef("pk")).values("pk")
    Run._base_manager.filter(pk__in=[run.pk for run in new_runs]).update(revision=Subquery(only_revision))
    for draft, revision in zip(drafts, revisions, strict=True):
        revision.run.revision = revision
        if draft.line.outcome == Outcome.UPDATED:
            refresh(revision.run)


def _labels(upload: Upload, draft: Draft) -> list[Label]:
    """Return the labels to set on the draft's run, and note on its revision what the upload's labels replace."""
    revision, is_new = draft.revision, draft.line.outcome == Outcome.CREATED
    labels = unchanged.labels_for(upload, revision, is_new=is_new)
    before = {} if is_new else revision.run.label_map
    for key, value in unchanged.shared_labels(upload, revision).items():
        if before.get(key, value) != value:
            del labels[key]
            draft.line.sent.setdefault("unused", []).append(unchanged.label_words(key, value))
    revision.replaced_labels = {key: before.get(key) for key in labels}
    if not isinstance(draft.found, ImportedRun):
        labels = _tools_labels(revision, before, labels) | labels | labels_of(revision.report) | draft.item_labels
    elif is_new:
        labels = draft.found.labels | labels
    if definition := revision.report.details.get(DEFINITION):
        version = rubrics.version_of(upload, definition, is_imported=revision.is_imported)
        labels[RubricVersion.LABEL] = str(version.number)
    return [Label(run=revision.run, key=key, value=value) for key, value in labels.items()]


def _tools_labels(revision: Revision, before: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    """Return the labels that a case's own file gives, but for those that a person has given or changed."""
    labels = dict(revision.report.source.get("labels", {}))
    automatic = revision.upload.automatic_labels
    if "commit" in labels and "commit" in automatic:  # The row says which commit it is of.
        given.pop("commit", None)
    if "loose_in" in revision.report.source and "commit" in given and "commit" not in automatic:
        labels.pop("version", None)  # It only stood in for a version, and would hide the commit.
    earlier = revision.run.report.source.get("labels", {}) if before else {}
    return {key: value for key, value in labels.items() if before.get(key) == earlier.get(key)}


def merge_runs(run: Run, into: Run) -> None:
    """Move a run's revisions, and people's edits with them, to another run, which the caller refreshes."""
    run.revisions.update(run=into)
    run.labels.exclude(key__in=into.label_map).update(run=into)
    ReceiptLine.objects.filter(run=run).update(run=into)
    into.excluded |= run.excluded
    into.edited_name = into.edited_name or run.edited_name
    into.edited_subject = into.edited_subject or run.edited_subject
    into.edited_case = into.edited_case or run.edited_case
    if run.time_source == TimeSource.EDITED:
        into.occurred_at, into.time_source = run.occurred_at, run.time_source
    run.delete()
