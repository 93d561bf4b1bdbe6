"""Stores a session, a skill or something examined as a version of its artifact."""

from evaluations.core.errors import quote
from evaluations.ingest.items import FoundArtifact, Moment
from evaluations.ingest.storage.artifacts import lookup, skill_identity
from evaluations.ingest.storage.artifacts.placement import place
from evaluations.ingest.storage.derive import refresh
from evaluations.ingest.storage.prepared import Prepared, attach, owned
from evaluations.models import Artifact, ReceiptLine, Snapshot, Upload

Outcome = ReceiptLine.Outcome


def store_version(upload: Upload, prepared: Prepared, moment: Moment) -> list[ReceiptLine]:
    """Return its line of the receipt, which has its snapshot, and then any question or note."""
    incoming, path = prepared.item.artifact, prepared.item.path
    assert incoming is not None
    placement = place(upload, prepared)
    artifact = placement.artifact or _new_artifact(upload, incoming)
    line = ReceiptLine(kind=incoming.kind, path=path, artifact=artifact, sent=moment.to_json())
    if placement.artifact and (same := lookup.known_snapshot(artifact, incoming)):
        line.snapshot, line.outcome = same, Outcome.UNCHANGED
        _see_again(artifact, same, incoming)
    else:
        line.snapshot = _new_snapshot(upload, artifact, incoming, moment)
        line.outcome = Outcome.UPDATED if placement.artifact else Outcome.CREATED
        attach(owned(prepared.artifact_files, snapshot=line.snapshot))
    if incoming.kind == "skill" and "/" in incoming.key and "/" not in artifact.key:
        rename(artifact, incoming.key, incoming.source.repo)  # It came alone, and its repo now shows where it lives.
    remark = ReceiptLine(kind="file", path=path, snapshot=line.snapshot)
    if placement.other and line.outcome != Outcome.UNCHANGED:
        remark.outcome, remark.other, remark.message = Outcome.QUESTION, placement.other, placement.question
    elif line.outcome == Outcome.CREATED and artifact.key != incoming.key:
        remark.outcome = Outcome.NOTE
        remark.message = f"Another repo has a skill at this path, so this one is {quote(artifact.key, 200)}."
    return [line, remark] if remark.message else [line]


def rename(artifact: Artifact, key: str, repo: str = "") -> None:
    artifact.key = skill_identity.free_key(artifact.project, artifact.kind, key, repo)
    artifact.save()
    for run in artifact.runs.all():
        refresh(run)


def _new_artifact(upload: Upload, found: FoundArtifact) -> Artifact:
    artifact = Artifact(project=upload.project, kind=found.kind, key=found.key)
    if found.kind == "skill":
        artifact.key = skill_identity.free_key(upload.project, found.kind, found.key, found.source.repo)
        artifact.short_name = skill_identity.short_name(found.key)
    artifact.save()
    return artifact


def _new_snapshot(upload: Upload, artifact: Artifact, found: FoundArtifact, moment: Moment) -> Snapshot:
    if found.details.get("session_id"):
        artifact.key = found.key  # It may have been stored while its database was unreadable.
    snapshot = artifact.snapshots.create(
        upload=upload,
        digest=found.digest,
        name=found.name,
        metrics=found.metrics,
        findings=found.findings,
        details=skill_identity.with_source(found.details, [], found.source) if found.kind == "skill" else found.details,
        manifest=found.manifest,
        occurred_at=moment.at,
        time_source=moment.source,
    )
    _make_current(artifact, snapshot, found)
    return snapshot


def _see_again(artifact: Artifact, same: Snapshot, found: FoundArtifact) -> None:
    if found.kind != "skill":
        return
    details = same.details
    if found.details.get("commit") and not details.get("commit"):  # It was stored before its history.
        same.occurred_at, same.time_source, details = found.moment.at, found.moment.source, details | found.details
    details = skill_identity.with_source(details, skill_identity.sources_of(same), found.source)
    if details != same.details:
        same.details = details
        same.save(update_fields=["details", "occurred_at", "time_source"])
    if found.standing:
        _make_current(artifact, same, found)
    elif artifact.is_gone:
        artifact.is_gone = False
        artifact.save()


def _make_current(artifact: Artifact, snapshot: Snapshot, found: FoundArtifact) -> None:
    # What was sent last is the latest version, unless a repo's history says otherwise.
    if found.standing != "past" or artifact.snapshot_id is None:
        artifact.name, artifact.snapshot = found.name, snapshot
    artifact.is_gone = found.standing == "gone"
    artifact.save()
