"""Wraps one page of the browser: loads it, waits for it, reads it and takes screenshots of it."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, Self
from urllib.parse import urljoin, urlsplit

from playwright.async_api import BrowserContext, Dialog, Error, FloatRect, Locator, Page, Response

from evaluations.evaluators.sprint.browser.proxy import origin_of
from evaluations.evaluators.sprint.browser.view import View, script
from evaluations.evaluators.sprint.browser.watch import Watch, steady
from evaluations.evaluators.sprint.contract.steps import Failed

_SECRET_FIELDS = """(fields, patterns) => fields.flatMap((field, index) => patterns.some((pattern) =>
    new RegExp(pattern, "i")
        .test(`${field.value} ${field.placeholder} ${field.selectedOptions?.[0]?.text}`)) ? [index] : [])"""
_FIELDS = "input:not([type=hidden]), textarea, select"


async def poll(seconds: float) -> AsyncIterator[None]:
    """Yield at once, then again and again until the time is up."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        await asyncio.sleep(0.05)
        yield


def cause(error: Exception) -> str:
    """Return a step's error, or one of Playwright's, as a sentence for the report."""
    if isinstance(error, Failed):
        return str(error)
    if blocker := re.search(r"intercepts pointer events|not enabled|not editable", str(error)):
        return "Something else covers it." if "pointer" in blocker[0] else f"It is {blocker[0]}."
    first_line = re.sub(r"^\w+\.\w+: (?:Error: )?", "", str(error).partition("\n")[0]).rstrip(".")
    return f"{first_line or 'The page stopped answering'}."


class Tab:
    def __init__(self, page: Page, watch: Watch) -> None:
        self.watch, self.scene, self.timeout = watch, watch.scene, watch.scene.options.timeout
        self.dialogs: list[str] = []
        self.accepts_dialogs = True
        self.status = 0
        self.posted = False  # The page is the answer to a POST, so its URL may not load.
        self._popups: list[Page] = []
        self._switch_to(page)

    @classmethod
    async def open(cls, context: BrowserContext, watch: Watch) -> Self:
        context.set_default_timeout(watch.scene.options.timeout * 1000)
        context.set_default_navigation_timeout(watch.scene.options.timeout * 3000)
        return cls(await context.new_page(), watch)

    def _switch_to(self, page: Page) -> None:
        self.page = page
        page.on("dialog", self._on_dialog)
        page.on("response", self._on_response)
        page.on("popup", lambda popup: self._popups.append(popup))

    async def _on_dialog(self, dialog: Dialog) -> None:
        self.dialogs.append(dialog.message)
        with suppress(Error):
            if self.accepts_dialogs or dialog.type == "beforeunload":
                await dialog.accept(dialog.default_value)
            else:
                await dialog.dismiss()

    def _on_response(self, response: Response) -> None:
        if response.request.is_navigation_request() and response.frame == self.page.main_frame:
            self.status, self.posted = response.status, response.request.method != "GET"

    @asynccontextmanager
    async def fresh_tab(self) -> AsyncIterator["Tab"]:
        """Yield another tab of the same session with no cache, so that this one stays as it is."""
        other = await Tab.open(self.page.context, self.watch)
        try:
            with suppress(Error):
                origin, storage = await self.run("() => [location.origin, {...sessionStorage}]")
                copy = f"Object.assign(sessionStorage, {json.dumps(storage)})"
                await other.page.add_init_script(f"if (location.origin === {json.dumps(origin)}) {copy}")
            devtools = await self.page.context.new_cdp_session(other.page)
            await devtools.send("Network.enable")
            await devtools.send("Network.setCacheDisabled", {"cacheDisabled": True})
            yield other
        finally:
            with suppress(Error):
                await other.page.close()

    def address(self, target: str) -> str:
        """Return a step's target as a full URL. One on the contract's own server follows an overridden server."""
        base = self.scene.url
        target = f"http://{target}" if re.match(r"(?:localhost|127\.0\.0\.1):\d", target) else target
        if origin_of(target) and origin_of(target) == origin_of(self.scene.contract.server):
            target = urlsplit(target)._replace(scheme="", netloc="").geturl() or "/"
        try:
            return urljoin(base, target)
        except ValueError as error:
            raise Failed(f"{target} is not an address.") from error

    async def goto(self, url: str) -> None:
        if not self.scene.fence.allows(url):
            raise Failed(f"{url} is not an http or https address that may be reached.")
        if "#" in url and url.partition("#")[0] == self.page.url.partition("#")[0]:
            await self.page.goto("about:blank")  # Or only the fragment would change.
        self.watch.pending.clear()
        await self.page.goto(url, wait_until="domcontentloaded")
        await self.settle()

    async def run(self, source: str, argument: Any = None) -> Any:
        """Run a script and return its result, from the next page if this one is being left."""
        for _ in range(3):
            with suppress(Error):
                return await asyncio.wait_for(self.page.evaluate(source, argument), 10 + self.timeout)
            await self.page.wait_for_load_state("domcontentloaded")
        return await asyncio.wait_for(self.page.evaluate(source, argument), 10 + self.timeout)

    async def settle(self) -> None:
        """Wait until no request is under way and the page has stopped changing."""
        watch, deadline = self.watch, time.monotonic() + self.timeout
        for _ in range(5):  # A page that polls is never done.
            while watch.pending and time.monotonic() < deadline:
                await asyncio.sleep(0.01)
            for request in watch.pending:
                if request.method == "GET" and not request.is_navigation_request():
                    watch.long_polls.add(steady(request.url))
            watch.pending.clear()
            if self._popups:
                self._switch_to(self._popups.pop())
            requests_before = watch.requests
            await self.run(script("quiet"), 500)
            if watch.requests == requests_before and not watch.pending:
                return

    async def view(self, scope: str = "") -> View:
        return View(**await self.run(script("view"), scope))

    async def has_content(self) -> bool:
        """Return whether the page has anything on it, waiting for it if need be."""
        async for _ in poll(self.timeout):
            view = await self.view()
            if view.lines or view.values or view.names or await self.page.locator("canvas, svg, img, iframe").count():
                return True
        return False

    async def screenshot(self, name: str, whole: bool = False) -> str:
        """Take a screenshot with the secrets painted over. Return its path, or "" if none could be taken."""
        try:
            clip: FloatRect | None = None
            if whole:
                width, height = await self.run(
                    "() => [document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
                )
                clip = {"x": 0, "y": 0, "width": min(width, 4000) or 1, "height": min(height, 6000) or 1}
            secrets = await self._secret_elements()
            image = await self.page.screenshot(
                mask=secrets, mask_color="#777", caret="initial", timeout=10_000, full_page=whole, clip=clip
            )
        except (Error, TimeoutError):
            return ""
        return self.scene.ledger.keep(name, image)

    async def _secret_elements(self) -> list[Locator]:
        patterns, elements = self.scene.ledger.mask.on_page(), []
        for frame in self.page.frames if patterns else ():
            fields = frame.locator(_FIELDS)
            elements.append(frame.get_by_text(re.compile("|".join(patterns), re.I)).filter(visible=True))
            indexes = await asyncio.wait_for(fields.evaluate_all(_SECRET_FIELDS, patterns), 10)
            elements += [fields.nth(index) for index in indexes]
        return elements
