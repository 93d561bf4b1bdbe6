"""The directory that holds everything an instance stores."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def path() -> Path:
    chosen = os.environ.get("EVALSITE_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("evalsite", appauthor=False)


def lock() -> FileLock:
    """Held while the home is set up, since several commands may be its first."""
    return FileLock(path() / "setup.lock")


def secret() -> str:
    try:
        return (path() / "secret").read_text().strip()
    except OSError:
        return ""


def create() -> None:
    path().mkdir(mode=0o700, parents=True, exist_ok=True)
    with lock():
        if not secret():
            set_secret(secrets.token_urlsafe(50))


def set_secret(value: str) -> None:
    draft = path() / "secret.part"
    draft.touch(mode=0o600)
    with draft.open("w") as stream:
        stream.write(value)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(path() / "secret")
