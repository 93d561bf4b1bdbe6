"""What the benchmarks of speed start from: options, a folder, and an empty Evalsite."""

import os
import platform
import sqlite3
import sys
import tempfile
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks.faults.instance import Failure, Instance


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"give a whole number above 0, not {text!r}")
    return int(text)


def parser_for(name: str, about: str | None) -> ArgumentParser:
    parser = ArgumentParser(prog=f"python -m benchmarks {name}", description=about)
    parser.add_argument("--keep", metavar="DIR", type=Path, help=f"leave the generated files and homes in DIR/{name}")
    return parser


@contextmanager
def workspace(name: str, keep: Path | None) -> Iterator[Path]:
    if sys.platform != "linux":
        sys.exit(f"The {name} benchmark reads PSS, so it needs Linux.")
    with ExitStack() as stack:
        folder = (keep or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="evalsite-")))).resolve() / name
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            sys.exit(f"Cannot make {folder}: {error.strerror}. Remove it, or give --keep another folder.")
        memory = psutil.virtual_memory().total / 1e9
        print(f"{os.cpu_count()} cores, {memory:.0f} GB, load {os.getloadavg()[0]:.1f} at the start", end="; ")
        print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}.", flush=True)
        try:
            yield folder
        except (Failure, TimeoutError) as error:
            sys.exit(f"FAILED: {error}")


def empty_instance(folder: Path, **settings: str) -> Instance:
    """Migrated, with an admin's token and a server that is yet to start."""
    folder.mkdir()
    instance = Instance(folder, EVALSITE_JOB_LEASE_SECONDS="", **settings)  # The default, not the fault trials' one.
    instance.token = instance.run("token", "create", "bench", "--role", "admin").strip()
    instance.process("serve", "--port", str(instance.port))
    return instance
