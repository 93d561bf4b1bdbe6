"""The origins that a site administrator has listed, which are all that the server itself may reach."""

from urllib.parse import urlsplit

from django.conf import settings

from evaluations.core.errors import Refusal, quote

_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """Return a URL's origin as scheme://host:port, so that one origin has one spelling."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port or _PORTS[parts.scheme]
        # Parsers disagree on where the host is in an address with a backslash or a user name.
        if parts.scheme in _PORTS and host and not set(parts.netloc) & set("\\@*% \0") and len(host) < 254:
            return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{port}"
    except (ValueError, KeyError):
        pass
    raise Refusal(f"{quote(url)} is not a plain web address, such as https://staging.example.com.")


def allowed() -> tuple[str, ...]:
    from evaluations.models import Origin

    return (*settings.ALLOWED_ORIGINS, *Origin.objects.values_list("url", flat=True))


def check(url: str) -> None:
    if (origin := origin_of(url)) not in allowed():
        raise Refusal(f"The server may not reach {origin}. A site administrator can list it under Site, Origins.")
