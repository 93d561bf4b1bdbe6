"""Keeps the browser to listed origins. It is a proxy, because Playwright's routing does not see redirects."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from evaluations.core.errors import Refusal, quote

Origin = tuple[str, str, int]
_SCHEMES = {"http": "http", "ws": "http", "https": "https", "wss": "https"}
_END_OF_HEADERS = b"\r\n\r\n"
_HOP_BY_HOP_HEADERS = (b"connection:", b"proxy-connection:", b"keep-alive:")


def origin_of(url: str) -> Origin | None:
    try:
        parts = urlsplit(url)
        scheme = _SCHEMES[parts.scheme]
        return (scheme, parts.hostname, parts.port or (443 if scheme == "https" else 80)) if parts.hostname else None
    except (KeyError, ValueError):
        return None


class Allowlist:
    """The origins that the browser may reach (None allows all), and the proxy that holds it to them."""

    def __init__(self, allowed: tuple[str, ...] | None) -> None:
        for url in allowed or ():
            if not origin_of(url):
                raise Refusal(f"{quote(url)} is not an origin. Write one as http://host:port.")
        self._origins = None if allowed is None else set(map(origin_of, allowed))
        self._relays: set[asyncio.Task[None]] = set()

    def allows(self, url: str) -> bool:
        origin = origin_of(url)
        return origin is not None and (self._origins is None or origin in self._origins)

    def blocks(self, url: str) -> bool:
        """Return whether the proxy refuses a URL. One that never leaves the browser, such as data:, is not refused."""
        return origin_of(url) is not None and not self.allows(url)

    @asynccontextmanager
    async def proxy(self) -> AsyncIterator[str | None]:
        if self._origins is None:
            yield None
            return
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=2**20)
        try:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            server.close()
            for relay in self._relays:
                relay.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        relay = asyncio.create_task(self._relay(reader, writer))
        self._relays.add(relay)
        relay.add_done_callback(self._relays.discard)

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, ValueError, EOFError, asyncio.LimitOverrunError):
                await self._forward(await reader.readuntil(_END_OF_HEADERS), reader, writer)
        finally:
            writer.close()

    async def _forward(self, head: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        request_line, _, headers = head.partition(b"\r\n")
        method, target, version = request_line.decode("latin-1").split(" ")
        tunnel = method == "CONNECT"
        # A tunnel carries HTTPS or a WebSocket, and does not say which.
        urls = (f"https://{target}", f"http://{target}") if tunnel else (target,)
        origin = next((origin_of(url) for url in urls if self.allows(url)), None)
        if origin is None:
            return
        upstream_reader, upstream_writer = await asyncio.open_connection(origin[1], origin[2], limit=2**20)
        if tunnel:
            writer.write(b"HTTP/1.1 200 OK" + _END_OF_HEADERS)
        else:
            path = "/" + target.partition("://")[2].partition("/")[2]
            upstream_writer.write(_with_connection_close(f"{method} {path} {version}\r\n".encode("latin-1") + headers))
        sending = asyncio.create_task(_pipe(reader, upstream_writer))
        try:
            while not tunnel:
                response_head = await upstream_reader.readuntil(_END_OF_HEADERS)
                writer.write(_with_connection_close(response_head))
                if response_head[9:10] != b"1":  # Anything but an interim answer.
                    break
            await _pipe(upstream_reader, writer)
        finally:
            sending.cancel()
            upstream_writer.close()


def _with_connection_close(head: bytes) -> bytes:
    """Return the headers with "Connection: close", so that each request comes on a new connection and is checked."""
    lines = [
        line
        for line in head.removesuffix(_END_OF_HEADERS).split(b"\r\n")
        if not line.lower().startswith(_HOP_BY_HOP_HEADERS)
    ]
    return b"\r\n".join([*lines, b"Connection: close"]) + _END_OF_HEADERS


async def _pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()
    writer.close()
