"""Turns a project's news into alerts, and those into deliveries."""

from collections import defaultdict
from typing import Any

from django.conf import settings
from django.db import transaction

from dashboards.alerts import delivering
from dashboards.models import Alert, Channel, Person
from evaluations import jobs
from evaluations.models import Job, Project

_MOST_SEPARATE = 3  # More at once go as one message.


def look_later(project: Project, **_: Any) -> None:
    """Call inside the transaction that makes a change, holding the project's lock."""
    has_listeners = project.channels.exists() or (settings.SENDS_EMAIL and project.people.exclude(user=None).exists())
    if has_listeners and not project.jobs.filter(kind="notice", status=Job.Status.QUEUED).exists():
        jobs.create(project, "notice")


def run(job: Job, claim: jobs.Claim) -> None:
    from dashboards.alerts import news

    project = job.project
    with transaction.atomic():
        project.lock()  # Waits for a change that saw this job queued, and so queued no other.
    channels = list(project.channels.all())
    found = list(news.of_topics(project))
    if any(Alert.Kind.SHIFT in channel.kinds for channel in channels):
        found += news.of_shifts(project)
    with transaction.atomic():
        project.lock()
        claim.confirm(finished=True)
        told = set(project.alerts.filter(key__in=[one.alert.key for one in found]).values_list("key", flat=True))
        listeners: dict[Channel | Person, list[Alert]] = defaultdict(list)
        for one in (one for one in found if one.alert.key not in told):
            one.alert.save()
            wanting = [c for c in project.channels.all() if one.alert.kind in c.kinds and c.created_at <= one.at]
            for channel in wanting:
                listeners[channel].append(one.alert)
            if one.owner and delivering.address_of(one.owner) not in ("", *(channel.target for channel in wanting)):
                listeners[one.owner].append(one.alert)
        for listener, alerts in listeners.items():
            for together in [alerts] if len(alerts) > _MOST_SEPARATE else ([alert] for alert in alerts):
                delivering.queue(listener, together)
        project.jobs.filter(kind="notice", status=Job.Status.DONE, pk__lt=job.pk).delete()
