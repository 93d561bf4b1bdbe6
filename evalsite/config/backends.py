"""Settings that choose the database, the broker and the storage. No message shows a value: it may hold a password."""

import json
import os
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from django.core.exceptions import ImproperlyConfigured

IN_MEMORY = "memory://localhost/"
_CERTIFICATE_RULES = ("required", "optional", "none")
APPLICATION_NAME = "evalsite"
# Without these, a server that has vanished is waited for without end.
_POSTGRES_OPTIONS = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


def _need(module: str, extra: str, setting: str) -> None:
    try:
        import_module(module)
    except ImportError as error:
        raise ImproperlyConfigured(f'{setting} needs the {extra} extra: pip install ".[{extra}]".') from error


def database(home: Path) -> dict[str, Any]:
    if url := os.environ.get("DATABASE_URL", "").strip():
        return _postgres(url)
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": home / "evalsite.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            "transaction_mode": "IMMEDIATE",  # Writers queue, instead of failing when they upgrade a lock.
            "timeout": 60,
        },
    }


def _postgres(url: str) -> dict[str, Any]:
    try:
        parts = urlsplit(url)
        # An @ further on means that a password's / or ? cut the address short.
        if parts.scheme not in ("postgres", "postgresql") or not parts.path[1:] or "@" in "".join(parts[2:]):
            raise ValueError
        port = parts.port
    except ValueError:
        raise ImproperlyConfigured(
            "DATABASE_URL must be like postgresql://user:password@host:5432/name, with the password "
            "percent-encoded. Unset it to use SQLite."
        ) from None
    _need("psycopg", "postgres", "DATABASE_URL")
    return {
        "ENGINE": "evalsite.postgres",
        "NAME": unquote(parts.path[1:]),
        "USER": unquote(parts.username or ""),
        "PASSWORD": unquote(parts.password or ""),
        "HOST": unquote(parts.hostname or ""),
        "PORT": port or "",
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {**_POSTGRES_OPTIONS, **dict(parse_qsl(parts.query)), "application_name": APPLICATION_NAME},
    }


def broker() -> str:
    url = os.environ.get("CELERY_BROKER_URL", "").strip()
    if not url or url.startswith("memory://"):
        return IN_MEMORY
    try:
        parts = urlsplit(url)
        numbered = parts.scheme in ("redis", "rediss") and parts.hostname and (parts.path[1:] or "0").isdecimal()
        if not (numbered or parts.scheme == "redis+socket") or parts.port == 0 or "@" in "".join(parts[2:]):
            raise ValueError
    except ValueError:
        raise ImproperlyConfigured(
            "CELERY_BROKER_URL must be like redis://:password@host:6379/0, with the password percent-encoded. "
            "Unset it to use no broker."
        ) from None
    _need("redis", "redis", "CELERY_BROKER_URL")
    if parts.scheme != "rediss":
        return url
    # Left to itself, Celery would take any certificate.
    query = {"ssl_cert_reqs": "required"} | dict(parse_qsl(parts.query))
    if query["ssl_cert_reqs"] not in (*_CERTIFICATE_RULES, *(f"CERT_{rule.upper()}" for rule in _CERTIFICATE_RULES)):
        raise ImproperlyConfigured("In CELERY_BROKER_URL, ssl_cert_reqs must be required, optional or none.")
    if query["ssl_cert_reqs"].lower().endswith("required"):
        query.setdefault("ssl_check_hostname", "true")
    return parts._replace(query=urlencode(query)).geturl()


def storage() -> dict[str, Any]:
    try:
        options = json.loads(os.environ.get("EVALSITE_STORAGE_OPTIONS", "").strip() or "{}")
    except ValueError:
        options = None
    if not isinstance(options, dict):
        raise ImproperlyConfigured('EVALSITE_STORAGE_OPTIONS must be a JSON object, such as {"location": "/data"}.')
    if backend := os.environ.get("EVALSITE_STORAGE", "").strip():
        return {"BACKEND": "evalsite.config.storage.OtherStorage", "OPTIONS": {"backend": backend, "options": options}}
    return {"BACKEND": "evalsite.config.storage.DurableStorage", "OPTIONS": options}
