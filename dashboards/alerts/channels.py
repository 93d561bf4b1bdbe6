"""Adding a place for alerts to go."""

from collections.abc import Sequence

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from dashboards.alerts.sending import new_secret
from dashboards.models import Channel
from evaluations.core.errors import Refusal
from evaluations.models import Project
from evaluations.services import allowed_origins


def add(project: Project, target: str, kinds: Sequence[str], base_url: str) -> Channel:
    """Add a channel for alerts. `target` is a webhook's address or an email address."""
    is_webhook = "://" in target
    if is_webhook:
        allowed_origins.check(target)
    else:
        _check_email(target)
    secret = new_secret() if is_webhook else ""
    with transaction.atomic():
        project.lock()
        same = project.channels.filter(**{"target" if is_webhook else "target__iexact": target})
        if any(set(kinds) & set(channel.kinds) for channel in same):
            raise Refusal("That address is already told of these. To change what it is told, remove it first.")
        return project.channels.create(target=target, kinds=list(kinds), secret=secret, base_url=base_url[:300])


def _check_email(address: str) -> None:
    try:
        validate_email(address)
    except ValidationError as error:
        raise Refusal("Give an email address, or a webhook's address that starts with https://.") from error
    if not settings.SENDS_EMAIL:
        raise Refusal("No mail server is configured. Set EVALSITE_EMAIL_URL, as docs/alerts.md describes.")
