"""Jobs that survive a crash: a worker claims a row for a time, and a sweeper re-sends what lapses."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from evaluations.errors import Refusal
from evaluations.models import Job, Project

logger = logging.getLogger(__name__)
Status = Job.Status


class ClaimLost(Exception):
    """Another worker has the job now, or it was deleted."""


class TryLater(Exception):
    """A passing fault outside Evalsite. The message says what it was."""


class Claim:
    def __init__(self, job: Job) -> None:
        self._row = Job.objects.filter(pk=job.pk, status=Status.RUNNING, tries=job.tries)

    def confirm(self, finished: bool = False) -> None:
        """Call in each transaction that writes results, so that they and the job's state commit together."""
        if not self._row.update(lease_ends_at=_lease_end(), status=Status.DONE if finished else Status.RUNNING):
            raise ClaimLost

    def give_up(self, error: str, *, retry: bool = False, leases: int = 1) -> None:
        status = Status.QUEUED if retry else Status.FAILED
        self._row.update(status=status, error=error, lease_ends_at=_lease_end(leases))

    @contextmanager
    def renewed(self) -> Iterator[None]:
        stop = threading.Event()

        def renew() -> None:
            while not stop.wait(settings.JOB_LEASE_SECONDS / 3):
                try:
                    self._row.update(lease_ends_at=_lease_end())
                except OperationalError:
                    logger.warning("A lease could not be renewed", exc_info=True)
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
    transaction.on_commit(lambda: _send(job.pk), robust=True)
    return job


def _send(job_id: int) -> None:
    import_string(settings.JOB_APP).send_task("evaluations.run_job", [job_id])


def perform(job_id: int, handlers: Mapping[str, Callable[[Job, Claim], None]]) -> None:
    """Do the job if it is free. A message that comes twice does no harm."""
    free = Job.objects.filter(Q(status=Status.QUEUED) | _lapsed(), pk=job_id, tries__lt=settings.JOB_MAX_TRIES)
    with transaction.atomic():
        if not free.update(status=Status.RUNNING, tries=F("tries") + 1, lease_ends_at=_lease_end(), error=""):
            return
        job = Job.objects.get(pk=job_id)
    claim = Claim(job)
    try:
        with claim.renewed():
            handlers[job.kind](job, claim)
    except ClaimLost:
        logger.info("%s was taken over", job)
    except TryLater as fault:
        claim.give_up(str(fault), retry=job.tries < settings.JOB_MAX_TRIES, leases=4 ** (job.tries - 1))
    except Refusal as refusal:
        claim.give_up(str(refusal))
    except (OSError, OperationalError) as error:
        logger.warning("%s failed on try %s: %s", job, job.tries, error)
        cause = getattr(error, "strerror", None) or error
        claim.give_up(f"The server could not store it: {cause}.", retry=job.tries < settings.JOB_MAX_TRIES)
    except Exception as error:
        logger.exception("%s failed", job)
        claim.give_up(f"Evalsite failed: {type(error).__name__}: {error}")


def sweep(*, starting: bool = False) -> None:
    """Send again what no worker holds. At the start, that is everything queued: the broker has forgotten it."""
    waiting = Q(status=Status.QUEUED) & (Q() if starting else Q(lease_ends_at__lt=timezone.now()))
    due: QuerySet[Job] = Job.objects.filter(waiting | _lapsed())
    for job_id, tries in due.order_by("pk").values_list("pk", "tries"):
        if tries >= settings.JOB_MAX_TRIES:
            due.filter(pk=job_id).update(status=Status.FAILED, error=f"It stopped its worker {tries} times.")
            _send(job_id)  # A worker clears up after it.
        elif due.filter(pk=job_id).update(status=Status.QUEUED, lease_ends_at=_lease_end()):
            _send(job_id)


def sweep_forever() -> None:
    starting = True
    while True:
        try:
            sweep(starting=starting)
            starting = False
        except Exception:
            logger.exception("The sweep for lapsed jobs failed")
        time.sleep(settings.JOB_LEASE_SECONDS / 10)
