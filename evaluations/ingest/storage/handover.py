"""When an upload is undone, passes what a later upload also sent to that upload."""

from collections.abc import Collection
from datetime import datetime

from evaluations.ingest.storage import unchanged
from evaluations.models import Artifact, Label, ReceiptLine, Revision, Snapshot, Upload

_ORDER = ("upload_id", "pk")
_CHUNK = 500


def heirs_of(upload: Upload) -> list[ReceiptLine]:
    """Return, for each of the upload's revisions that another upload also sent, that upload's first line for it."""
    lines = ReceiptLine.objects.filter(revision__upload=upload, upload__undone_at=None).exclude(upload=upload)
    heirs: dict[int, ReceiptLine] = {}
    for line in lines.select_related("upload", "revision").order_by(*_ORDER):
        heirs.setdefault(line.revision_id or 0, line)
    return list(heirs.values())


def pass_labels(upload: Upload, line: ReceiptLine) -> dict[str, str | None]:
    """Give the labels that both uploads set the heir's values. Return what those had replaced."""
    revision = line.revision
    assert revision is not None
    undone = unchanged.labels_for(upload, revision, is_new=True)
    labels = unchanged.labels_for(line.upload, revision, is_new=True, note=line.sent.get("note", {}))
    passed = {key: before for key, before in revision.replaced_labels.items() if key in labels}
    for key in passed:
        Label.objects.filter(run=revision.run_id, key=key, value=undone.get(key)).update(value=labels[key])
        del revision.replaced_labels[key]
    revision.save(update_fields=["replaced_labels"])
    return passed


def pass_revision(line: ReceiptLine, replaced_labels: dict[str, str | None]) -> None:
    revision = line.revision
    assert revision is not None
    revision.replaced_labels, revision.note = replaced_labels, line.sent.get("note", {})
    if line.snapshot_id is None:  # The heir sent the report without what it grades.
        revision.snapshot = None
    _pass(revision, line)


def pass_snapshots(upload: Upload) -> None:
    lines = ReceiptLine.objects.filter(snapshot__upload=upload, upload__undone_at=None, artifact__isnull=False)
    passed = set()
    for line in lines.exclude(upload=upload).select_related("snapshot").order_by(*_ORDER):
        if line.snapshot and line.snapshot_id not in passed:
            passed.add(line.snapshot_id)
            _pass(line.snapshot, line)
    # A later revision may rest on a snapshot that this upload brought.
    for revision in Revision.objects.filter(snapshot__upload=upload).exclude(upload=upload).order_by("pk"):
        upload.snapshots.filter(revisions=revision).update(upload=revision.upload_id)


def _pass(row: Revision | Snapshot, line: ReceiptLine) -> None:
    row.upload_id = line.upload_id
    if "at" in line.sent and "given" in (row.time_source, line.sent["time_source"]):
        row.occurred_at, row.time_source = datetime.fromisoformat(line.sent["at"]), line.sent["time_source"]
    row.save()


def label_keys(run_ids: Collection[int]) -> set[tuple[int, str]]:
    """Return the run's id and the key of each label on these runs."""
    ids = list(run_ids)
    keys: set[tuple[int, str]] = set()
    for start in range(0, len(ids), _CHUNK):
        keys.update(Label.objects.filter(run__in=ids[start : start + _CHUNK]).values_list("run", "key"))
    return keys


def add_labels_again(upload: Upload, removed: set[tuple[int, str]]) -> None:
    # A later upload may have given one of these keys, and found it taken.
    for run_id, key in sorted(removed):
        lines = ReceiptLine.objects.filter(run=run_id, upload__gt=upload.pk, upload__undone_at=None).exclude(
            revision=None
        )
        for line in lines.select_related("upload", "revision", "run").order_by(*_ORDER):
            assert line.run is not None and line.revision is not None
            labels = unchanged.labels_for(line.upload, line.revision, is_new=False, note=line.sent.get("note", {}))
            if key in labels:
                unchanged.add_lacking(line.upload, line.run, {key: labels[key]})


def settle_gone(upload: Upload) -> None:
    # A skill that this upload found gone, or brought back, is as the latest other upload left it.
    ever_gone = ReceiptLine.objects.filter(
        outcome=ReceiptLine.Outcome.GONE, artifact__in=upload.lines.values("artifact")
    )
    for skill in Artifact.objects.filter(pk__in=ever_gone.values("artifact")):
        lines = ReceiptLine.objects.filter(artifact=skill, upload__undone_at=None).exclude(upload=upload)
        last = lines.order_by(*_ORDER).last()
        skill.is_gone = last is not None and last.outcome == ReceiptLine.Outcome.GONE
        skill.save(update_fields=["is_gone"])
