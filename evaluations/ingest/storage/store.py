"""Stores a batch of items, each whole or not at all. Call it in a transaction that holds the project's lock."""

import logging
from collections.abc import Iterator, Sequence
from itertools import groupby

from django.db import OperationalError, transaction

from evaluations.core.errors import Refusal, Unread
from evaluations.ingest.items import Item, problem_from
from evaluations.ingest.storage import rubrics
from evaluations.ingest.storage.artifacts.file_changes import store_changes
from evaluations.ingest.storage.artifacts.removed_skills import mark_gone
from evaluations.ingest.storage.artifacts.versions import store_version
from evaluations.ingest.storage.derive import share_edits
from evaluations.ingest.storage.prepared import Prepared
from evaluations.ingest.storage.runs.decide import Action, Decision, decide
from evaluations.ingest.storage.runs.facts import Clue
from evaluations.ingest.storage.runs.lookup import describe, look_up
from evaluations.ingest.storage.runs.write import Draft, build_revision, given_or, write
from evaluations.models import ReceiptLine, Run, Snapshot, Upload
from evaluations.models.common import chunks

logger = logging.getLogger(__name__)
Outcome = ReceiptLine.Outcome


def store_batch(upload: Upload, batch: Sequence[Prepared]) -> list[Run]:
    """Store the items and their lines of the receipt. Return the runs that are new or have changed."""
    changed: dict[int, Run] = {}
    for items in _groups(batch):
        lines = _store_or_report(upload, items)
        if lines:
            upload.add_lines(lines)
        for line in lines:
            if line.run and line.outcome != Outcome.UNCHANGED:
                changed[line.run.pk] = line.run
    remaining: set[int] = set()  # A later item may have merged one into its session's run.
    for ids in chunks(changed):
        remaining.update(Run.objects.filter(pk__in=ids).values_list("pk", flat=True))
    return [run for run in changed.values() if run.pk in remaining]


def _groups(batch: Sequence[Prepared]) -> Iterator[list[Prepared]]:
    """Yield loose reports together, and any other item alone: an artifact's identity depends on all before it."""
    for is_loose, items in groupby(batch, lambda prepared: not (prepared.item.artifact or prepared.item.repo)):
        if is_loose:
            yield list(items)
        else:
            yield from ([prepared] for prepared in items)


def _store_or_report(upload: Upload, items: list[Prepared]) -> list[ReceiptLine]:
    """Store the items. Each one that cannot be stored becomes a problem on the receipt, and the rest are kept."""
    try:
        with transaction.atomic():
            return store_items(upload, items)
    except (OperationalError, OSError):
        raise  # It is the machine's trouble, which the next item would meet too.
    except Exception as error:
        upload.project.forget_rubrics()  # Any that these items defined is gone with them.
        if len(items) == 1:
            path = items[0].item.path
            return notices(Item(path, problems=[problem_from(path, error, "store")]))
        if not isinstance(error, Refusal):
            logger.exception("Failed to store %d items together. Each will be tried alone.", len(items))
    return [line for prepared in items for line in _store_or_report(upload, [prepared])]


def store_items(upload: Upload, items: Sequence[Prepared]) -> list[ReceiptLine]:
    """Store what the items grade, then their runs. Return their lines of the receipt, unsaved."""
    lines, drafts, sessions = [], [], []
    for prepared in items:
        item, snapshot = prepared.item, None
        lines += store_changes(upload, item.changes)
        if item.definition:
            lines.append(rubrics.line_for(upload, item.path, item.definition))
        elif item.repo:
            lines += mark_gone(upload, item.repo)
        elif item.artifact:
            artifact_lines = store_version(upload, prepared, given_or(upload, item.artifact.moment))
            snapshot = artifact_lines[0].snapshot
            lines += artifact_lines
        elif item.snapshot_id:
            snapshot = Snapshot.objects.filter(pk=item.snapshot_id).first()
            if snapshot is None:
                raise Refusal("It was deleted while it was being judged.")
        if snapshot and snapshot.artifact.kind == "session":
            sessions.append(snapshot.artifact)
        for incoming_run, originals in zip(item.runs, prepared.run_files, strict=True):
            sent = given_or(upload, incoming_run.moment).to_json() | {"modified": incoming_run.file.modified or 0}
            line = ReceiptLine(kind="run", path=incoming_run.path, snapshot=snapshot, sent=sent)
            revision = build_revision(upload, incoming_run, originals, snapshot, item.folder_note)
            if revision.note:
                sent["note"] = revision.note
            drafts.append(Draft(incoming_run, revision, originals, line, item.labels))
            lines.append(line)
        lines += notices(item, timed=upload.at is not None)
    for chunk in chunks(drafts):
        _store_runs(upload, chunk)
    for session in sessions:
        share_edits(session)
    return lines


def _store_runs(upload: Upload, drafts: list[Draft]) -> None:
    """Look up what is known about the reports, decide about each, and write."""
    reports = [describe(draft.revision, draft.found.file, draft.originals) for draft in drafts]
    decided: list[tuple[Draft, Decision]] = []
    changed_clues: set[Clue] = set()
    changed_run_ids: set[int | None] = set()
    for draft, report, runs in zip(drafts, reports, look_up(upload.project, reports), strict=True):
        if changed_clues & report.search_clues() or changed_run_ids & {run.id for run in runs}:
            # An earlier report of this batch bears on this one, so what was looked up is out of date.
            write(upload, decided)
            decided = []
            [runs] = look_up(upload.project, [report])
        decision = decide(report, runs)
        decided.append((draft, decision))
        changed_run_ids |= {decision.run_id, decision.merged_run_id}
        if decision.action is not Action.UNCHANGED:
            changed_clues |= report.clues() | report.graded_clues()
    write(upload, decided)


def notices(item: Item, *, timed: bool = False) -> list[ReceiptLine]:
    """Return the lines for an item's problems, skipped files and notes. With `timed`, rejected dates do not matter."""
    groups = (
        (Outcome.PROBLEM, item.problems, True),
        (Outcome.PROBLEM, [] if timed else item.date_problems(), False),
        (Outcome.SKIPPED, item.skipped, False),
        (Outcome.NOTE, item.notes, False),
    )
    lines = []
    for outcome, group, is_unread in groups:
        for notice in group:
            line = ReceiptLine(kind="file", outcome=outcome, path=notice.path, message=notice.message)
            line.is_unread = is_unread or isinstance(notice, Unread)
            lines.append(line)
    return lines
