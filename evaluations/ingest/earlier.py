"""The stored gradings that a new one follows."""

from collections.abc import Iterator

from evaluations.ingest.found import FoundArtifact
from evaluations.models import Project, Snapshot
from evaluations.report import Report


def before_found(project: Project, found: FoundArtifact, report: Report) -> Iterator[Report]:
    same = project.artifacts.filter(kind=found.kind, key=found.key, snapshot__digest=found.digest)
    return _before(project, found.key, report, same.values_list("snapshot", flat=True).first())


def before_stored(snapshot: Snapshot, report: Report) -> Iterator[Report]:
    return _before(snapshot.artifact.project, snapshot.artifact.key, report, snapshot.pk)


def _before(project: Project, subject: str, report: Report, snapshot_id: int | None) -> Iterator[Report]:
    """Latest first. Files that Evalsite wrote elsewhere, and that were uploaded, are among them."""
    runs = project.runs.filter(rubric=report.rubric, judge=report.judge, subject=subject).select_related("revision")
    if snapshot_id:
        runs = runs.exclude(snapshot__gte=snapshot_id)
    return (run.report for run in runs.order_by("-occurred_at", "-pk")[:100])
