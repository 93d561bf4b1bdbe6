"""One project of a given size, with its server and someone signed in."""

import json
import os
import signal
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import takewhile
from pathlib import Path
from typing import Any

from benchmarks import measuring, synthetic
from benchmarks.faults.instance import expect
from benchmarks.faults.services import wait_for
from benchmarks.setting_up import empty_instance


class _Accepting(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(204)
        self.end_headers()


@contextmanager
def webhook() -> Iterator[str]:
    """Alerts are looked for only if they have somewhere to go."""
    with HTTPServer(("127.0.0.1", 0), _Accepting) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Site:
    def __init__(self, folder: Path, runs: int, skills: int, hook: str) -> None:
        self.instance, self.runs, self.skills = empty_instance(folder, EVALSITE_ALLOWED_ORIGINS=hook), runs, skills
        self._server, self._hook, self._unused = self.instance.processes[0], hook, runs
        synthetic.write_runs(folder / "runs", runs)
        synthetic.write_skills(folder / "skills", skills)

    def ingest(self, kind: str) -> measuring.Ingest:
        os.sync()
        return measuring.ingest(self.instance, self.instance.folder / kind, getattr(self, kind))

    def write_more(self, count: int) -> Path:
        synthetic.write_runs(folder := self.instance.folder / f"runs-from-{self._unused}", count, self._unused)
        self._unused += count
        return folder

    @contextmanager
    def serving(self) -> Iterator[None]:
        with self._server.running():
            self._browser = self.instance.browser()
            yield

    def restart(self) -> None:
        self._server.stop(signal.SIGTERM)
        self._server.start()

    def idle_memory(self) -> int:
        return sum(measuring.idle_memory(self._server.process.pid))

    def listen_for_alerts(self) -> None:
        self.instance.ask("channels", "POST", target=self._hook)

    def view(self, path: str) -> float:
        """Seconds to a page's last byte. Raises OSError for an error's status, or if it is sent to sign in."""
        started = time.perf_counter()
        with self._browser.open(self.instance.url + path, timeout=120) as page:
            page.read()
        if "/sign-in/" in page.url:
            raise PermissionError(f"{path} asked for a sign-in.")
        return time.perf_counter() - started

    def _jobs(self) -> list[tuple[str, str]]:
        """Oldest first. No route tells when the search for alerts has ended, so this reads the queue."""
        with closing(sqlite3.connect(f"{(self.instance.home / 'evalsite.sqlite3').as_uri()}?mode=ro", uri=True)) as db:
            return db.execute("SELECT kind, status FROM evaluations_job WHERE kind != 'deliver' ORDER BY id").fetchall()

    def send(self, path: str, fields: dict[str, Any]) -> tuple[float, dict[str, Any]]:
        """The seconds until its job and those that follow have ended, and its receipt."""
        started = time.perf_counter()
        answer = self.instance.api(f"/projects/default/{path}", fields)
        expect(answer.status == 202, f"POST {path} got {answer.status}: {answer.data[:300]!r}")
        wait_for(lambda: {status for _, status in self._jobs()} <= {"done", "failed"}, "an upload", every=0.01)
        seconds = time.perf_counter() - started
        receipt = self.instance.api(f"/uploads/{answer.json()['id']}").json()
        expect(receipt["status"] == "done" and receipt["created"], f"An upload made no run: {receipt}")
        return seconds, receipt

    def upload_one(self) -> float:
        """It is dated now, since only a series with a recent run is searched for a shift to alert on."""
        run = synthetic.reflection(self._unused)
        run["date"] = datetime.now(UTC).isoformat()
        self._unused += 1
        seconds, _ = self.send("uploads", {"file": (f"{run['session']['name']}.json", json.dumps(run).encode())})
        followers = set(takewhile(lambda job: job[0] != "upload", reversed(self._jobs())))
        expect(followers == {("notice", "done"), ("refresh", "done")}, f"The upload was followed by {followers}.")
        return seconds
