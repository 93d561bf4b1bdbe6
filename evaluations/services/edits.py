"""What people may change or take back. Each function is one transaction."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from evaluations import signals
from evaluations.core.errors import Conflict, Refusal, quote
from evaluations.core.labels import case_key, tidy_case
from evaluations.core.storable import storable
from evaluations.evaluators import EXAMINED_KINDS
from evaluations.ingest import staging
from evaluations.ingest.storage import corrections, handover, originals, rubrics, unchanged
from evaluations.ingest.storage.derive import refresh
from evaluations.ingest.storage.links.run_links import link, refresh_chains
from evaluations.models import (
    Artifact,
    JoinedCase,
    Label,
    Project,
    ReceiptLine,
    Revision,
    RubricVersion,
    Run,
    Snapshot,
    TimeSource,
    Upload,
)
from evaluations.models.common import chunks
from evaluations.rubrics.own import Definition
from evaluations.services import joining


@contextmanager
def changing(project: Project) -> Iterator[None]:
    with transaction.atomic():
        project.lock()
        yield
        signals.project_changed.send(Project, project=project)


def _chunks(runs: QuerySet[Run]) -> Iterator[list[int]]:
    """Yield the ids as they are now, since a change may alter what the query matches."""
    return chunks(list(runs.values_list("pk", flat=True)))


def relabel(project: Project, runs: QuerySet[Run], labels: dict[str, str]) -> None:
    """Set these labels and leave the others. An empty value removes one."""
    with changing(project):
        for ids in _chunks(runs) if labels else ():
            Run.objects.filter(pk__in=ids).update(edited_at=timezone.now())
            Label.objects.filter(run_id__in=ids, key__in=labels).delete()
            Label.objects.bulk_create(Label(run_id=pk, key=k, value=v) for pk in ids for k, v in labels.items() if v)


def set_excluded(project: Project, runs: QuerySet[Run], excluded: bool) -> None:
    with changing(project):
        runs.update(excluded=excluded, edited_at=timezone.now())


def set_time(run: Run, at: datetime | None) -> None:
    """Set a run's time. None goes back to the time that the files give. A session has one time, so all of its runs
    move.
    """
    with changing(run.project):
        run.refresh_from_db()
        runs = [run]
        if run.artifact and run.artifact.kind == "session":
            runs += run.artifact.runs.exclude(pk=run.pk)
        for each in runs:
            each.occurred_at, each.time_source = at or each.occurred_at, TimeSource.EDITED if at else ""
            each.edited_at = timezone.now()
            refresh(each)
        signals.runs_stored.send(Run, project=run.project, runs=runs)


def rename(run: Run, *, name: str | None = None, subject: str | None = None) -> None:
    """Set the name or the subject that is given. An empty one goes back to what the files give."""
    with changing(run.project):
        run.refresh_from_db()
        run.edited_name = run.edited_name if name is None else name.strip()
        run.edited_subject = run.edited_subject if subject is None else subject.strip()
        run.edited_at = timezone.now()
        signals.runs_stored.send(Run, project=run.project, runs=refresh_chains([run]))


def set_case(project: Project, runs: QuerySet[Run], case: str) -> None:
    """Set these runs' case. An empty one goes back to what the files give. A session has one case for all judges."""
    with changing(project):
        for ids in _chunks(runs):
            sessions = project.artifacts.filter(kind="session", runs__in=ids)
            for run in project.runs.filter(Q(pk__in=ids) | Q(artifact__in=sessions)):
                run.edited_case, run.edited_at = tidy_case(case), timezone.now()
                refresh(run)


def join_cases(project: Project, case: str, into: str) -> JoinedCase:
    """Make one case count as another, in stored and later runs. With a new name for `into`, that renames it."""
    key, into = case_key(case), tidy_case(into)
    with changing(project):
        name = project.runs.filter(case_key=key).values_list("case", flat=True).first() if key else None
        if name is None:
            raise Refusal(f"No run has the case {quote(case)}. It may have been joined to another already.")
        if not into or into == name:
            raise Refusal("Name another case for it to join, or give it a new name.")
        if case_key(into) != key:
            joined = project.case_joins().get(case_key(into), into)
            if case_key(joined) == key:  # It goes back to a name that it had.
                project.joined_cases.filter(key=case_key(into)).delete()
            else:
                spellings = project.runs.filter(case_key=case_key(joined)).values_list("case", flat=True)
                into = spellings.first() or joined
        for earlier in project.joined_cases.all():
            if case_key(earlier.into) == key:
                project.joined_cases.filter(pk=earlier.pk).update(into=into)
        project.runs.filter(case_key=key).update(case=into, case_key=case_key(into), edited_at=timezone.now())
        return project.joined_cases.update_or_create(key=key, defaults={"case": name, "into": into})[0]


def part_case(joined: JoinedCase) -> None:
    """Undo a join."""
    project = joined.project
    with changing(project):
        project.joined_cases.filter(pk=joined.pk).delete()
        for ids in _chunks(project.runs.filter(case_key=case_key(joined.into))):
            for run in project.runs.filter(pk__in=ids):
                run.edited_at = timezone.now()
                refresh(run)


def answer(question: ReceiptLine, *, same: bool) -> None:
    """Join or part the two things that a receipt asks about. Where they already are so, nothing changes."""
    project = question.upload.project
    with changing(project):
        line = ReceiptLine.objects.select_related("snapshot__artifact", "other__artifact").get(pk=question.pk)
        if line.snapshot is None or line.other is None:
            raise Refusal("One of the two has been deleted, so there is nothing left to decide.")
        if same != line.is_joined:
            runs = joining.join(line.snapshot.artifact, line.other.artifact) if same else joining.part(line.snapshot)
            link(project)
            signals.runs_stored.send(Run, project=project, runs=runs)


def _discard_later(project: Project, owners: Q) -> None:
    hashes = set(project.originals.filter(owners).values_list("sha256", flat=True))
    transaction.on_commit(lambda: originals.discard(project, hashes), robust=True)


def delete_runs(project: Project, runs: QuerySet[Run]) -> None:
    """Delete runs. A skill stays. Anything else goes with its last run."""
    with changing(project):
        for ids in _chunks(runs):
            graded = list(project.artifacts.filter(runs__in=ids).exclude(kind="skill").values_list("pk", flat=True))
            _discard_later(project, Q(revision__run__in=ids) | Q(snapshot__artifact__in=graded))
            _delete(ids)
            project.artifacts.filter(pk__in=graded, runs=None).delete()
            examined = project.artifacts.filter(pk__in=graded, kind__in=EXAMINED_KINDS)
            Snapshot.objects.filter(artifact__in=examined, runs=None).delete()
            _fall_back(examined)
        link(project)


def _delete(ids: list[int]) -> None:
    # The re-evaluations that followed these runs go back to subjects of their own.
    followers = list(Run.objects.filter(previous__in=ids).values_list("pk", flat=True))
    Run.objects.filter(pk__in=ids).delete()
    refresh_chains(Run.objects.filter(pk__in=followers))


def define_rubric(project: Project, definition: Definition) -> RubricVersion:
    with changing(project):
        return rubrics.define(project, definition)


def delete_rubric(project: Project, key: str) -> None:
    with changing(project):
        if project.runs.filter(rubric=storable(key)).exists():
            raise Conflict("Runs are graded by this rubric, so it stays. Delete those first.")
        project.rubric_versions.filter(key=storable(key)).delete()
        project.forget_rubrics()


def delete_artifact(artifact: Artifact) -> None:
    """Delete an artifact and all of its runs."""
    with changing(artifact.project):
        _discard_later(artifact.project, Q(snapshot__artifact=artifact) | Q(revision__run__artifact=artifact))
        artifact.runs.all().delete()
        artifact.delete()


def undo(upload: Upload) -> None:
    """Remove what the upload added, and put back what it replaced. What a later upload also sent stays."""
    project = upload.project
    with changing(project):
        _discard_later(project, Q(revision__upload=upload) | Q(snapshot__upload=upload))
        heirs = handover.heirs_of(upload)
        inherited = {line.revision.run_id for line in heirs if line.revision}
        others = Revision.objects.filter(run=OuterRef("pk")).exclude(upload=upload)
        for ids in _chunks(project.runs.filter(~Exists(others), pk__in=upload.revisions.values("run"))):
            _delete([pk for pk in ids if pk not in inherited])
        touched = set(project.runs.filter(Q(revisions__upload=upload) | Q(snapshot__upload=upload)))
        touched |= set(corrections.take_back(upload))
        _undo_revisions(upload, heirs)
        handover.pass_snapshots(upload)
        artifacts = list(project.artifacts.filter(pk__in=upload.snapshots.values("artifact")))
        upload.snapshots.all().delete()
        upload.file_changes.all().delete()
        rubrics.take_back(upload)
        _fall_back(artifacts)
        handover.settle_gone(upload)
        for run in touched:
            run.refresh_from_db()
            refresh(run)
        link(project)
        signals.runs_stored.send(Upload, project=project, runs=list(touched))
        upload.undone_at = timezone.now()
        upload.save(update_fields=["undone_at"])
        transaction.on_commit(staging.clear_ended, robust=True)  # If it failed, its files were kept for another try.


def _undo_revisions(upload: Upload, heirs: list[ReceiptLine]) -> None:
    added = Label.objects.filter(added_by=upload)
    labelled = {*added.values_list("run", flat=True), *upload.revisions.values_list("run", flat=True)}
    has_labels = upload.labels or upload.lines.filter(sent__note__isnull=False).exists()
    keys = handover.label_keys(labelled) if has_labels else set()
    passed = [handover.pass_labels(upload, line) for line in heirs]
    _restore_labels(upload)
    added.delete()
    for line, replaced_labels in zip(heirs, passed, strict=True):
        handover.pass_revision(line, replaced_labels)
    upload.revisions.all().delete()
    if keys:
        handover.add_labels_again(upload, keys - handover.label_keys(labelled))


def _restore_labels(upload: Upload) -> None:
    for revision in upload.revisions.exclude(replaced_labels={}).order_by("-pk"):
        later = list(
            Revision.objects.filter(run_id=revision.run_id, upload_id__gt=upload.pk).order_by("upload_id", "pk")
        )
        given = upload.labels | unchanged.labels_for(upload, revision, is_new=True)
        for key, before in revision.replaced_labels.items():
            heir = next((each for each in later if key in each.replaced_labels), None)
            if heir is None:
                _restore_label(revision.run_id, key, given[key], before)
            elif heir.replaced_labels[key] == given[key]:
                # A later upload set it again. Undoing that one must not bring this one's value back.
                heir.replaced_labels[key] = before
                heir.save(update_fields=["replaced_labels"])


def _restore_label(run_id: int, key: str, value: str, before: str | None) -> None:
    label = Label.objects.filter(run_id=run_id, key=key, value=value)  # One changed since is that person's.
    if before is None:
        label.delete()
    else:
        label.update(value=before)


def _fall_back(artifacts: Iterable[Artifact]) -> None:
    for artifact in artifacts:
        artifact.refresh_from_db()
        versions = artifact.snapshots.order_by("pk")
        if versions.filter(time_source=TimeSource.COMMIT).exists():  # History may have come after newer files.
            versions = versions.order_by("occurred_at", "pk")
        artifact.snapshot = artifact.snapshot or versions.last()
        if artifact.snapshot:
            artifact.name = artifact.snapshot.name
            artifact.save()
        else:
            artifact.delete()


def delete_project(project: Project) -> None:
    with transaction.atomic():
        project.lock()
        transaction.on_commit(lambda: originals.discard(project, originals.stored_hashes(project)), robust=True)
        staged = list(project.uploads.exclude(staged_as=""))
        Project.objects.filter(pk=project.pk).delete()
    for upload in staged:
        staging.discard(upload)
