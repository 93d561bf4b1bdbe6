"""Searches folders for sessions, skills and reports. Stores nothing."""

import os
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from evaluations.core.errors import Problem, Refusal
from evaluations.core.files import (
    FOLDER_NOTE,
    REPORT_NAMES,
    VENDORED_FOLDERS,
    DiskFolder,
    File,
    Folder,
    join,
    natural,
    why_no_folder,
)
from evaluations.core.storable import storable
from evaluations.ingest.archives.unpack import Unpacker, looks_like_archive
from evaluations.ingest.discovery import repo_root
from evaluations.ingest.discovery.artifacts import session_item, skill_item
from evaluations.ingest.discovery.folder_notes import ALONE, is_note, note_above, note_in
from evaluations.ingest.discovery.reports import read_file, read_files, session_runs
from evaluations.ingest.exports.export_file import is_export, read_export
from evaluations.ingest.items import NO_NOTE, FolderNote, Item, problem_from
from evaluations.ingest.repos import Repo
from evaluations.readers.sessions import is_session, read_session
from evaluations.readers.skills.directory import skill_file
from evaluations.rubrics import BUILT_IN

_SESSION_FOLDERS = ("sources", "notes", "evidence")
_SESSION_FILES = ("report.md", "journal.md", "state.json", "state.db", "state.db-wal", "state.db-shm", FOLDER_NOTE)
NOTHING = "No session, skill or report was found in it. Give a folder with a state.db, a SKILL.md or a report."
_EXAMPLE = "A report inside a skill is taken for its example. To store it, upload that file by itself."


@dataclass(frozen=True)
class _Place:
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

    def inside(self, name: str, **changes: bool) -> "_Place":
        folder = self.folder.folders[name]
        place = replace(self, folder=folder, path=join(self.path, name), starts_repo=False, **changes)  # type: ignore[arg-type]
        if folder.is_archive:
            return _top(folder, place.path, self.note)
        from_root = None if self.from_root is None else join(self.from_root, name)
        place = replace(place, from_root=from_root, vendored=self.vendored or name in VENDORED_FOLDERS)
        return place.as_root() if folder is self.root else place

    def as_root(self, prefix: str = "") -> "_Place":
        return replace(self, from_root=prefix, repo=Repo(self.folder, prefix), starts_repo=True)

    def skill(self, reports: Collection[str] = ()) -> Item:
        path = self.from_root or ""
        if self.repo:
            self.repo.paths.add(path)
        notes = [name for name, file in self.folder.files.items() if is_note(file)]
        return skill_item(self.folder, self.path, path, [*reports, *notes], self.repo)


def _top(folder: Folder, path: str, note: FolderNote = NO_NOTE) -> _Place:
    root, prefix = repo_root.find(folder)
    place = _Place(folder, path, note=note)
    return place.as_root(prefix) if root is folder else replace(place, root=root)


class Search:
    """Yields items as it finds them. Each must be used before the next is asked for."""

    def __init__(self, tick: Callable[[int], None] = lambda _: None) -> None:
        self._tick = tick  # Told how many more files have been dealt with.
        self._told: set[Problem] = set()  # Many paths may lie under one faulty note.

    def paths(self, paths: Iterable[Path]) -> Iterator[Item]:
        """Search what was named on the command line."""
        paths = list(paths)
        if all(path.name.lower() == FOLDER_NOTE for path in paths):
            yield from self._tell([Problem(storable(str(path)), ALONE) for path in paths])
        # Unlike Path's, os.path's checks do not raise for a path that is too long or forbidden.
        for (is_file, parent), group in groupby(paths, lambda path: (os.path.isfile(path), path.parent)):  # noqa: PTH113
            if is_file:
                yield from self._named_files(parent, list(group))
                continue
            for path in group:
                shown = storable(str(path))
                if cause := why_no_folder(path):
                    yield Item(shown, problems=[Problem(shown, cause)])
                else:
                    note, problems = note_above(path)
                    yield from self._tell(problems)
                    yield from self._whole(_top(DiskFolder(path), shown, note))

    def folder(self, path: Path) -> Iterator[Item]:
        """Search one folder, naming its files from there as an upload would."""
        return self._whole(_top(DiskFolder(path), path.name))

    def part(self, top: DiskFolder, names: Sequence[str], files: Collection[str] | None = None) -> Iterator[Item]:
        """Yield what a search of `top` would find in the folder that `names` lead to, or in just these files of it."""
        note, problems = note_above(top.path)
        yield from self._tell(problems)
        place = _top(top, storable(str(top.path)), note)
        for name in names:
            if name not in place.folder.folders:
                return
            place = yield from self._with_note(place)
            place = (place.as_root() if place.folder.is_repo_root else place).inside(name)
        if files is None:
            yield from self._folder(place)
        else:
            place = yield from self._with_note(place)
            yield from self._loose(place, [file for name, file in place.folder.files.items() if name in files])

    def upload(self, root: Folder) -> Iterator[Item]:
        """Search an upload, whose top level holds what was dropped or picked."""
        if skill_file(root) or is_session(root):
            yield from self._whole(_top(root, ""))
            return
        if not (root.files or root.folders or root.problems):
            yield Item("", problems=[Problem("", NOTHING)])
        yield from _notices(root, "")
        exports = {name: file for name, file in root.files.items() if is_export(file, named=True)}
        note, problems = note_in(root, "", NO_NOTE)
        yield from self._tell(problems)
        if not root.folders and all(map(is_note, root.files.values())):
            yield from self._tell([Problem(name, ALONE) for name in root.files])
        named = [file for name, file in root.files.items() if name not in exports]
        yield from _described(self._named(named, root, ""), note)
        for file in exports.values():
            yield from self._export(file, "")
        for name, folder in sorted(root.folders.items(), key=lambda pair: natural(pair[0])):
            yield from self._whole(_top(folder, name, note))

    def _with_note(self, place: _Place) -> Generator[Item, None, _Place]:
        """Return the place with its folder's own note, and yield what is wrong with that."""
        note, problems = note_in(place.folder, place.path, place.note)
        yield from self._tell(problems)
        return replace(place, note=note)

    def _tell(self, problems: list[Problem]) -> Iterator[Item]:
        for problem in problems:
            if problem not in self._told:
                self._told.add(problem)
                yield Item(problem.path, problems=[problem])

    def _named_files(self, parent: Path, paths: list[Path]) -> Iterator[Item]:
        shown = "" if parent == Path() else storable(str(parent))
        folder = Folder(storable(parent.resolve().name))
        note, problems = note_above(parent.resolve() / FOLDER_NOTE)
        yield from self._tell(problems)
        for path in paths:
            file, is_archive = File.at(path), False
            with suppress(Refusal):  # Reading it as a report will give the cause.
                is_archive = looks_like_archive(file)
            if is_archive:
                yield from self._archive(file, join(shown, file.name), note, named=True)
            elif is_export(file, named=True):
                yield from self._export(file, shown)
            elif file.name.lower() == "skill.md":
                self._tick(1)
                yield from _described([_top(DiskFolder(parent), shown).skill()], note)
            else:
                folder.files[file.name] = file
        order = {join(shown, name): index for index, name in enumerate(folder.files)}
        items = sorted(self._named(list(folder.files.values()), folder, shown), key=lambda item: order[item.path])
        yield from _described(items, note)

    def _named(self, files: list[File], folder: Folder, path: str) -> Iterator[Item]:
        # Images picked along with a report are its screenshots.
        others = [file for file in files if not is_note(file)]
        reports = [file for file in others if not file.is_image] or others
        self._tick(len(files) - len(reports))
        for item in read_files(reports, folder, path, named=True):
            self._tick(1)
            yield item

    def _whole(self, place: _Place) -> Iterator[Item]:
        """Search something that a person named, and say so if it holds nothing."""
        has_item = False
        for item in self._folder(place):
            has_item |= bool(item.artifact or item.runs or item.problems)
            yield item
        if not has_item:
            yield Item(place.path, problems=[Problem(place.path, NOTHING)])

    def _export(self, file: File, folder_path: str) -> Iterator[Item]:
        yield from read_export(file, join(folder_path, file.name))
        self._tick(1)

    def _archive(self, file: File, path: str, note: FolderNote, *, named: bool = False) -> Iterator[Item]:
        self._tick(1)
        with Unpacker() as unpacker:
            try:
                place = _top(unpacker.open(file), path, note)
            except Refusal as refusal:
                yield Item(path, problems=[Problem(path, str(refusal))])
            else:
                yield from Search()._whole(place) if named else Search()._folder(place)

    def _folder(self, place: _Place) -> Iterator[Item]:
        folder = place.folder
        is_skill = skill_file(folder) is not None  # This lists the folder, which the rest relies on.
        place = place.as_root() if folder.is_repo_root else place
        if place.repo and folder.problems:
            place.repo.has_unread_folder = True
        yield from _notices(folder, place.path)
        if not place.vendored:
            place = yield from self._with_note(place)
        is_own_folder = not (place.in_skill or place.vendored or is_skill)
        session = is_own_folder and is_session(folder)
        if is_skill:
            yield from _described(_guarded(place.path, self._skill(place)), place.note)
        elif session:
            yield from _described(_guarded(place.path, self._session(place)), place.note)
        elif is_own_folder:
            yield from self._loose(place, folder.files.values())
        elif place.in_skill and not place.vendored:
            yield from _examples(folder.files.values(), place)
        if not is_own_folder or session:
            self._tick(len(folder.files))
        for name in sorted(folder.folders, key=natural):
            if session and name in _SESSION_FOLDERS:
                self._tick(sum(1 for _ in folder.folders[name].walk()))
            else:
                inner = place.inside(name, in_skill=place.in_skill or is_skill, in_session=place.in_session or session)
                yield from self._folder(inner)
        if place.starts_repo and place.repo and any(place.repo.paths):
            yield Item(place.path, repo=place.repo)
        folder.release()

    def _loose(self, place: _Place, listed: Iterable[File]) -> Iterator[Item]:
        files = []
        for file in sorted(listed, key=lambda file: natural(file.name)):
            if is_note(file):
                self._tick(1)
            elif is_export(file):
                yield from self._export(file, place.path)
            else:
                files.append(file)
        archives = [] if place.in_session else [file for file in files if file.is_archive]
        for item in read_files((f for f in files if place.in_session or not f.is_archive), place.folder, place.path):
            self._tick(1)
            if item.runs or item.problems or item.skipped:
                yield from _described([item], place.note)
        for file in archives:
            yield from self._archive(file, join(place.path, file.name), place.note)

    def _skill(self, place: _Place) -> Iterator[Item]:
        files = [file for name, file in place.folder.files.items() if name.lower() != "skill.md"]
        # The protocol writes eval-report.md wherever it was run, which may be here.
        reports = [file for file in files if file.name.lower() == "eval-report.md"]
        yield place.skill([file.name for file in reports])
        yield from read_files(reports, place.folder, place.path)
        yield from _examples([file for file in files if file not in reports], place)

    def _session(self, place: _Place) -> Iterator[Item]:
        folder, session = place.folder, read_session(place.folder)
        files = [file for name, file in sorted(folder.files.items()) if name.lower() not in _SESSION_FILES]
        items = [read_file(file, folder, join(place.path, file.name)) for file in files]
        runs = [run for item in items for run in item.runs if BUILT_IN[run.report.rubric].grades == "session"]
        notes = [name for name, file in folder.files.items() if is_note(file)]
        item = session_item(folder, place.path, session, [*notes, *(run.file.name for run in runs)])
        item.runs = session_runs(runs)
        for run in item.runs:
            run.name = folder.name or run.name
            if item.artifact and item.artifact.moment.source == "database":
                run.moment = item.artifact.moment
        yield item
        for other in items:
            other.runs = [run for run in other.runs if BUILT_IN[run.report.rubric].grades != "session"]
            yield other


def _described(items: Iterable[Item], note: FolderNote) -> Iterator[Item]:
    """Give the items their folder's note."""
    shared = replace(note, own_labels={})
    for item in items:
        is_session = item.artifact is not None and item.artifact.kind == "session"
        has_own_folder = is_session or any(run.file.name.lower() in REPORT_NAMES for run in item.runs)
        item.folder_note = note if has_own_folder else shared
        yield item


def _notices(folder: Folder, path: str) -> Iterator[Item]:
    if folder.problems or folder.skipped:
        problems, skipped = (
            [replace(notice, path=join(path, notice.path)) for notice in notices]
            for notices in (folder.problems, folder.skipped)
        )
        yield Item(path, problems=problems, skipped=skipped)


def _examples(files: Iterable[File], place: _Place) -> Iterator[Item]:
    for file in files:
        path = join(place.path, file.name)
        if read_file(file, place.folder, path).runs:
            yield Item(path, skipped=[Problem(path, _EXAMPLE)])


def _guarded(path: str, items: Iterator[Item]) -> Iterator[Item]:
    # A fault in reading one session or skill must not stop the others.
    try:
        yield from items
    except OSError:
        raise
    except Exception as error:
        yield Item(path, problems=[problem_from(path, error)])


def count_files(paths: Iterable[Path]) -> int:
    """Return how many ticks a search of these paths will give."""
    return sum(sum(1 for _ in DiskFolder(path).walk()) if not why_no_folder(path) else 1 for path in paths)
