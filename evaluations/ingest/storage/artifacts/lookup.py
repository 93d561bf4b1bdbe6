"""Finds the stored artifact, and the stored version of it, that an upload has brought again."""

from evaluations.evaluators import EXAMINED_KINDS
from evaluations.ingest.items import FoundArtifact, FoundRun
from evaluations.ingest.storage.derive import GUESSED_TIMES
from evaluations.models import Artifact, Project, Revision, Snapshot, TimeSource


def known_artifact(project: Project, found: FoundArtifact, runs: list[FoundRun]) -> Artifact | None:
    """Find a stored artifact by its key. Where either copy of a session has no id, by its name and its reflection."""
    if artifact := project.artifacts.filter(kind=found.kind, key=found.key).first():
        return artifact
    if found.kind != "session":
        return None
    same_report = Revision.objects.filter(digest__in=[run.digest for run in runs]).exclude(snapshot=None)
    for revision in same_report.select_related("snapshot__artifact").order_by("-pk"):
        stored = revision.snapshot
        if not stored or stored.artifact.project_id != project.pk:
            continue
        if stored.digest == found.digest and not found.details["session_id"]:
            return stored.artifact
        if stored.name == found.name and not (found.details["session_id"] and has_id(stored.artifact)):
            return stored.artifact
    return None


def has_id(session: Artifact) -> bool:
    return any(details.get("session_id") for details in session.snapshots.values_list("details", flat=True))


def known_snapshot(artifact: Artifact, found: FoundArtifact) -> Snapshot | None:
    alike = artifact.snapshots.filter(digest=found.digest).order_by("pk")
    if found.kind in EXAMINED_KINDS:  # Going back to an earlier text is a change.
        return alike.filter(pk=artifact.snapshot_id or 0).first()
    if commit := found.details.get("commit"):  # One that goes back to an earlier text is a version too.
        return alike.filter(details__commit=commit).last() or alike.filter(time_source__in=GUESSED_TIMES).last()
    same = alike.last()
    return None if same is None or _is_revert(found, same, artifact) else same


def _is_revert(found: FoundArtifact, same: Snapshot, artifact: Artifact) -> bool:
    # A skill edited back to an earlier text, as opposed to an old copy sent again.
    current = artifact.snapshot
    if found.kind != "skill" or current is None or current.pk == same.pk:
        return False
    return found.moment.source == TimeSource.FILE and found.moment.at > max(same.occurred_at, current.occurred_at)
