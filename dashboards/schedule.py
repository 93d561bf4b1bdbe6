"""Asks for a look at a project's news, which `alerts.noticing` then takes."""

from typing import Any

from django.conf import settings

from evaluations.jobs import queue
from evaluations.models import Job, Project


def look_later(project: Project, **_: Any) -> None:
    """Call inside the transaction that makes a change, holding the project's lock."""
    has_listeners = project.channels.exists() or (settings.SENDS_EMAIL and project.people.exists())
    if has_listeners and not project.jobs.filter(kind="notice", status=Job.Status.QUEUED).exists():
        queue.create(project, "notice")
