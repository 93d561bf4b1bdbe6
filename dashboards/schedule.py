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


def group_later(project: Project, **arguments: int) -> Job:
    """Queue grouping by the model. `services.actions.model_grouping` does the job."""
    return _queue_once(project, "group", **arguments)


def group_after_upload(project: Project, **_: Any) -> None:
    """Queue that if the project asks for it, and has something that the model has not read."""
    unread = project.topics.filter(project__groups_after_upload=True, read_by_model=False, merged_into=None)
    if unread.filter(origin="report", status__in=("open", "proposed")).exists():
        group_later(project)


def is_refreshing(project: Project) -> bool:
    return project.jobs.filter(kind="refresh", status__in=(Job.Status.QUEUED, Job.Status.RUNNING)).exists()


def _queue_once(project: Project, kind: str, **arguments: int) -> Job:
    return project.jobs.filter(kind=kind, status=Job.Status.QUEUED).first() or queue.create(project, kind, **arguments)
