"""The web server."""

import json
import logging
import sys
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from django.conf import settings
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.utilities import Error

from dashboards.api.common import errors
from evalsite.runtime import outages
from evaluations.core import limits

logger = logging.getLogger(__name__)
_CONNECTIONS = 1000
IDLE_SECONDS = 65  # Longer than the usual proxy's 60, so that the proxy is the one to close a connection.


class _Refused(Error):
    """An answer from before Django sees the request, in the API's shape or the upload page's."""

    def __init__(self, path: str, status: HTTPStatus, code: str, message: str) -> None:
        body = {"code": code, "message": message} if path.startswith(errors.PREFIX) else message
        super().__init__(json.dumps({"error": body}))
        self.code, self.reason = status.value, status.phrase

    def to_response(self, ident: str | None = None) -> Any:
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], self.body.encode()


class _Spool:
    """Where a request's body waits. If the disk fills, the rest is read and dropped, so that the client hears why."""

    def __init__(self, buffer: Any) -> None:
        self._buffer, self.failed = buffer, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._buffer, name)

    def __len__(self) -> int:
        return len(self._buffer)

    def append(self, data: bytes) -> None:
        try:
            if not self.failed:
                self._buffer.append(data)
        except OSError as error:
            logger.error("A request could not be kept in the temporary folder: %s", error)
            self.failed = True
            self.close()

    def close(self) -> None:
        with suppress(OSError):
            self._buffer.close()


class _Parser(HTTPRequestParser):
    body_rcv: Any
    path: str

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Spool(self.body_rcv.buf)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.completed and self.body_rcv is not None and getattr(self.body_rcv.buf, "failed", False):
            self.error = _Refused(self.path, HTTPStatus.INSUFFICIENT_STORAGE, "disk_full", outages.DISK_FULL)
        elif self.error is not None and self.error.code == 413:  # Refused by its header alone.
            cause = limits.UPLOAD_BYTES.exceeded().cause
            self.error = _Refused(self.path, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large", cause)
        return consumed


def _connection_limit() -> int:
    """Return how many connections can be held, having asked the system for a file handle for each."""
    if sys.platform == "win32":
        return 508  # Its select() takes 512 sockets.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * _CONNECTIONS  # The rest are for files and the database.
    if 0 <= soft < wanted:
        soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return _CONNECTIONS if soft < 0 else min(_CONNECTIONS, soft * 3 // 4)


def listen(host: str, port: int) -> Any:
    from evalsite.wsgi import application

    HTTPChannel.parser_class = _Parser
    proxy: dict[str, Any] = {}
    if settings.TRUSTED_PROXY:
        proxy = {"trusted_proxy": settings.TRUSTED_PROXY, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    return create_server(
        application,
        host=host,
        port=port,
        threads=8,
        ident="Evalsite",
        asyncore_use_poll=True,
        connection_limit=_connection_limit(),
        channel_timeout=IDLE_SECONDS,
        cleanup_interval=5,
        max_request_body_size=limits.UPLOAD_BYTES.value + limits.MIB,  # The margin is for the form around it.
        **proxy,
    )
