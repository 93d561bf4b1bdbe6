"""The stored gradings that a new one follows."""

from collections.abc import Iterator

from evaluations.core.report import Report
from evaluations.ingest.discovery.judged import labels_of
from evaluations.ingest.items import FoundArtifact
from evaluations.models import Project, Snapshot


def before_found(project: Project, found: FoundArtifact, report: Report) -> Iterator[Report]:
    same = project.artifacts.filter(kind=found.kind, key=found.key, snapshot__digest=found.digest)
    subject = found.details.get("subject", found.key)
    return _before(project, found.kind, subject, report, same.values_list("snapshot", flat=True).first())


def before_stored(snapshot: Snapshot, report: Report) -> Iterator[Report]:
    artifact = snapshot.artifact
    subject = snapshot.details.get("subject", artifact.key) if artifact.kind == "story" else artifact.key
    return _before(artifact.project, artifact.kind, subject, report, snapshot.pk)


def _before(project: Project, kind: str, subject: str, report: Report, snapshot_id: int | None) -> Iterator[Report]:
    """Latest first. Files that Evalsite wrote elsewhere, and that were uploaded, are among them."""
    runs = project.runs.filter(rubric=report.rubric, judge=report.judge, subject=subject).select_related("revision")
    if kind == "story":  # Several stories may share a subject, and each counts its own iterations.
        runs = runs.filter(revision__name=report.name)
    if grader := labels_of(report).get("grader"):
        runs = runs.filter(revision__content__details__provenance__grader=grader)
    if snapshot_id:
        runs = runs.exclude(snapshot__gte=snapshot_id)
    return (run.report for run in runs.order_by("-occurred_at", "-pk")[:100])
