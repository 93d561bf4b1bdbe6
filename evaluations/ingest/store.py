"""Writes one item's rows, deciding what is new, what is a revision, and what is already there."""

from dataclasses import dataclass, field

from django.db.models import Q

from evaluations import originals
from evaluations.errors import Problem, Refusal
from evaluations.ingest.derive import derive, refresh
from evaluations.ingest.found import FoundArtifact, FoundRun, Item, Moment
from evaluations.models import Artifact, Label, Original, ReceiptLine, Revision, Run, Snapshot, TimeSource, Upload

Outcome = ReceiptLine.Outcome
Role = Original.Role


@dataclass
class Prepared:
    """An item whose files are in storage, so that its rows can be written without reading anything."""

    item: Item
    artifact_files: list[Original] = field(default_factory=list)
    run_files: list[list[Original]] = field(default_factory=list)


def prepare(upload: Upload, item: Item) -> Prepared:
    project = upload.project
    try:
        kept = item.artifact.originals.items() if item.artifact else ()
        prepared = Prepared(item, [originals.keep(project, Role.FILE, path, file) for path, file in kept])
        for run in item.runs:
            files = [(Role.REPORT, run.file.name, run.file)]
            files += [(Role.NARRATIVE, run.narrative.file.name, run.narrative.file)] if run.narrative else []
            files += [(Role.SCREENSHOT, path, file) for path, file in run.screenshots.items()]
            prepared.run_files.append([originals.keep(project, *entry) for entry in files])
    except Refusal as refusal:
        return Prepared(Item(item.path, problems=[*item.problems, Problem(item.path, str(refusal))]))
    return prepared


class Store:
    """Call inside a transaction that holds the project's lock."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.project = upload.project
        self.merged: dict[int | None, Run] = {}  # Runs that became revisions of another, by their old id.

    def write(self, prepared: Prepared) -> list[ReceiptLine]:
        item, snapshot, lines = prepared.item, None, []
        if item.artifact:
            snapshot, outcome = self._artifact(item.artifact, prepared.artifact_files)
            lines.append(
                ReceiptLine(kind=item.artifact.kind, outcome=outcome, path=item.path, artifact=snapshot.artifact)
            )
        for found, files in zip(item.runs, prepared.run_files, strict=True):
            run, outcome = self._run(found, files, snapshot)
            lines.append(ReceiptLine(kind="run", outcome=outcome, path=found.path, run=run))
        return lines + notices(item, timed=self.upload.at is not None)

    def _moment(self, found: Moment) -> dict[str, object]:
        moment = Moment(self.upload.at, TimeSource.GIVEN) if self.upload.at else found
        return {"occurred_at": moment.at, "time_source": moment.source}

    def _artifact(self, found: FoundArtifact, files: list[Original]) -> tuple[Snapshot, str]:
        artifact, created = self.project.artifacts.get_or_create(kind=found.kind, key=found.key)
        same = None if created else artifact.snapshots.filter(digest=found.digest).order_by("pk").last()
        if same and not _is_revert(found, same, artifact):
            return same, Outcome.UNCHANGED
        artifact.name = found.name
        artifact.snapshot = artifact.snapshots.create(
            upload=self.upload,
            digest=found.digest,
            name=found.name,
            metrics=found.metrics,
            findings=found.findings,
            details=found.details,
            manifest=found.manifest,
            **self._moment(found.moment),
        )
        artifact.save()
        _attach(files, snapshot=artifact.snapshot)
        return artifact.snapshot, Outcome.CREATED if created else Outcome.UPDATED

    def _run(self, found: FoundRun, files: list[Original], snapshot: Snapshot | None) -> tuple[Run, str]:
        revision = Revision(
            upload=self.upload,
            snapshot=snapshot,
            digest=found.digest,
            narrative_digest=found.narrative.digest if found.narrative else "",
            place=f"{files[0].sha256}:{found.position}",
            name=found.name,
            subject=found.subject,
            content=found.report.to_json(),
            **self._moment(found.moment),
        )
        revision.report = found.report
        twin = self._twin(revision)
        run = self._run_of_session(found, snapshot, twin) or (twin.run if twin else None)
        if run is None:
            return self._create(revision, files), Outcome.CREATED
        if twin and not _adds_to(twin, revision, files):
            return run, Outcome.UNCHANGED
        self._revise(run, revision, files, twin)
        return run, Outcome.UPDATED

    def _twin(self, new: Revision) -> Revision | None:
        """A stored revision with the same report, unless it belongs to another session."""
        same = Q(digest=new.digest) | Q(narrative_digest=new.digest) | Q(place=new.place)
        if new.narrative_digest:
            same |= Q(digest=new.narrative_digest)
        # The project is checked here: in SQL it would tempt the planner away from these indexes.
        stored = Revision.objects.filter(same).select_related("run").order_by("-pk")
        twins = [twin for twin in stored if twin.run.project_id == self.project.pk]
        if new.snapshot is None:
            return next(iter(twins), None)
        own = (twin for twin in twins if twin.run.artifact_id == new.snapshot.artifact_id)
        return next(own, None) or next((twin for twin in twins if _awaits_session(twin.run, new)), None)

    def _run_of_session(self, found: FoundRun, snapshot: Snapshot | None, twin: Revision | None) -> Run | None:
        if snapshot is None or not snapshot.details.get("session_id"):
            return None
        run = snapshot.artifact.runs.filter(rubric=found.report.rubric, judge=found.report.judge).first()
        if run and twin and twin.run_id != run.pk:
            # This reflection came alone, after its session had brought an earlier one.
            alone = twin.run
            alone.revisions.update(run=run)
            Label.objects.filter(run=alone).exclude(key__in=run.label_map).update(run=run)
            self.merged[alone.pk], twin.run = run, run
            alone.delete()
        return run

    def _create(self, revision: Revision, files: list[Original]) -> Run:
        run = Run(project=self.project)
        derive(run, [revision])
        run.save()
        revision.run = run
        revision.save()
        run.revision = revision
        run.save(update_fields=["revision"])
        Label.objects.bulk_create(Label(run=run, key=key, value=value) for key, value in self.upload.labels.items())
        _attach(files, revision=revision)
        return run

    def _revise(self, run: Run, revision: Revision, files: list[Original], twin: Revision | None) -> None:
        before = run.label_map
        revision.run = run
        revision.replaced_labels = {key: before.get(key) for key in self.upload.labels}
        if twin and twin.digest == revision.digest:
            # The same report keeps what came with it before.
            revision.narrative_digest = revision.narrative_digest or twin.narrative_digest
            revision.name = revision.name if revision.snapshot else twin.name
            brought = {(f.role, f.path if f.role == Role.SCREENSHOT else "") for f in files}
            kept = twin.originals.all()
            files = files + [f for f in kept if (f.role, f.path if f.role == Role.SCREENSHOT else "") not in brought]
        revision.save()
        _attach(files, revision=revision)
        for key, value in self.upload.labels.items():
            run.labels.update_or_create(key=key, defaults={"value": value})
        refresh(run)


def _is_revert(found: FoundArtifact, same: Snapshot, artifact: Artifact) -> bool:
    """A skill edited back to an earlier text, as opposed to an old copy sent again."""
    current = artifact.snapshot
    if found.kind != "skill" or current is None or current.pk == same.pk:
        return False
    return found.moment.source == TimeSource.FILE and found.moment.at > max(same.occurred_at, current.occurred_at)


def _awaits_session(run: Run, new: Revision) -> bool:
    return run.snapshot is None or (not run.snapshot.details.get("session_id") and run.name == new.name)


def _adds_to(twin: Revision, new: Revision, files: list[Original]) -> bool:
    """Whether a known report came with something new: its session, its JSON, a narrative or screenshots."""
    revisions = Revision.objects.filter(run_id=twin.run_id)
    if new.snapshot and not revisions.filter(snapshot=new.snapshot).exists():
        return True
    if new.narrative_digest and not revisions.filter(narrative_digest=new.narrative_digest).exists():
        return True
    shots = {file.path for file in files if file.role == Role.SCREENSHOT}
    return bool(shots and shots - set(twin.originals.values_list("path", flat=True)))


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
