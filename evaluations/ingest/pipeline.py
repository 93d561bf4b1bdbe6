"""Takes an upload from found items to committed rows."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from django.conf import settings
from django.db import DatabaseError, transaction
from django.utils import timezone

from evaluations import signals
from evaluations.ingest.discovery.discover import Search
from evaluations.ingest.discovery.judged import add_rules_run
from evaluations.ingest.items import Item
from evaluations.ingest.storage import originals, unchanged
from evaluations.ingest.storage.artifacts.placement import recognise
from evaluations.ingest.storage.links.run_links import link
from evaluations.ingest.storage.prepared import Prepared, prepare
from evaluations.ingest.storage.store import store_batch
from evaluations.models import Project, Upload
from evaluations.models.common import analyze_tables

# Items are read outside the write lock and written a batch at a time, so other writers wait little.
_BATCH_ITEMS = 400
_BATCH_SECONDS = 0.7
_BULK_ITEMS = 500


def ingest(
    upload: Upload,
    find: Callable[[Search], Iterator[Item]],
    *,
    on_progress: Callable[[int], None] = lambda _: None,
    before_commit: Callable[[bool], None] = lambda _: None,
) -> None:
    """Store all that `find` yields, going on from where an earlier try stopped.

    `before_commit` runs in every transaction, and is told whether that is the last.
    """
    files_done = 0

    def tick(files: int) -> None:
        nonlocal files_done
        files_done += files
        on_progress(files_done)

    items = islice(find(Search(tick, upload.project.rubrics)), upload.items_done, None)
    try:
        for batch, is_last in _batches(upload, items):
            with transaction.atomic():
                upload.finished_at = timezone.now() if is_last else None
                _write(upload, batch, upload.files_total if is_last else files_done)
                if is_last:
                    _mark_if_no_build(upload)
                    notes = unchanged.notes(upload) if upload.summary["unchanged"] or upload.summary["updated"] else []
                    if notes:
                        upload.add_lines(notes)
                    settle(upload.project, only_added=not (upload.summary["updated"] or notes), upload=upload)
                before_commit(is_last)
            # Content that was known in other bytes, or that could not be stored, got no row.
            originals.discard(upload.project, (sha256 for prepared in batch for sha256 in prepared.hashes))
    except BaseException:
        if upload.items_done:  # What earlier batches stored stays.
            with suppress(DatabaseError, Project.DoesNotExist):
                settle(upload.project)
        raise
    if upload.items_done >= _BULK_ITEMS:
        analyze_tables()


def _mark_if_no_build(upload: Upload) -> None:
    """Transcripts alone say nothing of quality, so they must not take the last build's place in a gate."""
    stored = upload.lines.exclude(kind="file")
    if stored.exists() and not stored.exclude(kind="session", snapshot__details__transcript__isnull=False).exists():
        upload.is_build = False
        upload.save(update_fields=["is_build"])


def settle(project: Project, *, only_added: bool = False, upload: Upload | None = None) -> None:
    """Make the links that are now possible, and tell other apps. With `upload`, nothing else has changed."""
    with transaction.atomic():
        project.lock()
        edition, _ = project.state_of_runs()
        link(project, upload)
        signals.project_changed.send(Project, project=project, only_added=only_added, edition_before_links=edition)


def _batches(upload: Upload, items: Iterator[Item]) -> Iterator[tuple[list[Prepared], bool]]:
    """Yield each batch, and whether it is the last."""
    is_last = False
    while not is_last:
        batch, started, is_last = [], time.monotonic(), True
        with originals.keeping(upload.project) as keep:
            for item in items:
                if item.artifact and not item.runs:
                    recognise(upload, item.artifact)
                if settings.RULES_ON_INGEST:
                    add_rules_run(item)
                batch.append(prepare(upload, item, keep))
                if len(batch) >= _BATCH_ITEMS or time.monotonic() - started > _BATCH_SECONDS:
                    is_last = False
                    break
        yield batch, is_last


def _write(upload: Upload, batch: list[Prepared], files_done: int) -> None:
    upload.project.lock()
    runs = store_batch(upload, batch)
    signals.runs_stored.send(Upload, project=upload.project, runs=runs)
    upload.items_done += len(batch)
    upload.files_done = files_done
    upload.save(update_fields=["items_done", "files_done", "finished_at"])
