"""Writes items' rows."""

from collections.abc import Sequence

from django.db.models import OuterRef, Subquery

from evaluations import originals
from evaluations.errors import Refusal
from evaluations.ingest import identity
from evaluations.ingest.carried import IMPORTED_MARK
from evaluations.ingest.derive import derive, refresh
from evaluations.ingest.found import FoundArtifact, FoundRun, ImportedRun, Item, Moment
from evaluations.ingest.judged import JUDGED, labels_of
from evaluations.ingest.prepared import Prepared
from evaluations.models import Artifact, Label, Original, ReceiptLine, Revision, Run, Snapshot, TimeSource, Upload
from evaluations.report import REPORTED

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
        if item.artifact:
            snapshot, outcome = self._artifact(item.artifact, item.runs, prepared.artifact_files)
            lines.append(
                ReceiptLine(kind=item.artifact.kind, outcome=outcome, path=item.path, artifact=snapshot.artifact)
            )
        elif item.snapshot_id:
            snapshot = Snapshot.objects.filter(pk=item.snapshot_id).first()
            if snapshot is None:
                raise Refusal("It was deleted while it was being judged.")
        for found, files in zip(item.runs, prepared.run_files, strict=True):
            run, outcome = self._run(found, files, snapshot)
            if outcome != Outcome.UNCHANGED and not isinstance(found, ImportedRun):
                for key, value in (labels_of(found.report) | item.labels).items():
                    run.labels.update_or_create(key=key, defaults={"value": value})
            lines.append(ReceiptLine(kind="run", outcome=outcome, path=found.path, run=run))
        return lines + notices(item, timed=self.upload.at is not None)

    def write_new(self, batch: Sequence[Prepared]) -> list[ReceiptLine]:
        """What `write` would do for each of these, which `identity.plainly_new` has picked, in a few queries."""
        found = [pair for one in batch for pair in zip(one.item.runs, one.run_files, strict=True)]
        runs = iter(self._create_all([(self._revision(run, files, None), files) for run, files in found]))
        lines = []
        for item in (one.item for one in batch):
            lines += [ReceiptLine(kind="run", outcome=Outcome.CREATED, path=r.path, run=next(runs)) for r in item.runs]
            lines += notices(item, timed=self.upload.at is not None)
        return lines

    def _moment(self, found: Moment) -> dict[str, object]:
        moment = Moment(self.upload.at, TimeSource.GIVEN) if self.upload.at else found
        return {"occurred_at": moment.at, "time_source": moment.source}

    def _labels(self, revision: Revision) -> dict[str, str]:
        """An upload's `grader` wrote its reports, and had no part in what Evalsite judged."""
        if revision.place.endswith(IMPORTED_MARK):  # These say how a run was made, and that was elsewhere.
            return {k: v for k, v in self.upload.labels.items() if k not in ("commit", "grader")}
        return {k: v for k, v in self.upload.labels.items() if k != "grader" or revision.report.judge == REPORTED}

    def _artifact(self, found: FoundArtifact, runs: list[FoundRun], files: list[Original]) -> tuple[Snapshot, str]:
        known = identity.known_artifact(self.project, found, runs)
        if known and (same := identity.known_snapshot(known, found)):
            if found.details.get("commit") and not same.details.get("commit"):  # It was stored before its history.
                same.occurred_at, same.time_source, same.details = found.moment.at, found.moment.source, found.details
                same.save()
            if found.standing:
                _place(known, same, found)
            return same, Outcome.UNCHANGED
        artifact = known or Artifact.objects.create(project=self.project, kind=found.kind, key=found.key)
        if found.details.get("session_id"):
            artifact.key = found.key  # It may have been stored while its database was unreadable.
        snapshot = artifact.snapshots.create(
            upload=self.upload,
            digest=found.digest,
            name=found.name,
            metrics=found.metrics,
            findings=found.findings,
            details=found.details,
            manifest=found.manifest,
            **self._moment(found.moment),
        )
        _place(artifact, snapshot, found)
        _attach(_owned(files, snapshot=snapshot))
        return snapshot, Outcome.UPDATED if known else Outcome.CREATED

    def _revision(self, found: FoundRun, files: list[Original], snapshot: Snapshot | None) -> Revision:
        revision = Revision(
            upload=self.upload,
            snapshot=snapshot,
            digest=found.digest,
            narrative_digest=found.narrative.digest if found.narrative else "",
            place=identity.place_of(found, files),
            name=found.name,
            subject=found.subject,
            content=found.report.to_json(),
            **self._moment(found.moment),
        )
        revision.report = found.report
        return revision

    def _run(self, found: FoundRun, files: list[Original], snapshot: Snapshot | None) -> tuple[Run, str]:
        revision = self._revision(found, files, snapshot)
        if isinstance(found, ImportedRun):
            return self._imported(found, revision)
        if found.position == JUDGED and snapshot:
            return self._judged(revision, files, snapshot)
        twin = identity.twin_of(self.project, revision)
        run = identity.run_of_session(revision) or (twin.run if twin else None)
        if run is None:
            return self._create(revision, files), Outcome.CREATED
        if twin and twin.run.artifact_id is None and twin.run_id != run.pk:
            self._merge(twin.run, run)
        elif twin and not identity.adds_to(twin, revision, files):
            return twin.run, Outcome.UNCHANGED
        self._revise(run, revision, files, twin)
        return run, Outcome.UPDATED

    def _judged(self, revision: Revision, files: list[Original], snapshot: Snapshot) -> tuple[Run, str]:
        run = identity.run_by_judge(snapshot, revision.report.judge)
        if run is None:
            twin = identity.twin_of(self.project, revision)
            if twin is None or twin.run.snapshot_id:
                return self._create(revision, files), Outcome.CREATED
            run = twin.run  # This very grading, written out earlier and uploaded ahead of what it grades.
        elif identity.is_settled(run, revision):
            return run, Outcome.UNCHANGED
        self._revise(run, revision, files, None)
        return run, Outcome.UPDATED

    def _imported(self, found: ImportedRun, revision: Revision) -> tuple[Run, str]:
        revision.narrative_digest = found.narrative_digest
        run = identity.imported_run(self.project, found)
        if run and identity.holds(run, found):
            return run, Outcome.UNCHANGED
        outcome = Outcome.UPDATED if run else Outcome.CREATED
        if run:
            self._revise(run, revision, [], None)
        else:
            run = self._create(revision, [], excluded=found.excluded)
        labels = [Label(run=run, key=key, value=value) for key, value in found.labels.items()]
        Label.objects.bulk_create(labels, ignore_conflicts=True)  # Those that were given here stand.
        return run, outcome

    def _merge(self, alone: Run, run: Run) -> None:
        """A reflection came alone, after its session had brought an earlier one. People's edits go with it."""
        alone.revisions.update(run=run)
        alone.labels.exclude(key__in=run.label_map).update(run=run)
        ReceiptLine.objects.filter(run=alone).update(run=run)
        run.excluded |= alone.excluded
        if alone.time_source == TimeSource.EDITED:
            run.occurred_at, run.time_source = alone.occurred_at, alone.time_source
        self.merged[alone.pk] = run
        alone.delete()

    def _create(self, revision: Revision, files: list[Original], *, excluded: bool = False) -> Run:
        return self._create_all([(revision, files)], excluded=excluded)[0]

    def _create_all(self, new: Sequence[tuple[Revision, list[Original]]], *, excluded: bool = False) -> list[Run]:
        runs = [Run(project=self.project, excluded=excluded) for _ in new]
        for run, (revision, _) in zip(runs, new, strict=True):
            derive(run, [revision])
        Run.objects.bulk_create(runs)
        labels = []
        for run, (revision, _) in zip(runs, new, strict=True):
            own = self._labels(revision)
            revision.run, revision.replaced_labels = run, dict.fromkeys(own)
            labels += [Label(run=run, key=key, value=value) for key, value in own.items()]
        for revision in Revision.objects.bulk_create(revision for revision, _ in new):
            revision.run.revision = revision
        only = Subquery(Revision.objects.filter(run=OuterRef("pk")).values("pk"))
        Run.objects.filter(pk__in=[run.pk for run in runs]).update(revision=only)
        Label.objects.bulk_create(labels)
        _attach([file for revision, files in new for file in _owned(files, revision=revision)])
        return runs

    def _revise(self, run: Run, revision: Revision, files: list[Original], twin: Revision | None) -> None:
        before, labels = run.label_map, self._labels(revision)
        revision.run = run
        revision.replaced_labels = {key: before.get(key) for key in labels}
        if twin and twin.digest == revision.digest:
            # The same report keeps what came with it before.
            revision.narrative_digest = revision.narrative_digest or twin.narrative_digest
            revision.name = revision.name if revision.snapshot else twin.name
            brought = set(map(_slot, files))
            files = files + [file for file in twin.originals.all() if _slot(file) not in brought]
        revision.save()
        _attach(_owned(files, revision=revision))
        for key, value in labels.items():
            run.labels.update_or_create(key=key, defaults={"value": value})
        refresh(run)


def _place(artifact: Artifact, snapshot: Snapshot, found: FoundArtifact) -> None:
    """What was sent last is the latest version, unless a repo's history says otherwise."""
    if found.standing != "past" or artifact.snapshot_id is None:
        artifact.name, artifact.snapshot = found.name, snapshot
    artifact.is_gone = found.standing == "gone"
    artifact.save()


def _slot(file: Original) -> tuple[str, str]:
    """A run has one report and one narrative, whatever their names, and many screenshots."""
    return file.role, file.path if file.role == Role.SCREENSHOT else ""


def _owned(files: list[Original], **owner: Snapshot | Revision) -> list[Original]:
    return [
        Original(project_id=f.project_id, role=f.role, path=f.path, sha256=f.sha256, size=f.size, **owner)
        for f in files
    ]


def _attach(files: list[Original]) -> None:
    if not all(map(originals.exists, files)):
        raise Refusal("Its files were deleted while it was being stored. Upload it again.")
    Original.objects.bulk_create(files)


def notices(item: Item, *, timed: bool = False) -> list[ReceiptLine]:
    problems = item.all_problems(timed=timed)
    groups = ((Outcome.PROBLEM, problems), (Outcome.SKIPPED, item.skipped), (Outcome.NOTE, item.notes))
    return [ReceiptLine(kind="file", outcome=o, path=p.path, message=p.message) for o, group in groups for p in group]
