"""Synthetic sessions, clients that upload them, and the audit of what became of them."""

import hashlib
import io
import json
import random
import secrets
import sqlite3
import threading
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import urllib3

from benchmarks.faults.instance import Instance, expect
from benchmarks.faults.services import wait_for

_DIMENSIONS = (
    "Search Strategy",
    "Source Quality",
    "Coverage",
    "Report Quality",
    "Process Efficiency",
    "Infrastructure",
)
_TABLES = """
    CREATE TABLE sessions (id, query, created_at);
    CREATE TABLE searches (provider, query, result_count, ingested_count);
    CREATE TABLE sources (id, status, content_file, is_read);
    CREATE TABLE findings (id, text, sources, question);
    CREATE TABLE gaps (id, status);
    INSERT INTO searches VALUES ('openalex', 'growth', 40, 1);
    INSERT INTO sources VALUES ('src-1', 'pending', NULL, 0);
    INSERT INTO findings VALUES ('f-1', 'It grows.', '["src-1"]', 'Why?');
"""
_WEIGHTS = (0.2, 0.2, 0.25, 0.2, 0.1, 0.05)


def _session(number: int, remark: str) -> dict[str, str | bytes]:
    chance = random.Random(number)
    dimensions = [
        {"name": name, "weight": weight, "score": chance.randint(4, 9), "justification": f"Seen in session {number}."}
        for name, weight in zip(_DIMENSIONS, _WEIGHTS, strict=True)
    ]
    bugs = [{"description": f"The {chance.choice(('search', 'download', 'citation'))} step fails"}]
    with closing(sqlite3.connect(":memory:")) as state:
        state.executescript(_TABLES)
        at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=number)
        state.execute("INSERT INTO sessions VALUES (?, 'Why?', ?)", (f"s-{number}", at.isoformat()))
        state.commit()
        return {
            "state.db": state.serialize(),
            "report.md": f"# Report {number}\n\n## Findings\n\nIt grows [1]. {remark}\n\n## References\n\n[1] One.\n",
            "journal.md": f"# Journal\n\nStarted session {number}.\n",
            "reflection.json": json.dumps({"dimensions": dimensions, "bugs": bugs}),
        }


def archive(numbers: Iterable[int], remark: str = "", padding: int = 0) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed:
        for number in numbers:
            for name, content in _session(number, remark).items():
                packed.writestr(f"session-{number}/{name}", content)
        packed.writestr("padding.pdf", bytes(padding))
    return buffer.getvalue()


class Load:
    """Remembers what the server accepted, and holds it to that."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.accepted: dict[int, list[int]] = {}  # Each upload's sessions.
        self.statuses: Counter[int] = Counter()
        self.slowest = 0.0
        self._ended: dict[int, dict[str, Any]] = {}
        self._lock, self._used = threading.Lock(), 0

    def fresh(self, count: int) -> list[int]:
        with self._lock:
            self._used += count
            return list(range(self._used - count, self._used))

    def send(self, numbers: list[int], key: str = "", **options: Any) -> urllib3.BaseHTTPResponse:
        body, started = archive(numbers, **options), time.monotonic()
        answer = self.instance.api("/projects/default/uploads", {"file": ("sessions.zip", body)}, key)
        with self._lock:
            self.statuses[answer.status] += 1
            self.slowest = max(self.slowest, time.monotonic() - started)
            if answer.status == 202:
                self.accepted[answer.json()["id"]] = numbers
        return answer

    def insist(self, numbers: list[int]) -> None:
        """Try until it is accepted, as a client does when the server goes away."""
        key = secrets.token_hex(8)
        wait_for(lambda: _unless_down(lambda: self.send(numbers, key).status == 202), "an upload to be accepted")

    def unfinished(self) -> list[dict[str, Any]]:
        receipts = [self._receipt(pk) for pk in list(self.accepted) if pk not in self._ended]
        self._ended |= {each["id"]: each for each in receipts if each["status"] in ("done", "failed")}
        return [each for each in receipts if each["id"] not in self._ended]

    def _receipt(self, pk: int) -> dict[str, Any]:
        answer = _unless_down(lambda: self.instance.api(f"/uploads/{pk}"))
        expect(not answer or answer.status != 404, f"Upload {pk} was accepted, and is gone.")
        return dict(answer.json()) if answer and answer.status == 200 else {"id": pk, "status": "unknown"}

    def is_short_of(self, backlog: int) -> bool:
        time.sleep(0.2)  # It is asked in loops, which should not be the load.
        return len(self.unfinished()) < backlog

    def settle(self) -> dict[int, dict[str, Any]]:
        wait_for(lambda: self.is_short_of(1), "every accepted upload to finish", 400)
        return self._ended

    def audit(self, failing: Iterable[int] = ()) -> dict[str, object]:
        """Every accepted upload is done, each of its sessions has one run by each judge, and no file is damaged."""
        ended = self.settle()
        wrong = {pk: each["problems"][:1] for pk, each in ended.items() if each["status"] != "done" or each["problems"]}
        expect(set(wrong) == set(failing), f"These uploads did not end well: {wrong}")
        sessions = {number for pk, numbers in self.accepted.items() if pk not in wrong for number in numbers}
        runs = self.instance.export()
        check_runs(runs, sessions)
        options = json.loads(self.instance.environment.get("EVALSITE_STORAGE_OPTIONS", "{}"))
        check_files(Path(options.get("location", self.instance.home / "files")))
        return {"uploads accepted": len(ended), "sessions": len(sessions), "runs": len(runs)}


def _unless_down(ask: Callable[[], Any]) -> Any:
    try:
        return ask()
    except urllib3.exceptions.HTTPError:
        return None


def check_runs(runs: list[dict[str, Any]], sessions: set[int]) -> None:
    found = Counter((run["name"], run["judge"]) for run in runs)
    wanted = Counter((f"session-{number}", judge) for number in sessions for judge in ("reported", "rules"))
    expect(not wanted - found, f"These runs are lost: {list(wanted - found)[:5]}")
    expect(not found - wanted, f"These runs are duplicates, or were never accepted: {list(found - wanted)[:5]}")


def check_files(storage: Path) -> None:
    files = list(storage.glob("originals/*/*/*"))
    expect(files, f"No original is in {storage}.")
    for file in files:
        expect(hashlib.sha256(file.read_bytes()).hexdigest() == file.name, f"{file} is damaged.")


@contextmanager
def repeating(*steps: Callable[[], object]) -> Iterator[None]:
    """Each step again and again, in a thread of its own."""
    stop = threading.Event()

    def repeat(step: Callable[[], object]) -> None:
        while not stop.wait(0.02):
            step()

    with ThreadPoolExecutor(len(steps)) as pool:
        running = [pool.submit(repeat, step) for step in steps]
        try:
            yield
        finally:
            stop.set()
        for each in running:
            each.result()
