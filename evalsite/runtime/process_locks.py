"""Which servers and workers use this home. Each locks a file, and the system lets go of it however they end."""

import socket
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from evalsite import home


def _folder() -> Path:
    return home.path() / "running"


@cache  # Which keeps the lock for the life of the process.
def announce(process: str) -> FileLock:
    with home.lock():
        _folder().mkdir(exist_ok=True)
        lock = FileLock(_folder() / f"{process}.lock", thread_local=False)
        lock.acquire()
        (_folder() / f"{process}.here").touch()
    return lock


def _is_held(process: str) -> bool:
    try:
        with FileLock(_folder() / f"{process}.lock", blocking=False):
            return False
    except Timeout:
        return True


def _announced() -> list[str]:
    return [path.stem for path in _folder().glob("*.here")]


def living() -> list[str]:
    with home.lock():
        return [process for process in _announced() if _is_held(process)]


def dead() -> list[str]:
    """Return the dead processes, but only this machine's, since a shared folder may not share its locks."""
    with home.lock():
        here = (process for process in _announced() if process.rpartition("-")[0] == socket.gethostname())
        return [process for process in here if not _is_held(process)]


def forget(process: str) -> None:
    for suffix in ("here", "lock"):
        (_folder() / f"{process}.{suffix}").unlink(missing_ok=True)
