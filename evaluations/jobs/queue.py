"""Jobs that survive a crash. A worker claims a row for the length of a lease, and a sweeper frees what lapses."""

import logging
import secrets
import socket
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.core.errors import Refusal
from evaluations.jobs import broker
from evaluations.jobs.locks import SharedLock
from evaluations.models import Job, Project

logger = logging.getLogger(__name__)
Status = Job.Status
Handlers = Mapping[str, Callable[[Job, "Claim"], None]]
REFUSED = "refused"  # Among the arguments of a job that failed for its input, which no other try would change.
PROCESS = f"{socket.gethostname()}-{secrets.token_hex(6)}"
_running = SharedLock()
_stopping = threading.Event()
just_started = threading.Event()  # Set until this process has lasted one lease.


class ClaimLost(Exception):
    """Another worker has the job now, or it was deleted."""


class TryLater(Exception):
    """A temporary fault outside Evalsite. The message says what it was."""

    wait: float = 0  # The seconds that the other side asked to be left alone for.


class Claim:
    """A worker's hold on a job. It changes nothing once the job's row has another token."""

    def __init__(self, job: Job) -> None:
        self._row = Job.objects.filter(pk=job.pk, status=Status.RUNNING, claim_token=job.claim_token)

    def confirm(self, finished: bool = False) -> None:
        """Record progress, or raise ClaimLost. Call it in each transaction that writes results."""
        # Progress clears the failures, so that a long job outlasts any number of restarts.
        changes = {"status": Status.DONE} if finished else {"failures": 0}
        if not self._row.update(lease_ends_at=_lease_end(), **changes):
            raise ClaimLost

    def give_up(self, error: str, *, retry: bool = False, wait: float = 0, is_refused: bool = False) -> None:
        """Count a failure. With `retry`, the job is queued again, later each time, while it has tries left."""
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()
        job = self._row.first()
        if job is None:
            return
        status = Status.QUEUED if retry and not _is_last_try(job) else Status.FAILED
        next_try = _lease_end(leases=4 ** min(job.failures, 4))
        next_try = max(next_try, timezone.now() + timedelta(seconds=wait))
        arguments = job.arguments | ({REFUSED: True} if is_refused else {})
        self._row.update(
            status=status, failures=job.failures + 1, error=error, lease_ends_at=next_try, arguments=arguments
        )

    @contextmanager
    def renewed(self) -> Iterator[None]:
        """Keep extending the lease, from another thread, until the block ends."""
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


def _is_last_try(job: Job) -> bool:
    return job.failures + 1 >= settings.JOB_MAX_TRIES


def create(project: Project, kind: str, **arguments: object) -> Job:
    """Queue a job, and wake a worker once the transaction commits."""
    job = Job.objects.create(project=project, kind=kind, arguments=arguments)
    # The next sweep sends it too, since the broker may fail, or belong to a command that is about to end.
    transaction.on_commit(lambda: broker.send(job.pk), robust=True)
    return job


def restart(job: Job, arguments: dict[str, object]) -> None:
    """Queue a failed job again, with all of its tries."""
    failed = Job.objects.filter(pk=job.pk, status=Status.FAILED)
    failed.update(status=Status.QUEUED, failures=0, error="", arguments=arguments, lease_ends_at=timezone.now())
    transaction.on_commit(lambda: broker.send(job.pk), robust=True)


def perform(job_id: int, handlers: Handlers) -> None:
    """Do the job if no worker holds it. A message that comes twice does no harm."""
    row = Job.objects.filter(pk=job_id)
    _release_lapsed(row)
    job = row.filter(status=Status.QUEUED).first()
    if job is None:
        return
    crashed = job.failures > 0 and not job.error  # Any other failure leaves a message.
    if crashed and job.failures > 1 and just_started.is_set():
        return  # Something else may be killing this process, and must not use up the tries. It is sent again.
    # After a crash, each job that was running goes on alone, so that only the cause is blamed for the next.
    with _running.take(alone=crashed or _is_last_try(job)):
        if not _stopping.is_set() and _claim(job):
            _attempt(job, handlers)


@transaction.atomic
def _claim(job: Job) -> bool:
    """Give the job a new token, unless another worker has claimed it since it was read."""
    unclaimed = Job.objects.filter(pk=job.pk, status=Status.QUEUED, claim_token=job.claim_token)
    if not unclaimed.update(
        status=Status.RUNNING, claim_token=uuid.uuid4(), process=PROCESS, lease_ends_at=_lease_end(), error=""
    ):
        return False
    job.refresh_from_db()
    return True


def _attempt(job: Job, handlers: Handlers) -> None:
    claim = Claim(job)
    with claim.renewed():
        try:
            handlers[job.kind](job, claim)
        except ClaimLost:
            logger.info("%s was taken over", job)
        except TryLater as fault:
            claim.give_up(str(fault) or "It will be tried again.", retry=True, wait=fault.wait)
        except Refusal as refusal:
            claim.give_up(str(refusal), is_refused=True)
        except (OSError, OperationalError, InterfaceError) as error:
            logger.warning("%s failed on try %s: %s", job, job.tries, error)
            cause = getattr(error, "strerror", None) or error
            claim.give_up(f"The server could not store it: {cause}.", retry=True)
        except Exception as error:
            if _stopping.is_set():  # It was handed back, and Python refuses new threads and imports as it exits.
                return
            logger.exception("%s failed", job)
            claim.give_up(f"Evalsite failed: {type(error).__name__}: {error}")


def _release_lapsed(jobs: QuerySet[Job]) -> None:
    """Count a failure for each of the jobs whose lease ran out, and queue it again if it has tries left."""
    lapsed = jobs.filter(status=Status.RUNNING, lease_ends_at__lt=timezone.now())
    for job in lapsed.order_by("pk"):
        row = lapsed.filter(pk=job.pk, claim_token=job.claim_token)
        failures = job.failures + 1
        if _is_last_try(job):
            error = f"It stopped its worker {failures} times."
            released = row.update(status=Status.FAILED, failures=failures, error=error)
            broker.send(job.pk)  # A worker clears up after it.
        else:
            released = row.update(status=Status.QUEUED, failures=failures)
        if released:
            logger.warning("%s lost its worker", job)


def sweep(*, starting: bool = False) -> None:
    """Send again what no worker holds. At the start, that is everything queued: the broker may have forgotten it."""
    _release_lapsed(Job.objects.all())
    due = Job.objects.filter(status=Status.QUEUED)
    if not starting:
        due = due.filter(lease_ends_at__lt=timezone.now())
    for job_id in due.order_by("pk").values_list("pk", flat=True):
        if due.filter(pk=job_id).update(lease_ends_at=_lease_end()):
            broker.send(job_id)


def lapse(process: str) -> None:
    """End the leases of a process that is known to be dead."""
    Job.objects.filter(status=Status.RUNNING, process=process).update(lease_ends_at=_lease_end(-1))


def hand_back() -> None:
    """Queue this process's jobs again, because it was told to stop. That counts as no failure."""
    _stopping.set()
    running_here = Job.objects.filter(status=Status.RUNNING, process=PROCESS)
    running_here.update(status=Status.QUEUED, lease_ends_at=timezone.now())
