"""Jobs that survive a crash: a worker claims a row for a time, and a sweeper re-sends what lapses."""

import logging
import secrets
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from evaluations.core.errors import Refusal
from evaluations.jobs import broker
from evaluations.jobs.locks import Turns
from evaluations.models import Job, Project

logger = logging.getLogger(__name__)
Status = Job.Status
Handlers = Mapping[str, Callable[[Job, "Claim"], None]]
PROCESS = f"{socket.gethostname()}-{secrets.token_hex(6)}"
_turns = Turns()
_stopping = threading.Event()
just_started = threading.Event()  # Set until this process has lasted one lease.


class ClaimLost(Exception):
    """Another worker has the job now, or it was deleted."""


class TryLater(Exception):
    """A passing fault outside Evalsite. The message says what it was."""


class Claim:
    def __init__(self, job: Job) -> None:
        self._row = Job.objects.filter(pk=job.pk, status=Status.RUNNING, tries=job.tries)

    def confirm(self, finished: bool = False) -> None:
        """Call in each transaction that writes results, so that they and the job's state commit together."""
        status = Status.DONE if finished else Status.RUNNING
        # A job that is getting on starts its count again, so a long one outlasts any number of restarts.
        if not self._row.update(lease_ends_at=_lease_end(), status=status, spared=F("tries") - 1):
            raise ClaimLost

    def give_up(self, error: str, *, retry: bool = False, leases: int = 1) -> None:
        status = Status.QUEUED if retry else Status.FAILED
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()
        self._row.update(status=status, error=error, lease_ends_at=_lease_end(leases))

    @contextmanager
    def renewed(self) -> Iterator[None]:
        stop = threading.Event()

        def renew() -> None:
            while not stop.wait(settings.JOB_LEASE_SECONDS / 3):
                try:
                    self._row.update(lease_ends_at=_lease_end())
                except (OperationalError, InterfaceError) as error:
                    logger.warning("A lease could not be renewed: %s", error)
                    connection.close()
            connection.close()

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            stop.set()


def _lease_end(leases: int = 1) -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS * leases)


def _lapsed() -> Q:
    return Q(status=Status.RUNNING, lease_ends_at__lt=timezone.now())


def create(project: Project, kind: str, **arguments: object) -> Job:
    job = Job.objects.create(project=project, kind=kind, arguments=arguments)
    # The next sweep sends it too, since the broker may fail, or belong to a command that is about to end.
    transaction.on_commit(lambda: broker.send(job.pk), robust=True)
    return job


def perform(job_id: int, handlers: Handlers) -> None:
    """Do the job if it is free. A message that comes twice does no harm."""
    seen = _free(job_id).first()
    if seen is None:
        return
    # After a crash, each job that was running goes on alone, so that only the cause is blamed for the next.
    crashes = 0 if seen.error else seen.tries - seen.spared
    if crashes > 1 and just_started.is_set():
        return  # Something else may be killing this process, and must not use up the tries. It is sent again.
    with _turns.take(alone=crashes > 0 or _is_last(seen.tries - seen.spared + 1)):
        with transaction.atomic():
            held = {"status": Status.RUNNING, "process": PROCESS, "lease_ends_at": _lease_end()}
            if _stopping.is_set() or not _free(job_id).filter(tries=seen.tries).update(
                tries=F("tries") + 1, error="", **held
            ):
                return
            job = Job.objects.get(pk=job_id)
        claim = Claim(job)
        with claim.renewed():
            _attempt(job, claim, handlers)


def _free(job_id: int) -> QuerySet[Job]:
    untried = Q(tries__lt=F("spared") + settings.JOB_MAX_TRIES)
    return Job.objects.filter(Q(status=Status.QUEUED) | _lapsed(), untried, pk=job_id)


def _is_last(counted: int) -> bool:
    return counted >= settings.JOB_MAX_TRIES


def _attempt(job: Job, claim: Claim, handlers: Handlers) -> None:
    counted = job.tries - job.spared
    later = partial(claim.give_up, retry=not _is_last(counted), leases=4 ** min(counted - 1, 4))
    try:
        handlers[job.kind](job, claim)
    except ClaimLost:
        logger.info("%s was taken over", job)
    except TryLater as fault:
        later(str(fault) or "It will be tried again.")
    except Refusal as refusal:
        claim.give_up(str(refusal))
    except (OSError, OperationalError, InterfaceError) as error:
        logger.warning("%s failed on try %s: %s", job, job.tries, error)
        later(f"The server could not store it: {getattr(error, 'strerror', None) or error}.")
    except Exception as error:
        logger.exception("%s failed", job)
        claim.give_up(f"Evalsite failed: {type(error).__name__}: {error}")


def sweep(*, starting: bool = False) -> None:
    """Send again what no worker holds. At the start, that is everything queued: the broker may have forgotten it."""
    waiting = Q(status=Status.QUEUED) & (Q() if starting else Q(lease_ends_at__lt=timezone.now()))
    due: QuerySet[Job] = Job.objects.filter(waiting | _lapsed())
    for job_id, tries, spared, error in due.order_by("pk").values_list("pk", "tries", "spared", "error"):
        row = due.filter(pk=job_id, tries=tries)
        if _is_last(tries - spared):
            row.update(status=Status.FAILED, error=error or f"It stopped its worker {tries - spared} times.")
            broker.send(job_id)  # A worker clears up after it.
        elif row.update(status=Status.QUEUED, lease_ends_at=_lease_end()):
            broker.send(job_id)


def lapse(process: str) -> None:
    """End the leases of a process that is known to be dead."""
    Job.objects.filter(status=Status.RUNNING, process=process).update(lease_ends_at=_lease_end(-1))


def hand_back() -> None:
    """This process was told to stop, which is no fault of its jobs."""
    _stopping.set()
    own = Job.objects.filter(status=Status.RUNNING, process=PROCESS)
    own.update(status=Status.QUEUED, spared=F("spared") + 1, lease_ends_at=timezone.now())
