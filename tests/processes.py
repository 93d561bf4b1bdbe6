"""Evalsite as a user runs it: a process with a home of its own."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMMAND = (sys.executable, str(ROOT / "manage.py"))


def environment(home, **more):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("EVALSITE_", "DJANGO_"))}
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
