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
    """A project of reflections and skills."""

    def __init__(self, folder: Path, runs: int, skills: int, hook: str, database: str = "") -> None:
        self.instance = empty_instance(folder, EVALSITE_ALLOWED_ORIGINS=hook, DATABASE_URL=database)
        self.runs, self.skills, self._database = runs, skills, database
        self._server, self._hook, self._unused = self.instance.processes[0], hook, runs
        self._write(folder)

    def _write(self, folder: Path) -> None:
        synthetic.write_runs(folder / "runs", self.runs)
        synthetic.write_skills(folder / "skills", self.skills)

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
        query = "SELECT kind, status FROM evaluations_job WHERE kind != 'deliver' ORDER BY id"
        if self._database:
            import psycopg

            with psycopg.connect(self._database) as postgres:
                return postgres.execute(query).fetchall()
        with closing(sqlite3.connect(f"{(self.instance.home / 'evalsite.sqlite3').as_uri()}?mode=ro", uri=True)) as db:
            return db.execute(query).fetchall()

    def finish_jobs(self) -> None:
        wait_for(lambda: {status for _, status in self._jobs()} <= {"done", "failed"}, "the jobs", 600, every=0.01)

    def edit_one(self) -> None:
        """Label the newest run anew."""
        run = self.instance.ask("runs?limit=1")["items"][0]
        self.instance.ask(f"runs/{run['id']}", "PATCH", labels={"checked": str(self._unused)})

    def merge_two(self) -> bool:
        """Merge the two bugs that are listed last. Say whether there were two."""
        count = self.instance.ask("bugs?limit=1")["count"]
        if count >= 2:
            one, other = self.instance.ask(f"bugs?limit=2&offset={count - 2}")["items"]
            self.instance.ask(f"topics/{other['id']}/merge", "POST", other=one["id"])
        return bool(count >= 2)

    def send(self, path: str, fields: dict[str, Any]) -> tuple[float, dict[str, Any]]:
        """The seconds until its job and those that follow have ended, and its receipt."""
        started = time.perf_counter()
        answer = self.instance.api(f"/projects/default/{path}", fields)
        expect(answer.status == 202, f"POST {path} got {answer.status}: {answer.data[:300]!r}")
        self.finish_jobs()
        seconds = time.perf_counter() - started
        receipt = self.instance.api(f"/uploads/{answer.json()['id']}").json()
        expect(receipt["status"] == "done" and receipt["created"], f"An upload made no run: {receipt}")
        return seconds, receipt

    def _next_file(self) -> tuple[str, bytes]:
        """It is dated now, since only a series with a recent run is searched for a shift to alert on."""
        run = synthetic.reflection(self._unused)
        run["date"] = datetime.now(UTC).isoformat()
        return f"{run['session']['name']}.json", json.dumps(run).encode()

    def upload_one(self) -> float:
        seconds, _ = self.send("uploads", {"file": self._next_file()})
        self._unused += 1
        followers = set(takewhile(lambda job: job[0] != "upload", reversed(self._jobs())))
        expect(followers == {("notice", "done"), ("refresh", "done")}, f"The upload was followed by {followers}.")
        return seconds


class SuiteSite(Site):
    """A project of one suite's results, case by case."""

    def _write(self, folder: Path) -> None:
        synthetic.write_cases(folder / "runs", self.runs)

    def _next_file(self) -> tuple[str, bytes]:
        return "synthetic.csv", synthetic.case_table(self._unused, 1).encode()
