"""What people may change or take back. Each function is one transaction."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from evaluations import originals, signals
from evaluations.ingest import staging
from evaluations.ingest.derive import refresh
from evaluations.ingest.links import link
from evaluations.models import Artifact, Label, Project, Revision, Run, TimeSource, Upload

_CHUNK = 500


@contextmanager
def changing(project: Project) -> Iterator[None]:
    with transaction.atomic():
        project.lock()
        yield
        signals.project_changed.send(Project, project=project)


def _chunks(runs: QuerySet[Run]) -> Iterator[list[int]]:
    """The ids as they are now, since a change may alter what the query matches."""
    ids = list(runs.values_list("pk", flat=True))
    return (ids[start : start + _CHUNK] for start in range(0, len(ids), _CHUNK))


def relabel(project: Project, runs: QuerySet[Run], labels: dict[str, str]) -> None:
    """Set these labels and leave the others. An empty value removes one."""
    with changing(project):
        for ids in _chunks(runs):
            Label.objects.filter(run_id__in=ids, key__in=labels).delete()
            Label.objects.bulk_create(Label(run_id=pk, key=k, value=v) for pk in ids for k, v in labels.items() if v)


def set_excluded(project: Project, runs: QuerySet[Run], excluded: bool) -> None:
    with changing(project):
        runs.update(excluded=excluded)


def set_time(run: Run, at: datetime | None) -> None:
    """None goes back to the time that the files give."""
    with changing(run.project):
        run.refresh_from_db()
        run.occurred_at, run.time_source = at or run.occurred_at, TimeSource.EDITED if at else ""
        refresh(run)
        signals.runs_stored.send(Run, project=run.project, runs=[run])


def _discard_later(project: Project, owners: Q) -> None:
    hashes = set(project.originals.filter(owners).values_list("sha256", flat=True))
    transaction.on_commit(lambda: originals.discard(project, hashes), robust=True)


def delete_runs(project: Project, runs: QuerySet[Run]) -> None:
    """A session goes with its last run. A skill stays."""
    with changing(project):
        for ids in _chunks(runs):
            sessions = list(project.artifacts.filter(kind="session", runs__in=ids).values_list("pk", flat=True))
            _discard_later(project, Q(revision__run__in=ids) | Q(snapshot__artifact__in=sessions))
            Run.objects.filter(pk__in=ids).delete()
            project.artifacts.filter(pk__in=sessions, runs=None).delete()


def delete_artifact(artifact: Artifact) -> None:
    """With all of its runs."""
    with changing(artifact.project):
        _discard_later(artifact.project, Q(snapshot__artifact=artifact) | Q(revision__run__artifact=artifact))
        artifact.runs.all().delete()
        artifact.delete()


def undo(upload: Upload) -> None:
    """Remove what the upload added, and put back what it replaced."""
    project = upload.project
    with changing(project):
        _discard_later(project, Q(revision__upload=upload) | Q(snapshot__upload=upload))
        others = Revision.objects.filter(run=OuterRef("pk")).exclude(upload=upload)
        for ids in _chunks(project.runs.filter(~Exists(others), revisions__upload=upload).distinct()):
            Run.objects.filter(pk__in=ids).delete()
        # A later revision may rest on a snapshot that this upload brought.
        for revision in Revision.objects.filter(snapshot__upload=upload).exclude(upload=upload).order_by("pk"):
            upload.snapshots.filter(revisions=revision).update(upload=revision.upload_id)
        touched = set(project.runs.filter(Q(revisions__upload=upload) | Q(snapshot__upload=upload)))
        _restore_labels(upload)
        artifacts = list(project.artifacts.filter(snapshots__upload=upload).distinct())
        upload.revisions.all().delete()
        upload.snapshots.all().delete()
        _fall_back(artifacts)
        for run in touched:
            run.refresh_from_db()
            refresh(run)
        link(project)
        signals.runs_stored.send(Upload, project=project, runs=list(touched))
        upload.undone_at = timezone.now()
        upload.save(update_fields=["undone_at"])


def _restore_labels(upload: Upload) -> None:
    for revision in upload.revisions.order_by("-pk"):
        for key, before in revision.replaced_labels.items():
            # One that somebody has changed since is theirs.
            label = Label.objects.filter(run_id=revision.run_id, key=key, value=upload.labels[key])
            if before is None:
                label.delete()
            else:
                label.update(value=before)


def _fall_back(artifacts: Iterable[Artifact]) -> None:
    for artifact in artifacts:
        artifact.snapshot = artifact.snapshots.order_by("pk").last()
        if artifact.snapshot:
            artifact.name = artifact.snapshot.name
            artifact.save()
        else:
            artifact.delete()


def delete_project(project: Project) -> None:
    with transaction.atomic():
        project.lock()
        _discard_later(project, Q())
        staged = list(project.uploads.exclude(staged_as=""))
        Project.objects.filter(pk=project.pk).delete()
    for upload in staged:
        staging.discard(upload)
