"""Notices what is new in a folder and has stopped changing. It reads names, sizes and times, and stores nothing."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from evaluations.core import limits
from evaluations.core.files import FOLDER_NOTE, IGNORED_FOLDERS, VENDORED_FOLDERS, DiskFolder, is_ignored
from evaluations.ingest.discovery.other_tools import layout
from evaluations.readers.sessions import is_session

# What copying tools and editors write first, and rename when it is whole.
_DRAFTS = (".tmp", ".part", ".partial", ".crdownload", ".swp", "~")
_PASSED_OVER = {*IGNORED_FOLDERS, *VENDORED_FOLDERS, "state.db-shm"}  # Merely reading a database touches the last.


@dataclass(frozen=True, order=True)
class Unit:
    """What is picked up as a whole."""

    names: tuple[str, ...]  # From the watched folder.
    kind: Literal["session", "skill", "results", "file"]


class Changes:
    def __init__(self, top: Path, quiet: float, own: Path) -> None:
        # `own` is Evalsite's home, whose copies of reports are no news.
        self.top, self._quiet, self._own = top, quiet, str(own)
        self._seen: dict[Unit, int] = {}  # Each unit's outline at the last look.
        self._taken: dict[Unit, int] = {}  # And when it was dealt with.
        self._waiting: dict[Unit, tuple[int, float]] = {}  # All that is in it, and since when.

    def ready(self, now: float) -> list[Unit]:
        """Return what has not been dealt with as it now is, and has been so for the quiet time."""
        self._seen = dict(_units(str(self.top), (), self._own))
        self._taken = {unit: outline for unit, outline in self._taken.items() if self._seen.get(unit) == outline}
        before, self._waiting = self._waiting, {}
        for unit in self._seen.keys() - self._taken.keys():
            state = self._state(unit)
            self._waiting[unit] = before[unit] if unit in before and before[unit][0] == state else (state, now)
        return sorted(unit for unit, (_, since) in self._waiting.items() if since < now and now - since >= self._quiet)

    def is_still(self, unit: Unit) -> bool:
        """Return whether it is as `ready` saw it, which in a long batch was a while ago."""
        return self._state(unit) == self._waiting[unit][0]

    def take(self, unit: Unit) -> None:
        self._taken[unit] = self._seen[unit]

    def files_taken(self) -> list[Unit]:
        return [unit for unit in self._taken if unit.kind == "file"]

    def _state(self, unit: Unit) -> int:
        path = self.top.joinpath(*unit.names)
        return _stamp(path) if unit.kind == "file" else _everything(str(path))


def _entries(path: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(path) as entries:
        return [e for e in entries if e.name not in _PASSED_OVER and not is_ignored(e.name)]
    return []


def _stamp(entry: os.DirEntry[str] | Path) -> int:
    try:
        status = entry.stat()
    except OSError:
        return 0
    return hash((entry.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _everything(path: str, depth: int = 0) -> int:
    entries = _entries(path) if depth <= limits.NESTING.value else []
    return sum(_everything(e.path, depth + 1) if e.is_dir(follow_symlinks=False) else _stamp(e) for e in entries)


def _units(path: str, names: tuple[str, ...], own: str, notes: int = 0) -> Iterator[tuple[Unit, int]]:
    # Each with its outline. A session's is of its top level alone, so that looking at thousands costs little.
    # `notes` stands for the evalsite.json files above, since a change to one is a change to all that it describes.
    entries = _entries(path)
    files = {entry.name.lower(): entry for entry in entries if not entry.is_dir(follow_symlinks=False)}
    if "skill.md" in files:
        yield Unit(names, "skill"), notes + _everything(path)
    elif _is_session(path, files):
        if any(name in files and _has_content(files[name]) for name in ("report.md", "reflection.json")):
            yield Unit(names, "session"), notes + sum(map(_stamp, entries))
    elif _holds_results(path, files, entries):
        yield Unit(names, "results"), notes + _everything(path)
    else:
        notes += _stamp(files[FOLDER_NOTE]) if FOLDER_NOTE in files else 0
        for entry in entries:
            if entry.name.lower().endswith(_DRAFTS):
                continue
            if not entry.is_dir(follow_symlinks=False):
                yield Unit((*names, entry.name), "file"), notes + _stamp(entry)
            elif len(names) < limits.NESTING.value and entry.path != own:
                yield from _units(entry.path, (*names, entry.name), own, notes)


def _holds_results(path: str, files: dict[str, os.DirEntry[str]], entries: list[os.DirEntry[str]]) -> bool:
    """Say whether it is a workspace, an iteration or a Harbor job, whose files are read together."""
    if len(files) == len(entries):  # It has no folders.
        return False
    folder = DiskFolder(Path(path))
    iterations = [entry.name for entry in entries if layout.ITERATION.fullmatch(entry.name)]
    if any(layout.is_iteration(DiskFolder(Path(path, name))) for name in iterations):
        return True
    if layout.HARBOR_RESULT in files and layout.harbor_trials(folder):
        return True
    return ("benchmark.json" in files or bool(layout.ITERATION.fullmatch(folder.name))) and layout.is_iteration(folder)


def _has_content(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):
        return entry.stat().st_size > 0
    return False


def _is_session(path: str, files: dict[str, os.DirEntry[str]]) -> bool:
    if "state.db" in files or files.keys() >= {"report.md", "journal.md"}:
        return True
    return "state.json" in files and _has_state(path, _stamp(files["state.json"]))


@lru_cache(maxsize=100_000)
def _has_state(path: str, stamp: int) -> bool:
    return is_session(DiskFolder(Path(path)))
