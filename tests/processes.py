"""Evalsite as a user runs it: a process with a home of its own."""

import hashlib
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parent.parent
COMMAND = (sys.executable, str(ROOT / "manage.py"))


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
def redis_for(home):
    server = os.environ.get("EVALSITE_TEST_REDIS")
    return urlsplit(server)._replace(path=f"/{redis_for.cache_info().currsize % 16}").geturl() if server else ""


def environment(home, **more):
    ours = ("EVALSITE_", "DJANGO_", "CELERY_", "DATABASE_URL")
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(ours)}
    if os.environ.get("EVALSITE_TEST_ON") == "postgres":
        inherited |= {"DATABASE_URL": postgres_for(home), "CELERY_BROKER_URL": redis_for(home)}
    return {**inherited, "EVALSITE_HOME": str(home), **more}


def run(home, *arguments, command=COMMAND, **settings):
    options = {"capture_output": True, "text": True, "timeout": 120, "cwd": home.parent}
    return subprocess.run([*command, *map(str, arguments)], env=environment(home, **settings), **options)


@dataclass
class Server:
    process: subprocess.Popen
    home: Path
    url: str
    welcome: str | None
    log: Path


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


@contextmanager
def serve(home, *arguments, command=COMMAND, **settings):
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
        yield Server(process, home, url.rstrip("/"), next(iter(welcome), None), log)
    finally:
        process.terminate()
        process.wait(30)
