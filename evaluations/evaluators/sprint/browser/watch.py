"""Listens to a browser's console and network, and says which criterion each fault costs."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, ConsoleMessage, Request, Response, WebError

from evaluations.evaluators.sprint.browser.proxy import Fence, origin_of
from evaluations.evaluators.sprint.contract.reading import Contract
from evaluations.evaluators.sprint.ledger import Ledger
from evaluations.evaluators.sprint.options import Options

_ICON = re.compile(r"/(?:favicon[\w-]*\.\w+|apple-touch-icon[\w-]*\.png)$")
_CALLS = ("document", "xhr", "fetch")
_VARYING = re.compile(r"https?://[^/\s]+|\?\S*|\b[0-9a-f-]{8,}\b|\d+")


@dataclass(frozen=True)
class Scene:
    """What stays the same through one examination."""

    contract: Contract
    options: Options
    url: str
    fence: Fence
    ledger: Ledger
    seen: set[str] = field(default_factory=set)  # Faults that are already charged to a criterion.


@dataclass(frozen=True)
class Fault:
    kind: str  # "console", "uncaught" or "request".
    text: str
    url: str = ""
    status: int = 0
    resource: str = ""

    @property
    def is_refusal(self) -> bool:
        return 400 <= self.status < 500 and self.resource in _CALLS


def steady(text: str) -> str:
    """Without the ports, ids and line numbers that differ from run to run."""
    return _VARYING.sub("", text)


class Watch:
    def __init__(self, scene: Scene, context: BrowserContext) -> None:
        self.scene = scene
        self.faults: list[Fault] = []  # Not yet charged.
        self.pending: set[Request] = set()
        self.standing: set[str] = set()  # Paths that never finish, such as long polls.
        self.requests = self.writes = self.refusals = 0
        context.on("console", self._logged)
        context.on("weberror", self._thrown)
        context.on("request", self._sent)
        context.on("response", self._answered)
        context.on("requestfinished", lambda request: self.pending.discard(request))
        context.on("requestfailed", self._dropped)

    def _logged(self, message: ConsoleMessage) -> None:
        # The browser's own line for a failed request would count it twice.
        if message.type in ("error", "assert") and not message.text.startswith("Failed to load resource"):
            fenced = any(map(self.scene.fence.stops, re.findall(r"wss?://[^\s']+", message.text)))
            self.faults += [] if fenced else [Fault("console", message.text, message.location.get("url", ""))]

    def _thrown(self, thrown: WebError) -> None:
        self.faults.append(Fault("uncaught", f"Uncaught {thrown.error.name or 'error'}: {thrown.error.message}"))

    def _sent(self, request: Request) -> None:
        self.requests += 1
        self.writes += _is_write(request)
        if request.resource_type not in ("eventsource", "media", "ping") and steady(request.url) not in self.standing:
            self.pending.add(request)

    def _answered(self, response: Response) -> None:
        request, kind = response.request, response.headers.get("content-type", "")
        if response.status >= 400:
            self._failed(request, f"answered {response.status}", response.status)
        elif request.resource_type == "stylesheet" and response.status == 200 and "html" in kind:
            self._failed(request, "answered with HTML, not a stylesheet")
        # A body that the page never reads never finishes.
        if response.status >= 400 or response.status == 204 or "event-stream" in kind or _is_write(request):
            self.pending -= {request} if request.resource_type in ("xhr", "fetch") else set()

    def _dropped(self, request: Request) -> None:
        self.pending.discard(request)
        if self.scene.fence.stops(request.url):
            host = urlsplit(request.url).netloc.rpartition("@")[2]
            self.scene.ledger.note(f"Requests to {host} were stopped, since it is not an allowed origin.")
        elif "ERR_ABORTED" not in (request.failure or ""):
            self._failed(request, f"failed with {request.failure}")

    def _failed(self, request: Request, how: str, status: int = 0) -> None:
        parts = urlsplit(request.url)
        if not _ICON.search(parts.path):
            place = parts.path if origin_of(request.url) == origin_of(self.scene.url) else request.url.partition("?")[0]
            fault = Fault("request", f"{request.method} {place} {how}", request.url, status, request.resource_type)
            self.faults.append(fault)
            self.refusals += fault.is_refusal

    def charge(self, shot: str = "", hostile: bool = False, refusing: bool = False) -> list[str]:
        """Records the faults since the last call, and gives the new ones.

        `hostile` is for adversarial paths. `refusing` is for where a 4xx answer is the right one.
        """
        ledger, faults, new = self.scene.ledger, self.faults, []
        self.faults = []
        ledger.counts["steps_watched"] += 1
        # Libraries log the answer that they were given, which is no second fault.
        echoing = (hostile or refusing) and any(f.is_refusal or (hostile and f.status >= 500) for f in faults)
        for fault in faults:
            about = f"{steady(fault.text)} {fault.status}"
            if (fault.is_refusal and (hostile or refusing)) or (echoing and fault.kind == "console"):
                continue
            if self.is_known(fault):
                ledger.counts["known_errors"] += 1
                ledger.note(f"A known error was passed over: {fault.text}.")
            elif about not in self.scene.seen:
                self.scene.seen.add(about)
                new.append(fault.text)
                self._record(fault, about, shot, hostile)
        return new

    def is_known(self, fault: Fault) -> bool:
        known = (*self.scene.contract.known_errors, *self.scene.options.known_errors)
        logged = f"Failed to load resource: the server responded with a status of {fault.status}" * bool(fault.status)
        return any(
            text.strip().casefold() in f"{fault.text} {fault.url} {logged}".casefold() for text in known if text.strip()
        )

    def _record(self, fault: Fault, about: str, shot: str, hostile: bool) -> None:
        ledger = self.scene.ledger
        ledger.counts["failed_requests" if fault.kind == "request" else "console_errors"] += 1
        text, evidence = ledger.clean(fault.text, 180).rstrip("."), f"{fault.text} {fault.url}"
        crashed = fault.kind == "uncaught" or fault.status >= 500 or (not fault.status and fault.resource in _CALLS)
        if hostile and crashed:
            path = ledger.trail[-1] if ledger.trail else ledger.phase
            ledger.fail(
                "resilience", about, f"{path}: {text}.", f"Handle this without an error: {path}.", evidence, shot
            )
        else:
            lead = "A request failed" if fault.kind == "request" else "The console has an error"
            ledger.fail("console_clean", about, f"{lead}: {text}.", f"Remove the cause of: {text}.", evidence, shot)


def _is_write(request: Request) -> bool:
    if request.method in ("GET", "HEAD", "OPTIONS") or request.resource_type not in _CALLS:
        return False
    return "graphql" not in request.url.lower() or b"mutation" in (request.post_data_buffer or b"")
