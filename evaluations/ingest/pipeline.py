"""Takes an upload from found items to committed rows."""

import logging
import time
from collections.abc import Callable, Iterator
from itertools import islice

from django.db import OperationalError, connection, transaction
from django.utils import timezone

from evaluations import signals
from evaluations.errors import Problem, Refusal
from evaluations.ingest.discover import Search
from evaluations.ingest.found import Item
from evaluations.ingest.links import link
from evaluations.ingest.store import Prepared, Store, notices, prepare
from evaluations.models import ReceiptLine, Upload

logger = logging.getLogger(__name__)

# Items are read outside the write lock and written a batch at a time, so other writers wait little.
_BATCH_ITEMS = 200
_BATCH_SECONDS = 0.4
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

    batch: list[Prepared] = []
    started = time.monotonic()
    for item in islice(find(Search(tick)), upload.items_done, None):
        batch.append(prepare(upload, item))
        if len(batch) >= _BATCH_ITEMS or time.monotonic() - started > _BATCH_SECONDS:
            with transaction.atomic():
                _write(upload, batch, files_done)
                before_commit(False)
            batch, started = [], time.monotonic()
    with transaction.atomic():
        upload.finished_at = timezone.now()
        _write(upload, batch, upload.files_total)
        link(upload.project)
        signals.project_changed.send(Upload, project=upload.project)
        before_commit(True)
    if upload.items_done >= _BULK_ITEMS:
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")


def _write(upload: Upload, batch: list[Prepared], files_done: int) -> None:
    upload.project.lock()
    store = Store(upload)
    lines = [line for prepared in batch for line in _write_whole(store, prepared)]
    for line in lines:
        line.upload = upload
        if line.run_id in store.merged:
            line.run = store.merged[line.run_id]
    ReceiptLine.objects.bulk_create(lines)
    changed = {line.run.pk: line.run for line in lines if line.run and line.outcome != ReceiptLine.Outcome.UNCHANGED}
    signals.runs_stored.send(Upload, project=upload.project, runs=list(changed.values()))
    upload.items_done += len(batch)
    upload.files_done = files_done
    upload.save(update_fields=["items_done", "files_done", "finished_at"])


def _write_whole(store: Store, prepared: Prepared) -> list[ReceiptLine]:
    path = prepared.item.path
    try:
        with transaction.atomic():
            return store.write(prepared)
    except (OperationalError, OSError):
        raise  # The machine's trouble, which the next item would meet too.
    except Refusal as refusal:
        cause = str(refusal)
    except Exception as error:
        logger.debug("Storing %s failed", path, exc_info=True)
        cause = f"Evalsite failed to store it: {type(error).__name__}: {error}"
    return notices(Item(path, problems=[Problem(path, cause)]))
