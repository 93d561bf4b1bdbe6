"""Stores sessions, skills and reports as they finish."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, close_old_connections

from evaluations.core.errors import Problem
from evaluations.core.files import DiskFolder, clean_name, why_no_folder
from evaluations.ingest.discovery.discover import Search
from evaluations.ingest.file_changes import Changes, Unit
from evaluations.ingest.items import Item, problem_from
from evaluations.ingest.pipeline import ingest
from evaluations.models import Project, Upload
from evaluations.rubrics import BUILT_IN, RubricSet

_REST = 20  # Times as long as the last look took, which keeps an idle watch near a twentieth of a core.
_RETRY_SECONDS = 10
_HELD = "The session is not stored until this can be read."


class Watch:
    """`stored` is told of each upload that added something, and `complain` of each problem, once."""

    def __init__(
        self,
        folders: Sequence[Path],
        quiet: float,
        new_upload: Callable[[], Upload],
        stored: Callable[[Upload], None],
        complain: Callable[[Problem], None],
        rubrics: Callable[[], RubricSet] = lambda: BUILT_IN,
    ) -> None:
        self._rubrics = rubrics
        self._watched = [Changes(folder.resolve(), quiet, settings.HOME.resolve()) for folder in folders]
        self._pause = min(max(quiet / 2, 0.05), 1)
        self._new_upload, self._stored, self._complain = new_upload, stored, complain
        self._missing: set[Path] = set()
        self.stop = threading.Event()

    def run(self) -> None:
        while not self.stop.is_set():
            self.stop.wait(self.look(time.monotonic()))

    def look(self, now: float) -> float:
        """Store what is ready, and say how long to rest."""
        started = time.process_time()
        ready_units = [(changes, changes.ready(now)) for changes in self._watched]
        rest = max(self._pause, (time.process_time() - started) * _REST)
        for changes, units in ready_units:
            self._check_presence(changes.top)
            try:
                self._store(changes, units)
            except (OSError, DatabaseError, Project.DoesNotExist) as error:
                self._complain(Problem(str(changes.top), f"Storing failed, and will be tried again: {error}."))
                close_old_connections()
                rest = _RETRY_SECONDS
        return rest

    def _check_presence(self, top: Path) -> None:
        if not (cause := why_no_folder(top)):
            self._missing.discard(top)
        elif top not in self._missing:
            self._missing.add(top)
            self._complain(Problem(str(top), f"{cause} It is watched again when it is back."))

    def _store(self, changes: Changes, units: list[Unit]) -> None:
        read: list[Unit] = []
        items = self._worth_storing(self._items(changes, units, read)) if units else iter(())
        if first := next(items, None):
            upload = self._new_upload()
            try:
                ingest(upload, lambda _: _under_flags(chain([first], items), upload))
            finally:
                is_kept = upload.revisions.exists() or upload.snapshots.exists() or upload.summary["problems"]
                is_kept = is_kept or upload.rubric_versions.exists()
                if not is_kept:
                    upload.delete()
            if is_kept:
                self._report_problems(upload)
                self._stored(upload)
        for unit in read:
            changes.take(unit)

    def _report_problems(self, upload: Upload) -> None:
        for path, message in upload.lines.filter(outcome="problem").order_by("pk").values_list("path", "message"):
            self._complain(Problem(path, message))

    def _worth_storing(self, items: Iterator[Item]) -> Iterator[Item]:
        for item in items:
            if (
                item.artifact or item.runs or item.problems or item.definition
            ):  # A gate must learn of what could not be read.
                yield item
            if self.stop.is_set():
                return

    def _items(self, changes: Changes, units: list[Unit], read: list[Unit]) -> Iterator[Item]:
        top, known = DiskFolder(changes.top), _by_folder(changes.files_taken())
        groups = [[unit] for unit in units if unit.kind != "file"] + list(_by_folder(units).values())
        for group in groups:
            if self.stop.is_set() or not (still := [unit for unit in group if changes.is_still(unit)]):
                continue
            try:
                search = Search(rubrics=self._rubrics())
                if still[0].kind == "file":
                    yield from _files(search, top, still, known[still[0].names[:-1]])
                else:
                    yield from _whole(search, top, still[0], changes)
            except Exception as error:
                self._complain(problem_from(str(changes.top.joinpath(*still[0].names)), error))
            read += filter(changes.is_still, still)


def _under_flags(items: Iterator[Item], upload: Upload) -> Iterator[Item]:
    # A watch's labels count as automatic, but they were typed, and so win over those in evalsite.json.
    for item in items:
        item.folder_note = item.folder_note.without_labels(upload.labels)
        yield item


def _by_folder(units: list[Unit]) -> dict[tuple[str, ...], list[Unit]]:
    folders = defaultdict(list)
    for unit in units:
        if unit.kind == "file":
            folders[unit.names[:-1]].append(unit)
    return folders


def _whole(search: Search, top: DiskFolder, unit: Unit, changes: Changes) -> Iterator[Item]:
    items = list(search.part(top, [clean_name(name) for name in unit.names]))
    if not changes.is_still(unit):
        return
    vital = ("/state.db", "/reflection.json")
    faults = [problem for item in items for problem in item.problems if problem.path.lower().endswith(vital)]
    if unit.kind == "session" and faults:  # Its writer may only have paused.
        yield Item("", problems=[Problem(fault.path, f"{fault.message} {_HELD}") for fault in faults])
    else:
        yield from items


def _files(search: Search, top: DiskFolder, units: list[Unit], known: list[Unit]) -> Iterator[Item]:
    # A narrative and its JSON are one run, so those already known are read along with the new ones.
    new, old = ({clean_name(unit.names[-1]) for unit in group} for group in (units, known))
    partners = {name for name in old if name.lower().endswith((".md", ".txt"))}
    if any(name.lower().endswith((".md", ".txt")) for name in new):
        partners |= {name for name in old if name.lower().endswith(".json")}
    folder = [clean_name(name) for name in units[0].names[:-1]]
    for item in search.part(top, folder, new | partners):
        is_old = item.path.rpartition("/")[2] in partners
        if not is_old or any(run.narrative and run.narrative.file.name in new for run in item.runs):
            yield item
