"""A PostgreSQL and a Redis of our own, each on a free loopback port with its data in a scratch folder."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def wait_for(condition: Callable[[], T], what: str, seconds: float = 180, every: float = 0.05) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(every)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as held:
        return int(held.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _postgres_programs() -> Path | None:
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


def missing() -> str:
    """Why they cannot be started here, if they cannot."""
    if not (find_spec("psycopg") and find_spec("redis")):
        return "the postgres and redis extras are not installed"
    return "" if _postgres_programs() and shutil.which("redis-server") else "PostgreSQL or Redis is not installed"


class Service:
    def __init__(self, url: str, command: list[str], log: Path, is_ready: Callable[[], bool], **options: Any) -> None:
        self.url, self._command, self._log, self._is_ready, self.options = url, command, log, is_ready, options

    def start(self, *, may_crash: bool = False) -> None:
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, **self.options)
        wait_for(lambda: self.process.poll() is not None or self._is_ready(), self._command[0])
        if self.process.poll() is not None and not may_crash:
            raise RuntimeError(f"{self._command[0]} did not start:\n{self._log.read_text()}")

    def stop(self, how: signal.Signals) -> None:
        self.process.send_signal(how)
        self.process.send_signal(signal.SIGCONT)
        self.process.wait(60)

    @contextmanager
    def running(self, stop_with: signal.Signals = signal.SIGTERM) -> Iterator["Service"]:
        try:
            self.start()
            yield self
        finally:
            self.stop(stop_with)


@contextmanager
def postgres(*settings: str) -> Iterator[Service]:
    programs, port, password = _postgres_programs(), free_port(), secrets.token_hex(12)
    assert programs, missing()
    with tempfile.TemporaryDirectory(prefix="evalsite-postgres-") as scratch:
        folder = Path(scratch)
        (folder / "password").write_text(password)
        options: dict[str, Any] = {"cwd": folder}
        if os.geteuid() == 0:  # It will not run as root.
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        create = [f"{programs}/initdb", "-Ddata", "-Uevalsite", "-Ascram-sha-256", "--pwfile=password", "--no-sync"]
        create += ["--encoding=UTF8", "--locale=C"]
        if b"--icu-locale" in subprocess.check_output([create[0], "--help"]):  # It sorts as most real servers do.
            create += ["--locale-provider=icu", "--icu-locale=en-US"]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **options)
        command = [f"{programs}/postgres", "-Ddata", "-h127.0.0.1", f"-p{port}", "-k", ""]
        command += [f"--{setting}" for setting in settings]
        ask = [f"{programs}/pg_isready", "-q", "-h127.0.0.1", f"-p{port}"]
        url = f"postgresql://evalsite:{password}@127.0.0.1:{port}/postgres"
        service = Service(url, command, folder / "log", lambda: not subprocess.call(ask), **options)
        with service.running(stop_with=signal.SIGINT):  # SIGTERM would wait for its clients.
            yield service


@contextmanager
def redis() -> Iterator[Service]:
    """It saves nothing, so a restart loses every message."""
    port, password = free_port(), secrets.token_hex(12)
    with tempfile.TemporaryDirectory(prefix="evalsite-redis-") as folder:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--requirepass", password]
        url = f"redis://:{password}@127.0.0.1:{port}/0"
        with Service(url, command, Path(folder, "log"), lambda: is_listening(port), cwd=folder).running() as service:
            yield service
