"""Sends one delivery. A passing fault is tried again, later each time."""

import base64
import json
import secrets
import smtplib
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit, urlunsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.db import transaction
from django.utils import timezone

from dashboards.alerts.messages import Message
from dashboards.models import Alert, Channel, Delivery, Person
from dashboards.topics import owners
from evaluations.core.errors import Refusal
from evaluations.jobs import queue as jobs
from evaluations.models import Job, Project
from evaluations.services import access, allowed_origins

_SECONDS = 10
_LONGEST_WAIT = 6 * 3600


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def account_of(owner: Person) -> User | None:
    """Return the account whose My work page shows this owner's work."""
    return owner.user or User.objects.filter(username=owners.username_of(owner)).first()


def address_of(owner: Person) -> str:
    """Return the owner's email address. It is empty unless mail can be sent and they still belong to the project."""
    user = account_of(owner)
    return user.email if settings.SENDS_EMAIL and user and access.role_in(owner.project, user) else ""


def queue(to: Channel | Person, alerts: Sequence[Alert] = ()) -> Delivery:
    """Queue a message. With no alerts, it is a test message."""
    with transaction.atomic():
        delivery = to.project.deliveries.create(
            **{"channel" if isinstance(to, Channel) else "owner": to},
            shown_as=str(to),
            job=jobs.create(to.project, "deliver"),
            message_id=f"msg_{secrets.token_hex(16)}",
        )
        delivery.alerts.set(alerts)
    return delivery


def run(job: Job, claim: jobs.Claim) -> None:
    delivery = Delivery.objects.select_related("project", "channel", "owner__user").get(job=job)
    channel, alerts = delivery.channel, list(delivery.alerts.order_by("pk"))
    message = Message(delivery.project, alerts, settings.PUBLIC_URL or (channel.base_url if channel else ""))
    if channel and channel.is_webhook:
        _post(channel, delivery.message_id, json.dumps(message.payload()))
    elif address := channel.target if channel else delivery.owner and address_of(delivery.owner):
        _mail(address, delivery.message_id, message)
    else:
        raise Refusal("Its recipient was removed before it was sent.")
    claim.confirm(finished=True)


def _post(channel: Channel, message_id: str, body: str) -> None:
    import urllib3
    from standardwebhooks import Webhook

    allowed_origins.check(channel.target)
    # Built from the origin that was checked, so that no other parser can find another host in it.
    parts, now = urlsplit(channel.target), timezone.now()
    url = allowed_origins.origin_of(channel.target) + urlunsplit(
        ("", "", f"/{parts.path.lstrip('/')}", parts.query, "")
    )
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Evalsite",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(channel.secret).sign(message_id, now, body),
    }
    try:
        with urllib3.PoolManager(retries=False, timeout=urllib3.Timeout(total=_SECONDS)) as pool:
            # A redirect could lead to an origin that nobody listed, and the answer's body could be endless.
            response = pool.request("POST", url, body, headers=headers, redirect=False, preload_content=False)
            response.close()
    except urllib3.exceptions.HTTPError as error:  # Its text may hold the address, which is a secret.
        raise jobs.TryLater(f"It could not be reached ({type(error).__name__}).") from error
    if response.status in (408, 425, 429) or response.status >= 500:
        later = jobs.TryLater(f"It answered {response.status}.")
        with suppress(urllib3.exceptions.InvalidHeader):
            later.wait = min(urllib3.Retry().get_retry_after(response) or 0, _LONGEST_WAIT)
        raise later
    if response.status == 410:
        Channel.objects.filter(pk=channel.pk).update(kinds=[])
        raise Refusal("It answered 410, which says that the webhook is gone for good. No more alerts go to it.")
    if response.status >= 300:
        raise Refusal(f"It answered {response.status}. Check the webhook's address; a redirect is not followed.")


def _mail(address: str, message_id: str, message: Message) -> None:
    if not settings.SENDS_EMAIL:
        raise Refusal("No mail server is configured. Set EVALSITE_EMAIL_URL.")
    headers = {"Message-ID": f"<{message_id}@evalsite>", "Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(message.subject(), message.body(), to=[address], headers=headers).send()
    except smtplib.SMTPRecipientsRefused as error:
        [(code, _)] = error.recipients.values()
        raise (Refusal if code >= 500 else jobs.TryLater)(f"The mail server refused the address ({code}).") from error
    except smtplib.SMTPResponseException as error:
        error_text = f"The mail server did not take it: {error}"
        raise (Refusal if error.smtp_code >= 500 else jobs.TryLater)(error_text) from error
    except OSError as error:
        raise jobs.TryLater(f"The mail server did not take it: {error}") from error


def retry(project: Project, deliveries: list[int]) -> int:
    """Send again those of the deliveries that failed, and return how many that was."""
    with transaction.atomic():
        project.lock()
        failed = list(project.deliveries.filter(pk__in=deliveries, job__status=Job.Status.FAILED))
        for delivery in failed:
            delivery.job = jobs.create(project, "deliver")
            delivery.save()
    return len(failed)
