"""Writes items' rows."""

from collections.abc import Sequence
from typing import Any

from django.db.models import OuterRef, Subquery

from evaluations.core.errors import Refusal, Unread
from evaluations.core.report import fingerprint
from evaluations.ingest.discovery.judged import JUDGED, labels_of
from evaluations.ingest.items import FoundRun, ImportedRun, Item, Moment
from evaluations.ingest.storage import corrections, identity, unchanged
from evaluations.ingest.storage.artifacts.removed_skills import mark_gone
from evaluations.ingest.storage.artifacts.versions import store_version
from evaluations.ingest.storage.derive import derive, refresh, share_edited_time
from evaluations.ingest.storage.prepared import Prepared, attach, owned
from evaluations.models import Label, Original, ReceiptLine, Revision, Run, Snapshot, TimeSource, Upload

Outcome = ReceiptLine.Outcome
Role = Original.Role


class Store:
    """Use it inside a transaction that holds the project's lock."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.project = upload.project
        self.merged: dict[int | None, Run] = {}  # Runs that became revisions of another, by their old id.

    def write(self, prepared: Prepared) -> list[ReceiptLine]:
        item, snapshot, lines = prepared.item, None, []
        if item.repo:
            return mark_gone(self.upload, item.repo)
        if item.artifact:
            lines = store_version(self.upload, prepared, self._moment(item.artifact.moment))
            snapshot = lines[0].snapshot
        elif item.snapshot_id:
            snapshot = Snapshot.objects.filter(pk=item.snapshot_id).first()
            if snapshot is None:
                raise Refusal("It was deleted while it was being judged.")
        for found, files in zip(item.runs, prepared.run_files, strict=True):
            revision = self._revision(found, files, snapshot)
            line = self._run(found, revision, files)
            assert line.run is not None
            if line.outcome != Outcome.UNCHANGED and not isinstance(found, ImportedRun):
                for key, value in (labels_of(found.report) | item.labels).items():
                    line.run.labels.update_or_create(key=key, defaults={"value": value})
            if revision.pk is None:
                for key, what in unchanged.apply_to_unchanged(self.upload, line.run, revision).items():
                    line.sent.setdefault(key, []).extend(what)
            lines.append(self._described(line, found, snapshot))
        if snapshot and snapshot.artifact.kind == "session":
            share_edited_time(snapshot.artifact)
        return lines + notices(item, timed=self.upload.at is not None)

    def write_new(self, batch: Sequence[Prepared]) -> list[ReceiptLine]:
        """What `write` would do for each of these, which `identity.plainly_new` has picked, in a few queries."""
        found = [pair for one in batch for pair in zip(one.item.runs, one.run_files, strict=True)]
        runs = iter(self._create_all([(self._revision(run, files, None), files) for run, files in found]))
        lines = []
        for item in (one.item for one in batch):
            lines += [self._described(_line(next(runs), Outcome.CREATED), run, None) for run in item.runs]
            lines += notices(item, timed=self.upload.at is not None)
        return lines

    def _described(self, line: ReceiptLine, found: FoundRun, snapshot: Snapshot | None) -> ReceiptLine:
        line.path, line.snapshot = found.path, snapshot
        line.sent |= self._moment(found.moment).to_json() | {"modified": found.file.modified or 0}
        return line

    def _moment(self, found: Moment) -> Moment:
        return Moment(self.upload.at, TimeSource.GIVEN) if self.upload.at else found

    def _revision(self, found: FoundRun, files: list[Original], snapshot: Snapshot | None) -> Revision:
        moment = self._moment(found.moment)
        revision = Revision(
            upload=self.upload,
            snapshot=snapshot,
            digest=found.digest,
            narrative_digest=found.narrative.digest if found.narrative else "",
            undated_digest=identity.undated_digest(found.report) if found.rejected_date else None,
            place=identity.place_of(found, files),
            name=found.name,
            subject=found.subject,
            content=found.report.to_json(),
            occurred_at=moment.at,
            time_source=moment.source,
        )
        revision.report = found.report
        return revision

    def _run(self, found: FoundRun, revision: Revision, files: list[Original]) -> ReceiptLine:
        if isinstance(found, ImportedRun):
            return self._imported(found, revision)
        if found.position == JUDGED and revision.snapshot:
            return self._judged(revision, files, revision.snapshot)
        twins = identity.twins_of(self.project, revision)
        same_trial = [twin for twin in twins if not identity.is_another_trial(twin, revision, found.file)]
        twin = same_trial[0] if same_trial else None
        run = identity.run_of_session(revision) or (twin.run if twin else identity.undated_run(self.project, revision))
        if run is None:
            revision.repeat = max((other.repeat + 1 for other in twins), default=0)
            return _line(self._create(revision, files), Outcome.CREATED)
        if twin and twin.run.artifact_id is None and twin.run_id != run.pk:
            self._merge(twin.run, run)
        elif twin and not identity.adds_to(twin, revision, files):
            return _line(twin.run, Outcome.UNCHANGED, identity.holder(twin, revision))
        self._revise(run, revision, files, twin)
        return _line(run, Outcome.UPDATED)

    def _judged(self, revision: Revision, files: list[Original], snapshot: Snapshot) -> ReceiptLine:
        grader = labels_of(revision.report).get("grader", "")
        run = identity.run_by_judge(snapshot, revision.report.judge, grader)
        if run is None:
            twin = identity.twin_of(self.project, revision)
            if twin and twin.run.artifact_id == snapshot.artifact_id and grader:
                revision.digest = fingerprint([revision.digest, grader])  # Two people who agree made two runs.
            if twin is None or twin.run.snapshot_id:
                return _line(self._create(revision, files), Outcome.CREATED)
            run = twin.run  # This very grading, written out earlier and uploaded ahead of what it grades.
        elif identity.is_settled(run, revision):
            return _line(run, Outcome.UNCHANGED, run.revisions.filter(snapshot=snapshot).order_by("pk").last())
        self._revise(run, revision, files, None)
        return _line(run, Outcome.UPDATED)

    def _imported(self, found: ImportedRun, revision: Revision) -> ReceiptLine:
        revision.narrative_digest = found.narrative_digest
        run = identity.imported_run(self.project, found)
        if run is None:
            run = self._create(revision, [], excluded=found.excluded, edited_at=found.edited_at)
            labels = [Label(run=run, key=key, value=value) for key, value in found.labels.items()]
            Label.objects.bulk_create(labels, ignore_conflicts=True)  # Those that were given here stand.
            return ReceiptLine(kind="run", outcome=Outcome.CREATED, run=run, sent=corrections.remembered(found))
        line = _line(run, Outcome.UPDATED)
        line.sent = corrections.correct(run, found)
        if identity.holds(run, found):
            line.revision = run.revisions.filter(digest=found.digest).order_by("pk").last()
            line.outcome = Outcome.UPDATED if "replaced" in line.sent else Outcome.UNCHANGED
        else:
            self._revise(run, revision, [], None)
        return line

    def _merge(self, alone: Run, run: Run) -> None:
        """A reflection came alone, after its session had brought an earlier one."""
        self.merged[alone.pk] = run
        merge_runs(alone, run)

    def _create(self, revision: Revision, files: list[Original], **edits: Any) -> Run:
        return self._create_all([(revision, files)], **edits)[0]

    def _create_all(self, new: Sequence[tuple[Revision, list[Original]]], **edits: Any) -> list[Run]:
        runs = [Run(project=self.project, **edits) for _ in new]
        for run, (revision, _) in zip(runs, new, strict=True):
            derive(run, [revision])
        Run.objects.bulk_create(runs)
        labels = []
        for run, (revision, _) in zip(runs, new, strict=True):
            own = unchanged.labels_for(self.upload, revision, is_new=True)
            revision.run, revision.replaced_labels = run, dict.fromkeys(own)
            labels += [Label(run=run, key=key, value=value) for key, value in own.items()]
        for revision in Revision.objects.bulk_create(revision for revision, _ in new):
            revision.run.revision = revision
        only = Subquery(Revision.objects.filter(run=OuterRef("pk")).values("pk"))
        Run.objects.filter(pk__in=[run.pk for run in runs]).update(revision=only)
        Label.objects.bulk_create(labels)
        attach([file for revision, files in new for file in owned(files, revision=revision)])
        return runs

    def _revise(self, run: Run, revision: Revision, files: list[Original], twin: Revision | None) -> None:
        before, labels = run.label_map, unchanged.labels_for(self.upload, revision, is_new=False)
        revision.run = run
        revision.replaced_labels = {key: before.get(key) for key in labels}
        if twin and twin.digest == revision.digest:
            # The same report keeps what came with it before.
            revision.narrative_digest = revision.narrative_digest or twin.narrative_digest
            revision.name = revision.name if revision.snapshot else twin.name
            brought = set(map(_slot, files))
            files = files + [file for file in twin.originals.all() if _slot(file) not in brought]
        revision.save()
        attach(owned(files, revision=revision))
        for key, value in labels.items():
            run.labels.update_or_create(key=key, defaults={"value": value, "added_by": None})
        refresh(run)


def merge_runs(run: Run, into: Run) -> None:
    """Move a run's revisions, and people's edits with them, to another run, which the caller refreshes."""
    run.revisions.update(run=into)
    run.labels.exclude(key__in=into.label_map).update(run=into)
    ReceiptLine.objects.filter(run=run).update(run=into)
    into.excluded |= run.excluded
    into.edited_name = into.edited_name or run.edited_name
    into.edited_subject = into.edited_subject or run.edited_subject
    if run.time_source == TimeSource.EDITED:
        into.occurred_at, into.time_source = run.occurred_at, run.time_source
    run.delete()


def _line(run: Run, outcome: str, holder: Revision | None = None) -> ReceiptLine:
    return ReceiptLine(kind="run", outcome=outcome, run=run, revision=holder)


def _slot(file: Original) -> tuple[str, str]:
    """A run has one report and one narrative, whatever their names, and many screenshots."""
    return file.role, file.path if file.role == Role.SCREENSHOT else ""


def notices(item: Item, *, timed: bool = False) -> list[ReceiptLine]:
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
