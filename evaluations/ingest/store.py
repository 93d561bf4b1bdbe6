"""Keeps one item's files and writes its rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from evaluations import originals
from evaluations.errors import Problem, Refusal
from evaluations.files import File
from evaluations.ingest import identity
from evaluations.ingest.carried import IMPORTED_MARK
from evaluations.ingest.derive import derive, refresh
from evaluations.ingest.found import FoundArtifact, FoundRun, ImportedRun, Item, Moment
from evaluations.ingest.judged import JUDGED, labels_of
from evaluations.models import Artifact, Label, Original, ReceiptLine, Revision, Run, Snapshot, TimeSource, Upload
from evaluations.report import REPORTED

Outcome = ReceiptLine.Outcome
Role = Original.Role


@dataclass
class Prepared:
    """An item whose files are in storage, so that its rows can be written without reading anything."""

    item: Item
    artifact_files: list[Original] = field(default_factory=list)
    run_files: list[list[Original]] = field(default_factory=list)
    hashes: set[str] = field(default_factory=set)  # Of all that was put in storage for it.


def prepare(upload: Upload, item: Item) -> Prepared:
    kept: dict[int, str] = {}  # The runs of a log share one file, which is hashed once.

    def keep(role: str, path: str, file: File) -> Original:
        if id(file) not in kept:
            kept[id(file)] = originals.keep(upload.project, file)
        return Original(project=upload.project, role=role, path=path, sha256=kept[id(file)], size=file.size)

    try:
        own = item.artifact.originals if item.artifact else {}
        prepared = Prepared(item, [keep(Role.FILE, path, file) for path, file in own.items()])
        prepared.run_files = [[keep(*entry) for entry in _files_of(run)] for run in item.runs]
    except Refusal as refusal:
        prepared = Prepared(Item(item.path, problems=[*item.problems, Problem(item.path, str(refusal))]))
    prepared.hashes = set(kept.values())
    return prepared


def _files_of(run: FoundRun) -> Iterator[tuple[str, str, File]]:
    if isinstance(run, ImportedRun):
        return
    yield Role.REPORT, run.file.name, run.file
    if run.narrative:
        yield Role.NARRATIVE, run.narrative.file.name, run.narrative.file
    for path, file in run.screenshots.items():
        yield Role.SCREENSHOT, path, file


class Store:
    """Writes one item. Call it inside a transaction that holds the project's lock."""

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
        _attach(files, snapshot=snapshot)
        return snapshot, Outcome.UPDATED if known else Outcome.CREATED

    def _run(self, found: FoundRun, files: list[Original], snapshot: Snapshot | None) -> tuple[Run, str]:
        source = found.key if isinstance(found, ImportedRun) else files[0].sha256
        revision = Revision(
            upload=self.upload,
            snapshot=snapshot,
            digest=found.digest,
            narrative_digest=found.narrative.digest if found.narrative else "",
            place=f"{source}:{found.position}",
            name=found.name,
            subject=found.subject,
            content=found.report.to_json(),
            **self._moment(found.moment),
        )
        revision.report = found.report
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
        run = Run(project=self.project, excluded=excluded)
        derive(run, [revision])
        run.save()
        revision.run = run
        labels = self._labels(revision)
        revision.replaced_labels = dict.fromkeys(labels)
        revision.save()
        run.revision = revision
        run.save(update_fields=["revision"])
        Label.objects.bulk_create(Label(run=run, key=key, value=value) for key, value in labels.items())
        _attach(files, revision=revision)
        return run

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
        _attach(files, revision=revision)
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


def _attach(files: list[Original], **owner: Snapshot | Revision) -> None:
    if not all(map(originals.exists, files)):
        raise Refusal("Its files were deleted while it was being stored. Upload it again.")
    Original.objects.bulk_create(
        Original(project_id=f.project_id, role=f.role, path=f.path, sha256=f.sha256, size=f.size, **owner)
        for f in files
    )


def notices(item: Item, *, timed: bool = False) -> list[ReceiptLine]:
    groups = ((Outcome.PROBLEM, item.all_problems(timed=timed)), (Outcome.SKIPPED, item.skipped))
    return [ReceiptLine(kind="file", outcome=o, path=p.path, message=p.message) for o, group in groups for p in group]
