"""What is asked alike of both products."""

import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import psutil
import urllib3

from benchmarks.faults.instance import expect
from benchmarks.faults.services import wait_for
from benchmarks.measuring import family

TOP = 50


@dataclass(frozen=True)
class Run:
    name: str
    at: datetime
    numbers: dict[str, float]


Answer = tuple[float, list[Run]]  # The seconds to its last byte, and what it held.


class Side(ABC):
    name: str
    health: str
    folder: Path
    url: str
    command: list[str]
    environment: dict[str, str]
    headers: dict[str, str] = {}

    @abstractmethod
    def load(self, count: int) -> float:
        """Store that many synthetic runs, and give the seconds."""

    @abstractmethod
    def trend(self) -> Answer:
        """Every run, oldest first."""

    @abstractmethod
    def best(self) -> Answer:
        """The runs with the highest overall."""

    def fetch(self, path: str, body: Any = None) -> tuple[float, Any]:
        with urllib3.PoolManager(retries=False, timeout=600, headers=self.headers) as http:
            started = time.perf_counter()
            answer = http.request("POST" if body else "GET", self.url + path, json=body)
            seconds = time.perf_counter() - started
        expect(answer.status == 200, f"{self.name} answered {path} with {answer.status}: {answer.data[:300]!r}")
        return seconds, answer.json()

    def _is_up(self) -> bool:
        with suppress(urllib3.exceptions.HTTPError):
            return urllib3.request("GET", self.url + self.health, retries=False, timeout=60).status == 200
        return False

    @contextmanager
    def serving(self) -> Iterator[tuple[int, float]]:
        """The server's process id, and the seconds from its launch to its first response."""
        log = self.folder / "server.log"
        with log.open("a") as output:
            started = time.perf_counter()
            server = subprocess.Popen(self.command, env=self.environment, cwd=self.folder, stdout=output, stderr=output)
        try:
            wait_for(lambda: server.poll() is not None or self._is_up(), f"{self.name} to start", every=0.01)
            seconds = time.perf_counter() - started
            expect(server.poll() is None, f"{self.name} did not start:\n{log.read_text()}")
            yield server.pid, seconds
        finally:
            if server.poll() is None:
                _end(family(server.pid))


def _end(processes: list[psutil.Process]) -> None:
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                end(process)
        _, processes = psutil.wait_procs(processes, timeout=3)
