"""Finds and launches the browser."""

import os
import shutil
from pathlib import Path

from playwright.async_api import Browser, Error, Playwright

from evaluations.core.errors import Refusal

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# These close the ways out that do not pass through a proxy.
_PROXY_ONLY_FLAGS = (
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
_ADVICE = "Install Chromium, run `playwright install chromium`, or set EVALSITE_CHROMIUM to a browser's path."


def find() -> str | None:
    """Return the path of an installed browser, or None to use Playwright's own."""
    return os.environ.get("EVALSITE_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)


async def launch(playwright: Playwright, proxy: str | None) -> Browser:
    path = find()
    if path and not (Path(path).is_file() or shutil.which(path)):
        raise Refusal(f"There is no browser at {path}. {_ADVICE}")
    try:
        return await playwright.chromium.launch(
            executable_path=path and (shutil.which(path) or path),
            proxy={"server": proxy, "bypass": "<-loopback>"} if proxy else None,
            args=_PROXY_ONLY_FLAGS if proxy else (),
        )
    except Error as error:
        cause = f"The browser at {path} did not start" if path else "No browser was found that starts"
        raise Refusal(f"{cause} ({error.message.splitlines()[0]}). {_ADVICE}") from error
