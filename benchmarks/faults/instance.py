"""Evalsite as it is deployed: real processes, driven through the API, the pages and the command."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import urllib3

from benchmarks.faults import services
from benchmarks.faults.services import Service

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, str(ROOT / "manage.py")]
DEFAULT, SHARED = "SQLite", "PostgreSQL and Redis"
LEASE_SECONDS = 4


class Failure(Exception):
    """Evalsite broke a promise."""


def expect(condition: object, message: str) -> None:
    if not condition:
        raise Failure(message)


class Instance:
    def __init__(self, folder: Path, **settings: str) -> None:
        ours = ("EVALSITE_", "DJANGO_", "CELERY_", "DATABASE_URL")
        self.folder, self.port = folder, services.free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {key: value for key, value in os.environ.items() if not key.startswith(ours)} | {
            "EVALSITE_HOME": str(folder / "home"),
            "EVALSITE_SIMILARITY": "tfidf",
            "EVALSITE_JOB_LEASE_SECONDS": str(LEASE_SECONDS),
            "EVALSITE_MAX_API_REQUESTS": "1000000",
            **settings,
        }
        self.home = Path(self.environment["EVALSITE_HOME"])
        self.processes: list[Service] = []  # The web server is first.
        self.servers: dict[str, Service] = {}
        self.token = ""
        self._http = urllib3.PoolManager(maxsize=16, retries=False, timeout=120)

    def run(self, *arguments: object) -> str:
        call = [*COMMAND, *map(str, arguments)]
        done = subprocess.run(call, env=self.environment, capture_output=True, text=True, timeout=600)
        expect(done.returncode == 0, f"evalsite {arguments[0]} failed: {done.stderr}")
        return done.stdout

    def process(self, *arguments: str) -> Service:
        log = self.folder / f"process-{len(self.processes)}.log"
        seen = 0

        def is_ready() -> bool:
            nonlocal seen
            before, seen = seen, len(re.findall("Evalsite is at|The worker is ready", log.read_text()))
            return seen > before

        self.processes.append(Service(self.url, [*COMMAND, *arguments], log, is_ready, env=self.environment))
        return self.processes[-1]

    def logs(self) -> str:
        """Return all that the processes have printed, with any tracebacks."""
        return "\n".join(f"{log.name}:\n{log.read_text()}" for log in sorted(self.folder.glob("process-*.log")))

    def revive(self, *, may_crash: bool = False) -> int:
        """Start dead processes, and return their number. With `may_crash`, one may die again before it answers."""
        dead = [each for each in self.processes if each.process.poll() is not None]
        for each in dead:
            each.start(may_crash=may_crash)
        return len(dead)

    def api(self, path: str, fields: Any = None, key: str = "") -> urllib3.BaseHTTPResponse:
        headers = {"Authorization": f"Bearer {self.token}", "Idempotency-Key": key, "Connection": "close"}
        return self._http.request(
            "POST" if fields else "GET", f"{self.url}/api/v1{path}", fields=fields, headers=headers
        )

    def ask(self, path: str, method: str = "GET", **body: Any) -> Any:
        """The API's answer about the default project, which must not be a refusal."""
        url, headers = f"{self.url}/api/v1/projects/default/{path}", {"Authorization": f"Bearer {self.token}"}
        answer = self._http.request(method, url, json=body or None, headers=headers)
        expect(answer.status < 300, f"{method} {path} got {answer.status}: {answer.data[:300]!r}")
        return answer.json()

    def export(self) -> list[dict[str, Any]]:
        return list(json.loads(self.run("export", "--json")))

    def browser(self) -> urllib.request.OpenerDirector:
        """Signed in, as the first account."""
        web = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        link = re.findall(r"http://\S+", (self.folder / "process-0.log").read_text())[1]
        token = re.findall(r'csrfmiddlewaretoken" value="(\w+)', web.open(link).read().decode())[0]
        password = secrets.token_hex(12)
        account = {"csrfmiddlewaretoken": token, "username": "admin", "password1": password, "password2": password}
        expect(web.open(link, urlencode(account).encode()).url != link, "The first account was not made.")
        return web


def new_database(postgres: Service, clause: str = "") -> str:
    import psycopg

    name = f"evalsite_{secrets.token_hex(4)}"
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} {clause}")
    return urlsplit(postgres.url)._replace(path=f"/{name}").geturl()


@contextmanager
def deployed(set_up: str, postgres: Service | None = None, **settings: str) -> Iterator[Instance]:
    """One process on the default set-up. On the other, a web server with no workers, and two worker processes."""
    with ExitStack() as stack:
        instance = Instance(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="evalsite-"))), **settings)
        instance.process("serve", "--port", str(instance.port), *(["--workers", "0"] if set_up == SHARED else []))
        if set_up == SHARED:
            postgres, redis = (
                postgres or stack.enter_context(services.postgres()),
                stack.enter_context(services.redis()),
            )
            instance.servers = {"postgres": postgres, "redis": redis}
            instance.environment = {"DATABASE_URL": postgres.url, "CELERY_BROKER_URL": redis.url} | instance.environment
            instance.process("worker", "--workers", "2")
            instance.process("worker", "--workers", "2")
        instance.token = instance.run("token", "create", "load", "--role", "editor").strip()
        for each in instance.processes:
            each.options["env"] = instance.environment
            stack.enter_context(each.running(stop_with=signal.SIGKILL))
        yield instance
        for log in instance.folder.glob("process-*.log"):
            expect("unregistered task" not in log.read_text(), "A worker dropped a message.")
