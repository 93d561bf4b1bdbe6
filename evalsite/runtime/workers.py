"""Celery workers and the sweeper, as threads. They die with the process; the job rows outlive it."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import Error, close_old_connections

from evalsite.celery import app
from evalsite.config import imports
from evalsite.runtime import cleanup, process_locks
from evaluations.core.errors import Refusal
from evaluations.jobs import broker, queue

logger = logging.getLogger(__name__)
_TIDY_SECONDS = 3600


def check_broker() -> None:
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except Exception as error:  # Each transport has errors of its own.
        raise Refusal(f"Cannot use Redis: {error} Check CELERY_BROKER_URL, and that the server is up.") from error


@contextmanager
def running(count: int) -> Iterator[None]:
    """Run workers. On the way out, by Ctrl-C or SIGTERM, unfinished jobs are handed back at once."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    imports.take_turns()
    if count:
        queue.just_started.set()
        _spawn("settling", _settle)
        # Here and once: workers that race to register the task can start without it, and drop its messages.
        app.loader.init_worker()
        app.finalize()
        sys.setswitchinterval(0.001)  # A job gives up the GIL at every query, and busy pages would starve it.
    for number in range(count):
        broker.has_worker.set()
        _spawn(f"worker-{number}", _work, number)
    if count or settings.HAS_BROKER:  # Otherwise it would take jobs from those who can do them.
        _spawn("sweeper", _sweep)
    _spawn("tidier", _tidy)
    try:
        yield
    finally:
        with suppress(Error):  # Their leases will lapse.
            close_old_connections()
            queue.hand_back()


def _spawn(name: str, target: Callable[..., None], *arguments: Any) -> None:
    threading.Thread(target=target, args=arguments, name=name, daemon=True).start()


def _settle() -> None:
    time.sleep(settings.JOB_LEASE_SECONDS)
    queue.just_started.clear()


def _work(number: int) -> None:
    # Celery's event loop is one for the whole process, so threads do without it.
    options = {"without_heartbeat": True, "without_mingle": True, "without_gossip": True, "use_eventloop": False}
    while True:
        with _surviving("A worker"):
            app.WorkController(hostname=f"{number}@{queue.PROCESS}", pool_cls="solo", concurrency=1, **options).start()
        time.sleep(1)


def _sweep() -> None:
    starting = True
    while True:
        with _surviving("The search for dead processes"):
            for process in process_locks.dead():
                queue.lapse(process)
                process_locks.forget(process)
        with _surviving("The sweep for lapsed jobs"):
            queue.sweep(starting=starting)
            starting = False
        time.sleep(min(settings.JOB_LEASE_SECONDS / 10, 3))


def _tidy() -> None:
    while True:
        with _surviving("Clearing left-over files"):
            cleanup.tidy()
        time.sleep(_TIDY_SECONDS)


@contextmanager
def _surviving(what: str) -> Iterator[None]:
    try:
        close_old_connections()
        yield
    except (Error, OSError) as error:
        logger.warning("%s failed, and will be tried again: %s", what, error)
    except Exception:
        logger.exception("%s failed", what)
