"""Wakes a worker. Nothing waits for the broker, or fails with it: the sweeper sends again what is lost."""

import logging
import queue
import threading
from contextlib import suppress
from functools import cache

from django.conf import settings
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)
_outbox: queue.Queue[int] = queue.Queue(10_000)
has_worker = threading.Event()  # Without a worker in this process, a broker in its memory is no use.


def send(job_id: int) -> None:
    """Ask a worker to look at a job, without waiting for the broker."""
    if settings.HAS_BROKER or has_worker.is_set():
        _start_sender()
        with suppress(queue.Full):
            _outbox.put_nowait(job_id)


@cache
def _start_sender() -> None:
    threading.Thread(target=_send_forever, name="sender", daemon=True).start()


def _send_forever() -> None:
    failing = False
    while True:
        job_id = _outbox.get()
        try:
            import_string(settings.JOB_APP).send_task("evaluations.run_job", [job_id], retry=False)
            failing = False
        except Exception as error:
            if not failing:
                logger.warning("The broker does not answer, so jobs wait in the database: %s", error)
            failing = True
            with suppress(queue.Empty):
                while True:
                    _outbox.get_nowait()
