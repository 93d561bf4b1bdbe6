"""Checks that the app answers, and starts and stops it when asked to."""

import http.client
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import quote, urlsplit

from evaluations.core.errors import Refusal
from evaluations.evaluators.sprint.options import Options

_GRACE_SECONDS = 5


def why_unreachable(url: str, timeout: float) -> str:
    """Return why the app does not answer, or "" if it does. Follow no redirect and use no proxy."""
    parts = urlsplit(url)
    connect = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    try:
        with closing(connect(parts.hostname or "", parts.port, timeout=timeout)) as connection:
            connection.request("GET", quote(parts.path or "/", safe="/%"))
            status = connection.getresponse().status
    except (OSError, ValueError, http.client.HTTPException) as error:
        return f"The app does not answer at {url} ({getattr(error, 'strerror', None) or error})."
    return f"The app does not answer at {url} (status {status})." if status in (502, 503, 504) else ""


@contextmanager
def running_app(url: str, command: str, options: Options) -> Iterator[str]:
    """Start the app if it is down and may be started, and stop it afterwards. Yield why it cannot be reached, or ""."""
    reason = why_unreachable(url, options.timeout)
    if not (reason and options.start):
        if reason and command:
            reason += " Start it first, as the contract says. Only the command line can do that for you."
        yield reason
        return
    if not command:
        raise Refusal(f"{reason} The contract has no start command. Add one: “Server: npm run dev → {url}”.")
    if options.directory and not options.directory.is_dir():
        raise Refusal(f"There is no folder {options.directory} to start the app in. Run from one that exists.")
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=options.directory,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            if reason := _await_answer(process, url, options):
                log.seek(max(0, log.seek(0, os.SEEK_END) - 20_000))
                last_lines = log.read().decode(errors="replace").strip().splitlines()[-3:]
                reason += f" Its last output: {' | '.join(last_lines)}" if last_lines else ""
            yield reason
        finally:
            _stop(process)


def _await_answer(process: subprocess.Popen[bytes], url: str, options: Options) -> str:
    deadline = time.monotonic() + options.start_timeout
    while reason := why_unreachable(url, options.timeout):
        # Status 0 may be a command that left the server running in the background.
        if process.poll():
            return f"{reason} The start command ended with status {process.returncode}."
        if time.monotonic() > deadline:
            return f"{reason} The start command was given {options.start_timeout:g} seconds."
        time.sleep(0.1)
    return ""


def _stop(process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _GRACE_SECONDS
    try:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
            while time.monotonic() < deadline:
                process.poll()
                os.killpg(process.pid, 0)
                time.sleep(0.05)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
