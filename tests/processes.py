"""Evalsite as a user runs it: a process with a home of its own."""

import hashlib
import itertools
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.faults import services

ROOT = Path(__file__).resolve().parent.parent
COMMAND = (sys.executable, str(ROOT / "manage.py"))
PATIENCE = 300  # Seconds. Only a fault waits them out, so they can allow for a crowded machine.

_WAIT_FOR_DEMO = """
import time
from evaluations.models import Job
while Job.objects.filter(status__in=("queued", "running")).exists():
    time.sleep(0.2)
assert Job.objects.get(kind="demo").status == "done"
"""

started = ExitStack()  # Closed when the tests end.
_starting, _redis_databases = threading.Lock(), itertools.cycle(range(16))


@cache
def postgres_for(home):
    """The address of a database that is this home's alone."""
    import psycopg

    server = os.environ["EVALSITE_TEST_POSTGRES"]
    name = f"evalsite_{hashlib.sha256(f'{os.getpid()}{home}'.encode()).hexdigest()[:16]}"
    with psycopg.connect(server, autocommit=True) as connection, suppress(psycopg.errors.DuplicateDatabase):
        connection.execute("SELECT pg_advisory_lock(0)")  # Several threads may ask at once.
        connection.execute(f"CREATE DATABASE {name}")
    return urlsplit(server)._replace(path=f"/{name}").geturl()


@cache
def _redis():
    """One for each test process, since its 16 databases are too few to share."""
    return started.enter_context(services.redis()).url


@cache
def redis_for(home):
    with _starting:
        return urlsplit(_redis())._replace(path=f"/{next(_redis_databases)}").geturl()


def environment(home, **more):
    ours = ("EVALSITE_", "DJANGO_", "CELERY_", "DATABASE_URL")
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(ours)}
    if os.environ.get("EVALSITE_TEST_ON") == "postgres":
        inherited |= {"DATABASE_URL": postgres_for(home), "CELERY_BROKER_URL": redis_for(home)}
    return {**inherited, "EVALSITE_HOME": str(home), **more}


def run(home, *arguments, command=COMMAND, **settings):
    options = {"capture_output": True, "text": True, "timeout": PATIENCE, "cwd": home.parent}
    return subprocess.run([*command, *map(str, arguments)], env=environment(home, **settings), **options)


@dataclass
class Server:
    process: subprocess.Popen
    home: Path
    url: str
    welcome: str | None
    log: Path


def wait_for(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


@contextmanager
def serve(home, *arguments, command=COMMAND, waits=True, **settings):
    log = home.with_suffix(".log")
    with log.open("w") as output:
        call = [*command, "serve", "--port", "0", *arguments]
        process = subprocess.Popen(
            call, env=environment(home, **settings), stdout=output, stderr=output, cwd=home.parent
        )
    try:
        wait_for(lambda: "Evalsite is at" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        url, *welcome = re.findall(r"http://\S+", log.read_text())
        if "--demo" in arguments and waits:
            assert run(home, "shell", "--command", _WAIT_FOR_DEMO, **settings).returncode == 0, log.read_text()
        yield Server(process, home, url.rstrip("/"), next(iter(welcome), None), log)
    finally:
        process.terminate()
        process.wait(PATIENCE)
