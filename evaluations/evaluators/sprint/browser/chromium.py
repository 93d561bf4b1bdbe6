"""Finds and launches the browser."""

import os
import shutil
from contextlib import suppress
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
    return os.environ.get("EVALSITE_CHROMIUM") or next((path for path in _installed() if not _is_snap(path)), None)


def _installed() -> list[str]:
    folders = os.get_exec_path()  # Each by itself, or a snap in one would hide a browser of that name in the next.
    return [path for name in _NAMES for folder in folders if (path := shutil.which(name, path=folder))]


def _is_snap(path: str) -> bool:
    """Return whether this is a snap, or Ubuntu's script that starts one. Its confinement often stops Playwright."""
    with suppress(OSError), Path(path).open("rb") as program:
        start = program.read(4096)
        return Path(path).resolve().name == "snap" or (start.startswith(b"#!") and b"/snap/bin/" in start)
    return False


async def launch(playwright: Playwright, proxy: str | None) -> Browser:
    path = find()
    if path is None and not Path(playwright.chromium.executable_path).exists():
        path = next(iter(_installed()), None)  # A snap is better than nothing.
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
