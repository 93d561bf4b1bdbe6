"""A folder as a search meets it, and the items of one that is a skill or a session."""

from collections.abc import Collection, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluations.core.errors import Problem
from evaluations.core.files import (
    FOLDER_NOTE,
    REPORT_NAMES,
    VENDORED_FOLDERS,
    DiskFolder,
    File,
    Folder,
    join,
)
from evaluations.core.storable import storable
from evaluations.ingest.discovery import repo_root
from evaluations.ingest.discovery.artifacts import session_item, skill_item
from evaluations.ingest.discovery.folder_notes import is_note
from evaluations.ingest.discovery.other_tools import layout
from evaluations.ingest.discovery.other_tools.sorting import Surroundings
from evaluations.ingest.discovery.reports import read_file, read_files, session_runs
from evaluations.ingest.items import NO_NOTE, FolderNote, Item
from evaluations.ingest.repos import Repo
from evaluations.readers.sessions import read_session
from evaluations.readers.skills.directory import read_skill, skill_file
from evaluations.rubrics import RubricSet, rubric_of

_SESSION_FILES = ("report.md", "journal.md", "state.json", "state.db", "state.db-wal", "state.db-shm", FOLDER_NOTE)
_EXAMPLE = "A report inside a skill is taken for its example. To store it, upload that file by itself."


@dataclass(frozen=True)
class Place:
    folder: Folder
    path: str  # For messages.
    from_root: str | None = None  # The path from its repo's root; None above that root.
    in_skill: bool = False
    in_session: bool = False
    vendored: bool = False
    root: Folder | None = None
    repo: Repo | None = None
    starts_repo: bool = False  # Whether all of the repo that was given is under this folder.
    note: FolderNote = NO_NOTE
    around: Surroundings = Surroundings()  # noqa: RUF009

    def inside(self, name: str, **changes: bool) -> "Place":
        folder = self.folder.folders[name]
        place = replace(self, folder=folder, path=join(self.path, name), starts_repo=False, **changes)  # type: ignore[arg-type]
        around = replace(self.around, folders=(*self.around.folders, folder.name))
        if folder.is_archive:
            return replace(top_place(folder, place.path, self.note), around=around)
        from_root = None if self.from_root is None else join(self.from_root, name)
        place = replace(place, around=around, from_root=from_root, vendored=self.vendored or name in VENDORED_FOLDERS)
        return place.as_root() if folder is self.root else place

    def as_root(self, prefix: str = "") -> "Place":
        return replace(self, from_root=prefix, repo=Repo(self.folder, prefix), starts_repo=True)

    def skill(self, reports: Collection[str] = ()) -> Item:
        path = self.from_root or ""
        if self.repo:
            self.repo.paths.add(path)
        notes = [name for name, file in self.folder.files.items() if is_note(file)]
        return skill_item(self.folder, self.path, path, [*reports, *notes], self.repo)


def names_around(path: Path) -> tuple[str, ...]:
    """Return a folder's name. For one such as `.deepeval` or `iteration-2`, after those that name its suite."""
    path = path.resolve()
    names = [path.name]
    if path.name == ".deepeval" or layout.ITERATION.fullmatch(path.name):
        for parent in path.parents:
            names.insert(0, parent.name)
            if parent.name not in layout.PLAIN_FOLDERS:
                break
    return tuple(storable(name) for name in names)


def top_place(folder: Folder, path: str, note: FolderNote = NO_NOTE) -> Place:
    root, prefix = repo_root.find(folder)
    place = Place(
        folder,
        path,
        note=note,
        around=Surroundings(names_around(folder.path) if isinstance(folder, DiskFolder) else (folder.name,)),
    )
    return place.as_root(prefix) if root is folder else replace(place, root=root)


def skill_items(place: Place, listed: list[File], rubrics: RubricSet) -> Iterator[Item]:
    files = [file for file in listed if file.name.lower() != "skill.md"]
    # The protocol writes eval-report.md wherever it was run, which may be here.
    reports = [file for file in files if file.name.lower() == "eval-report.md"]
    yield place.skill([file.name for file in reports])
    yield from read_files(reports, place.folder, place.path)
    yield from examples([file for file in files if file not in reports], place, rubrics)


def session_items(place: Place, listed: list[File], rubrics: RubricSet) -> Iterator[Item]:
    folder, session = place.folder, read_session(place.folder)
    files = [f for f in sorted(listed, key=lambda file: file.name) if f.name.lower() not in _SESSION_FILES]
    items = [read_file(file, folder, join(place.path, file.name), rubrics=rubrics) for file in files]
    runs = [run for item in items for run in item.runs if rubric_of(run.report).grades == "session"]
    notes = [name for name, file in folder.files.items() if is_note(file)]
    item = session_item(folder, place.path, session, [*notes, *(run.file.name for run in runs)])
    item.runs = session_runs(runs)
    for run in item.runs:
        run.name = folder.name or run.name
        if item.artifact and item.artifact.moment.source == "database":
            run.moment = item.artifact.moment
    yield item
    for other in items:
        other.runs = [run for run in other.runs if rubric_of(run.report).grades != "session"]
        yield other


def described(items: Iterable[Item], note: FolderNote) -> Generator[Item, None, Any]:
    """Give the items their folder's note. If they come from a generator, return what that returns."""
    shared, remaining = replace(note, own_labels={}), iter(items)
    while True:
        try:
            item = next(remaining)
        except StopIteration as end:
            return end.value
        is_session = item.artifact is not None and item.artifact.kind == "session"
        has_own_folder = is_session or any(run.file.name.lower() in REPORT_NAMES for run in item.runs)
        item.folder_note = note if has_own_folder else shared
        yield item


def notices_of(folder: Folder, path: str) -> Iterator[Item]:
    if folder.problems or folder.skipped:
        problems, skipped = (
            [replace(notice, path=join(path, notice.path)) for notice in notices]
            for notices in (folder.problems, folder.skipped)
        )
        yield Item(path, problems=problems, skipped=skipped)


def examples(files: Iterable[File], place: Place, rubrics: RubricSet) -> Iterator[Item]:
    for file in files:
        path = join(place.path, file.name)
        if read_file(file, place.folder, path, rubrics=rubrics).runs:
            yield Item(path, skipped=[Problem(path, _EXAMPLE)])


def skill_name(folder: Folder) -> str:
    """Return a skill's name, without looking at any file but its SKILL.md."""
    alone = Folder(folder.name)
    alone.add([], skill_file(folder) or File("SKILL.md", 0))
    return read_skill(alone).name
