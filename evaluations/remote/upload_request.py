"""Sends a listing as one request, read from disk as it goes, and waits for the receipt."""

import json
import secrets
import time
from collections.abc import Callable, Iterator
from typing import Any

from evaluations.core import limits
from evaluations.core.errors import Refusal
from evaluations.remote.client import Client
from evaluations.remote.listing import Entry, Listing

Receipt = dict[str, Any]


def send(
    client: Client, route: str, listing: Listing, fields: list[tuple[str, str]], on_progress: Callable[[int], None]
) -> Receipt:
    """Send an upload. Every try has the same key, so the server stores one upload however many reach it."""
    boundary = secrets.token_hex(16)

    def opening(name: str, filename: str = "") -> str:
        named = f'; filename="{filename}"' if filename else ""
        return f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"{named}\r\n\r\n'

    manifest = "".join(json.dumps([e.path, e.file.size, e.file.modified, e.sent]) + "\n" for e in listing.entries)
    parts = [f"{opening(name)}{value}\r\n" for name, value in fields]
    head = "".join([*parts, opening("manifest", "manifest"), manifest, "\r\n", opening("file", "bundle")]).encode()
    tail = f"\r\n--{boundary}--\r\n".encode()

    def body() -> Iterator[bytes]:
        yield head
        sent = 0
        for chunk in (chunk for entry in listing.entries if entry.sent for chunk in _content(entry)):
            yield chunk
            on_progress(sent := sent + len(chunk))
        yield tail

    headers = {
        "Content-Type": f"multipart/form-data; boundary={boundary}",
        "Content-Length": str(len(head) + listing.size + len(tail)),
        "Idempotency-Key": secrets.token_hex(16),
    }
    return client.send("POST", f"{route}/uploads", "status", body, headers)


def _content(entry: Entry) -> Iterator[bytes]:
    """Exactly the bytes that the manifest promised."""
    left = entry.file.size
    try:
        with entry.file.open() as stream:
            while left and (chunk := stream.read(min(left, limits.MIB))):
                left -= len(chunk)
                if not left and stream.read(1):
                    left = -1
                    break
                yield chunk
    except (Refusal, OSError) as error:
        advice = "Nothing was stored. Check that it is still there, and push again."
        raise Refusal(f"{entry.path} could not be read while it was being sent. {advice}") from error
    if left:
        raise Refusal(f"{entry.path} changed while it was being sent. Nothing was stored. Push when it is finished.")


def wait(client: Client, receipt: Receipt, seconds: float) -> Receipt:
    """Return the receipt once the server has read the upload, or as it is when the time is up."""
    deadline, pause = time.monotonic() + seconds, 0.1
    while receipt["status"] in ("queued", "running") and (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        receipt, pause = client.get(f"/uploads/{receipt['id']}", "status"), min(pause * 1.5, 2)
    return receipt
