"""Settings that are addresses, read and checked."""

import ipaddress
import os
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

from evaluations.core.errors import Refusal
from evaluations.services.allowed_origins import origin_of

_MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}


def public_url() -> str:
    url = os.environ.get("EVALSITE_URL", "").strip().rstrip("/")
    try:
        if not url or (origin_of(url) and not any(urlsplit(url)[2:])):
            return url
    except Refusal:
        pass
    raise ImproperlyConfigured(f"EVALSITE_URL must be like https://evals.example.com, with no path, not {url!r}.")


def hosts_of(url: str) -> list[str]:
    return [origin_of(url).partition("://")[2].rpartition(":")[0]] if url else []


def trusted_proxy() -> str:
    """Return the address whose X-Forwarded headers are believed, or * for any."""
    given = os.environ.get("EVALSITE_TRUSTED_PROXY", "").strip()
    try:
        return given if given in ("", "*") else str(ipaddress.ip_address(given))
    except ValueError:
        raise ImproperlyConfigured(f"EVALSITE_TRUSTED_PROXY must be one IP address or *, not {given!r}.") from None


def mail_server() -> dict[str, Any]:
    """Django's EMAIL_ settings, or none."""
    if not (url := os.environ.get("EVALSITE_EMAIL_URL", "").strip()):
        return {}
    try:
        port, config = _MAIL_PORTS[url.partition("://")[0]], Env.email_url_config(url)
        if config["EMAIL_HOST"]:
            return {key: value for key, value in config.items() if key.startswith("EMAIL_") and value} | {
                "EMAIL_PORT": config["EMAIL_PORT"] or port
            }
    except (KeyError, ValueError):
        pass
    # The value is not shown, since it may hold a password.
    raise ImproperlyConfigured("EVALSITE_EMAIL_URL must be like smtp+tls://user:password@host, or smtp or smtp+ssl.")
