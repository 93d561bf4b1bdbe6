"""Turns a project's news into alerts, and those into deliveries."""

from collections import defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from dashboards.alerts import sending
from dashboards.models import Alert, Channel, Person
from evaluations.jobs import queue
from evaluations.models import Job, Project

_MOST_SEPARATE = 3  # More at once go as one message.
_MOST_A_MINUTE = 10  # After this many messages to one place, news waits a while and gathers.


def _is_busy(project: Project) -> bool:
    lately = project.deliveries.filter(job__created_at__gte=timezone.now() - timedelta(minutes=1))
    return lately.values("channel", "owner").annotate(sent=Count("pk")).filter(sent__gte=_MOST_A_MINUTE).exists()


def run(job: Job, claim: queue.Claim) -> None:
    from dashboards.alerts import events

    project = job.project
    with transaction.atomic():
        project.lock()  # Waits for a change that saw this job queued, and so queued no other.
    if job.tries == 1 and _is_busy(project):  # While it waits it is queued, so changes queue no other.
        raise queue.TryLater("Many alerts have just been sent, so the next are being gathered.")
    channels = list(project.channels.all())
    news = list(events.of_topics(project))
    if any(Alert.Kind.SHIFT in channel.kinds for channel in channels):
        news += events.of_shifts(project)
    with transaction.atomic():
        project.lock()
        claim.confirm(finished=True)
        told = set(project.alerts.filter(key__in=[one.alert.key for one in news]).values_list("key", flat=True))
        listeners: dict[Channel | Person, list[Alert]] = defaultdict(list)
        for one in (one for one in news if one.alert.key not in told):
            one.alert.save()
            wanting = [c for c in project.channels.all() if one.alert.kind in c.kinds and c.created_at <= one.at]
            for channel in wanting:
                listeners[channel].append(one.alert)
            if one.owner and sending.address_of(one.owner).lower() not in ("", *(c.target.lower() for c in wanting)):
                listeners[one.owner].append(one.alert)
        for listener, alerts in listeners.items():
            for together in [alerts] if len(alerts) > _MOST_SEPARATE else ([alert] for alert in alerts):
                sending.queue(listener, together)
        project.jobs.filter(kind="notice", status=Job.Status.DONE, pk__lt=job.pk).delete()
