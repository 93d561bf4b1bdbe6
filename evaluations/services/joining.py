"""Joins two artifacts into one series, or parts them, as a person has answered a receipt's question."""

from dataclasses import replace

from evaluations.core.errors import Refusal
from evaluations.ingest.storage.artifacts import skill_identity
from evaluations.ingest.storage.artifacts.versions import rename
from evaluations.ingest.storage.derive import refresh, share_edits
from evaluations.ingest.storage.runs.write import merge_runs
from evaluations.models import Artifact, ReceiptLine, Run, Snapshot


def join(artifact: Artifact, into: Artifact) -> list[Run]:
    """Move all of one artifact into another. Return the runs that changed."""
    runs, key = list(artifact.runs.order_by("pk")), artifact.key
    has_id = artifact.snapshot is not None and bool(artifact.snapshot.details.get("session_id"))
    is_later = (artifact.snapshot_id or 0) > (into.snapshot_id or 0)
    current, is_gone = (artifact if is_later else into).snapshot, (artifact if is_later else into).is_gone
    _move(list(artifact.snapshots.all()), into)
    Run.objects.filter(artifact=artifact).update(artifact=into)
    ReceiptLine.objects.filter(artifact=artifact).update(artifact=into)
    artifact.delete()
    assert current is not None
    into.snapshot, into.name, into.is_gone = current, current.name, is_gone
    into.key = key if has_id else into.key
    into.save()
    if into.kind == "session":
        return _one_run_for_each_judge(into)
    if into.kind == "skill" and "/" in key and "/" not in into.key:
        rename(into, key)
    return _refreshed(runs)


def part(snapshot: Snapshot) -> list[Run]:
    """Give a version, and the later ones from the same repo, an artifact of their own. Return the runs that changed."""
    old = snapshot.artifact
    if old.kind == "session":
        raise Refusal("Sessions that were joined cannot be parted. Undo this upload, and send it again.")
    sources = skill_identity.sources_of(snapshot)
    moved = [snapshot]
    for later in old.snapshots.filter(pk__gt=snapshot.pk).order_by("pk") if sources else ():
        if any(source.repo == sources[0].repo for source in skill_identity.sources_of(later)[:1]):
            moved.append(later)
    kept = old.snapshots.exclude(pk__in=[version.pk for version in moved]).order_by("pk").last()
    if kept is None:
        raise Refusal("It has no other version left to be parted from.")
    if old.snapshot in moved:
        old.snapshot, old.name = kept, kept.name
        old.save()
    key, repo = (sources[0].path or snapshot.name, sources[0].repo) if sources else (old.key, "")
    key = skill_identity.free_key(old.project, old.kind, key, repo)
    new = Artifact(project=old.project, kind=old.kind, key=key, name=moved[-1].name, short_name=old.short_name)
    new.snapshot = moved[-1]
    new.save()
    _move(moved, new)
    runs = list(Run.objects.filter(snapshot__in=moved))
    for run in [*runs, *Run.objects.filter(previous__in=runs).exclude(snapshot__in=moved)]:
        _forget_previous(run)
    return _refreshed(runs)


def _move(versions: list[Snapshot], into: Artifact) -> None:
    Snapshot.objects.filter(pk__in=[version.pk for version in versions]).update(artifact=into)
    Run.objects.filter(snapshot__in=versions).update(artifact=into)
    ReceiptLine.objects.filter(snapshot__in=versions).exclude(artifact=None).update(artifact=into)


def _refreshed(runs: list[Run]) -> list[Run]:
    for run in runs:
        run.refresh_from_db()
        refresh(run)
    return runs


def _forget_previous(run: Run) -> None:
    # What Evalsite said was mended since the run before was about something else.
    if run.previous_overall is None or run.revision is None or run.revision.snapshot_id is None:
        return
    details = {key: value for key, value in run.report.details.items() if key not in ("improved", "still_open")}
    report = replace(run.report, previous_overall=None, details=details)
    run.revision.content, run.revision.digest = report.to_json(), report.digest()
    run.revision.save()
    run.previous = None
    refresh(run)


def _one_run_for_each_judge(session: Artifact) -> list[Run]:
    first: dict[str, Run] = {}
    for run in session.runs.order_by("pk"):
        kept = first.setdefault(run.judged_by, run)
        if kept is not run:
            merge_runs(run, kept)
    for run in first.values():
        refresh(run)
    share_edits(session)
    return list(session.runs.all())
