"""Listens to a browser's console and network, and records each fault under the criterion that it fails."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, ConsoleMessage, Request, Response, WebError

from evaluations.evaluators.sprint.browser.proxy import Allowlist, origin_of
from evaluations.evaluators.sprint.contract.reading import Contract
from evaluations.evaluators.sprint.ledger import Ledger
from evaluations.evaluators.sprint.options import Options

_ICON = re.compile(r"/(?:favicon[\w-]*\.\w+|apple-touch-icon[\w-]*\.png)$")
_APP_REQUESTS = ("document", "xhr", "fetch")
_VARYING = re.compile(r"https?://[^/\s]+|\?\S*|\b[0-9a-f-]{8,}\b|\d+")


@dataclass(frozen=True)
class Scene:
    """The settings and records that all parts of one examination share."""

    contract: Contract
    options: Options
    url: str
    fence: Allowlist
    ledger: Ledger
    seen: set[str] = field(default_factory=set)  # Faults that are in the ledger already.


@dataclass(frozen=True)
class Fault:
    kind: str  # "console", "uncaught" or "request".
    text: str
    url: str = ""
    status: int = 0
    resource: str = ""

    @property
    def is_refusal(self) -> bool:
        return 400 <= self.status < 500 and self.resource in _APP_REQUESTS


def steady(text: str) -> str:
    """Return a text without the ports, ids and line numbers that differ from run to run."""
    return _VARYING.sub("", text)


class Watch:
    def __init__(self, scene: Scene, context: BrowserContext) -> None:
        self.scene = scene
        self.faults: list[Fault] = []  # Not yet in the ledger.
        self.pending: set[Request] = set()
        self.long_polls: set[str] = set()  # Paths that never finish, such as long polls.
        self.requests = self.writes = self.refusals = 0
        context.on("console", self._on_console)
        context.on("weberror", self._on_uncaught)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", lambda request: self.pending.discard(request))
        context.on("requestfailed", self._on_request_failed)

    def _on_console(self, message: ConsoleMessage) -> None:
        # The browser's own line for a failed request would count it twice.
        if message.type in ("error", "assert") and not message.text.startswith("Failed to load resource"):
            socket_urls = re.findall(r"wss?://[^\s']+", message.text)
            if not any(map(self.scene.fence.blocks, socket_urls)):
                self.faults.append(Fault("console", message.text, message.location.get("url", "")))

    def _on_uncaught(self, thrown: WebError) -> None:
        self.faults.append(Fault("uncaught", f"Uncaught {thrown.error.name or 'error'}: {thrown.error.message}"))

    def _on_request(self, request: Request) -> None:
        self.requests += 1
        if _is_write(request):
            self.writes += 1
        if request.resource_type not in ("eventsource", "media", "ping") and steady(request.url) not in self.long_polls:
            self.pending.add(request)

    def _on_response(self, response: Response) -> None:
        request, content_type = response.request, response.headers.get("content-type", "")
        if response.status >= 400:
            self._add_request_fault(request, f"answered {response.status}", response.status)
        elif request.resource_type == "stylesheet" and response.status == 200 and "html" in content_type:
            self._add_request_fault(request, "answered with HTML, not a stylesheet")
        # A body that the page never reads never finishes.
        is_unread = (
            response.status >= 400 or response.status == 204 or "event-stream" in content_type or _is_write(request)
        )
        if is_unread and request.resource_type in ("xhr", "fetch"):
            self.pending.discard(request)

    def _on_request_failed(self, request: Request) -> None:
        self.pending.discard(request)
        if self.scene.fence.blocks(request.url):
            host = urlsplit(request.url).netloc.rpartition("@")[2]
            self.scene.ledger.note(f"Requests to {host} were stopped, since it is not an allowed origin.")
        elif "ERR_ABORTED" not in (request.failure or ""):
            self._add_request_fault(request, f"failed with {request.failure}")

    def _add_request_fault(self, request: Request, outcome: str, status: int = 0) -> None:
        parts = urlsplit(request.url)
        if not _ICON.search(parts.path):
            place = parts.path if origin_of(request.url) == origin_of(self.scene.url) else request.url.partition("?")[0]
            fault = Fault("request", f"{request.method} {place} {outcome}", request.url, status, request.resource_type)
            self.faults.append(fault)
            if fault.is_refusal:
                self.refusals += 1

    def record_faults(self, shot: str = "", hostile: bool = False, refusing: bool = False) -> list[str]:
        """Record the faults since the last call in the ledger, and return the texts of the new ones.

        `hostile` is for adversarial paths. `refusing` is for where a 4xx answer is the right one.
        """
        ledger, new_faults = self.scene.ledger, []
        faults, self.faults = self.faults, []
        allows_refusal = hostile or refusing
        ledger.counts["steps_watched"] += 1
        # Libraries log the answer that they were given, which is no second fault.
        is_echoed = allows_refusal and any(fault.is_refusal or (hostile and fault.status >= 500) for fault in faults)
        for fault in faults:
            key = f"{steady(fault.text)} {fault.status}"
            if (fault.is_refusal and allows_refusal) or (is_echoed and fault.kind == "console"):
                continue
            if self.is_known(fault):
                ledger.counts["known_errors"] += 1
                ledger.note(f"A known error was passed over: {fault.text}.")
            elif key not in self.scene.seen:
                self.scene.seen.add(key)
                new_faults.append(fault.text)
                self._record(fault, key, shot, hostile)
        return new_faults

    def is_known(self, fault: Fault) -> bool:
        known = (*self.scene.contract.known_errors, *self.scene.options.known_errors)
        logged = f"Failed to load resource: the server responded with a status of {fault.status}"
        description = f"{fault.text} {fault.url} {logged if fault.status else ''}".casefold()
        return any(text.strip().casefold() in description for text in known if text.strip())

    def _record(self, fault: Fault, key: str, shot: str, hostile: bool) -> None:
        ledger = self.scene.ledger
        ledger.counts["failed_requests" if fault.kind == "request" else "console_errors"] += 1
        text, evidence = ledger.clean(fault.text, 180).rstrip("."), f"{fault.text} {fault.url}"
        crashed = (
            fault.kind == "uncaught" or fault.status >= 500 or (not fault.status and fault.resource in _APP_REQUESTS)
        )
        if hostile and crashed:
            path = ledger.trail[-1] if ledger.trail else ledger.phase
            ledger.fail("resilience", key, f"{path}: {text}.", f"Handle this without an error: {path}.", evidence, shot)
        else:
            prefix = "A request failed" if fault.kind == "request" else "The console has an error"
            ledger.fail("console_clean", key, f"{prefix}: {text}.", f"Remove the cause of: {text}.", evidence, shot)


def _is_write(request: Request) -> bool:
    if request.method in ("GET", "HEAD", "OPTIONS") or request.resource_type not in _APP_REQUESTS:
        return False
    return "graphql" not in request.url.lower() or b"mutation" in (request.post_data_buffer or b"")
