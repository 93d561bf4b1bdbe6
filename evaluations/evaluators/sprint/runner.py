"""Runs an examination in a thread of its own, and leaves nothing running afterwards."""

import asyncio
import json
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from urllib.parse import unquote, urlsplit

from playwright.async_api import Error, async_playwright

from evaluations.core.errors import Refusal, quote
from evaluations.core.evidence import Examined
from evaluations.evaluators.sprint import findings, server, trial
from evaluations.evaluators.sprint.browser import chromium
from evaluations.evaluators.sprint.browser.proxy import Allowlist, origin_of
from evaluations.evaluators.sprint.browser.watch import Scene
from evaluations.evaluators.sprint.contract.reading import Contract
from evaluations.evaluators.sprint.ledger import Ledger
from evaluations.evaluators.sprint.masking import Mask, tokens_in
from evaluations.evaluators.sprint.options import Options

_SAVE_STATE = "Save one with `playwright codegen --save-storage FILE`."


def examine(contract: Contract, options: Options, on_step: Callable[[str], None]) -> Examined:
    allowlist = Allowlist(options.allowed_origins)
    url = _checked_url(options.url or contract.server, allowlist)
    _check_options(contract, options)
    secrets = {**_state_secrets(options), **_store_secret(options.store), **options.variables}
    progress: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    ledger = Ledger(contract.story, Mask(secrets), progress.put)
    scene, stop = Scene(contract, options, url, allowlist, ledger), threading.Event()
    with _exiting_on_terminate(), server.running_app(url, contract.start_command, options) as blocked:
        if blocked:
            return findings.conclude(contract, ledger, blocked)
        with ThreadPoolExecutor(1, "sprint") as pool:
            try:
                future = pool.submit(lambda: asyncio.run(_browse(scene, stop)))
                future.add_done_callback(lambda _: progress.put(None))
                for line in iter(progress.get, None):
                    on_step(line)
            finally:
                stop.set()
        future.result()
    return findings.conclude(contract, ledger)


def _checked_url(url: str, allowlist: Allowlist) -> str:
    if not url.strip():
        raise Refusal("The app's address is not known. Add “Server: http://localhost:3000” or pass --url.")
    url = url.strip() if "://" in url else f"http://{url.strip()}"
    if not (origin_of(url) and url.lower().startswith("http")):
        raise Refusal(f"{quote(url)} is not an http or https address. Write it like http://localhost:3000.")
    if not allowlist.allows(url):
        raise Refusal(f"{quote(url)} is not among the origins that may be reached. An administrator can list it.")
    return url


def _check_options(contract: Contract, options: Options) -> None:
    if options.timeout <= 0:
        raise Refusal("The timeout must be above 0 seconds.")
    if options.store and not (contract.store_queries or options.store_queries):
        raise Refusal("A store was given with no query. Add “Store query: SELECT …” to the contract.")


def _state_secrets(options: Options) -> dict[str, str]:
    """Return the tokens to mask from the storage states, since a page may repeat one in a URL or in the console."""
    tokens = []
    for path in options.storage_states.values():
        try:
            state = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", "it is not JSON")
            raise Refusal(f"The storage state {path} cannot be read: {cause}. {_SAVE_STATE}") from error
        if not (isinstance(state, dict) and state.keys() & {"cookies", "origins"}):
            raise Refusal(f"{path} is no storage state. {_SAVE_STATE}")
        tokens += tokens_in(state)
    return {f"SESSION_{number}": token for number, token in enumerate(dict.fromkeys(tokens), 1)}


def _store_secret(store: str) -> dict[str, str]:
    with suppress(ValueError):
        return {"STORE_PASSWORD": unquote(urlsplit(store).password or "")}
    return {}


@contextmanager
def _exiting_on_terminate() -> Iterator[None]:
    """Turn SIGTERM into SystemExit. By default it skips all cleaning up, which would leave a started app running."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    is_default = in_main_thread and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    if is_default:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        if is_default:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


async def _browse(scene: Scene, stop: threading.Event) -> None:
    async with scene.fence.proxy() as proxy, async_playwright() as playwright:
        browser = await chromium.launch(playwright, proxy)
        task = asyncio.create_task(trial.run(scene, browser))
        clock = asyncio.get_running_loop().time
        deadline = clock() + scene.options.time_limit
        try:
            while not (task.done() or stop.is_set() or clock() > deadline):
                await asyncio.wait([task], timeout=0.1)
            if task.done():
                task.result()
            else:
                _cut_short(scene, f"it took over {scene.options.time_limit:g} seconds")
        except (Error, TimeoutError) as error:
            _cut_short(scene, f"the page or the browser stopped answering ({str(error).splitlines()[:1]})")
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(browser.close(), 20)


def _cut_short(scene: Scene, cause: str) -> None:
    description = f"The examination was cut short, so the story is unproven: {cause}."
    scene.ledger.step("Finish the examination", "unproven", description)
    scene.ledger.fail("functional", "cut short", description, "Find what makes the page hang, or split the contract.")
