"""Queues the jobs that follow a change. Call these in the change's transaction, holding the project's lock."""

from typing import Any

from django.conf import settings

from evaluations.jobs import queue
from evaluations.models import Job, Project


def look_later(project: Project, **_: Any) -> None:
    """Queue a look for news, if anyone would be told of it. `alerts.detect` does the job."""
    if project.channels.exists() or (settings.SENDS_EMAIL and project.people.exists()):
        _queue_once(project, "notice")


def refresh_later(project: Project, **_: Any) -> None:
    """Queue a refresh of the stored shifts and suggestions. `services.refresh` does the job."""
    _queue_once(project, "refresh")


def is_refreshing(project: Project) -> bool:
    return project.jobs.filter(kind="refresh", status__in=(Job.Status.QUEUED, Job.Status.RUNNING)).exists()


def _queue_once(project: Project, kind: str) -> None:
    if not project.jobs.filter(kind=kind, status=Job.Status.QUEUED).exists():
        queue.create(project, kind)
