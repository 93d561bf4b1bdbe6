"""Searches folders for sessions, skills and reports. Stores nothing."""

import os
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from evaluations.core.errors import Problem, Refusal
from evaluations.core.files import (
    FOLDER_NOTE,
    DiskFolder,
    File,
    Folder,
    join,
    natural,
    why_no_folder,
)
from evaluations.core.storable import storable
from evaluations.ingest.archives.unpack import Unpacker, looks_like_archive
from evaluations.ingest.discovery.folder_notes import ALONE, is_note, note_above, note_in
from evaluations.ingest.discovery.other_tools import layout, sorting
from evaluations.ingest.discovery.other_tools.definitions import RubricsInSight, definitions_at, definitions_in
from evaluations.ingest.discovery.other_tools.sorting import Surroundings, guarded
from evaluations.ingest.discovery.place import (
    Place,
    described,
    examples,
    names_around,
    notices_of,
    session_items,
    skill_items,
    skill_name,
    top_place,
)
from evaluations.ingest.discovery.reports import read_files
from evaluations.ingest.exports.export_file import is_export, read_export
from evaluations.ingest.items import NO_NOTE, FolderNote, Item
from evaluations.readers.sessions import is_session
from evaluations.readers.skills.directory import skill_file
from evaluations.rubrics import BUILT_IN, RubricSet

_SESSION_FOLDERS = ("sources", "notes", "evidence")
NOTHING = "No session, skill or report was found in it. Give a folder with a state.db, a SKILL.md, a report or results."


class Search:
    """Yields items as it finds them. Each must be used before the next is asked for."""

    def __init__(self, tick: Callable[[int], None] = lambda _: None, rubrics: RubricSet = BUILT_IN) -> None:
        self._known = rubrics
        self._rubrics = RubricsInSight(rubrics, tuple)
        self._tick = tick  # Told how many more files have been dealt with.
        self._told: set[Problem] = set()  # Many paths may lie under one faulty note.

    def paths(self, paths: Iterable[Path]) -> Iterator[Item]:
        """Search what was named on the command line."""
        paths = list(paths)
        self._look_for_rubrics(lambda: definitions_at(paths))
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
                    yield from self._whole(top_place(DiskFolder(path), shown, note))

    def folder(self, path: Path) -> Iterator[Item]:
        """Search one folder, naming its files from there as an upload would."""
        self._look_for_rubrics(lambda: definitions_at([path]))
        return self._whole(top_place(DiskFolder(path), path.name))

    def part(self, top: DiskFolder, names: Sequence[str], files: Collection[str] | None = None) -> Iterator[Item]:
        """Yield what a search of `top` would find in the folder that `names` lead to, or in just these files of it."""
        self._look_for_rubrics(lambda: definitions_at([top.path]))
        note, problems = note_above(top.path)
        yield from self._tell(problems)
        place = top_place(top, storable(str(top.path)), note)
        for name in names:
            if name not in place.folder.folders:
                return
            place = yield from self._with_note(place)
            place = (place.as_root() if place.folder.is_repo_root else place).inside(name)
        if files is None:
            yield from self._from_top(place)
        else:
            place = yield from self._with_note(place)
            chosen = [file for name, file in place.folder.files.items() if name in files]
            others = yield from self._other_tools(chosen, place.path, place.around, place.note)
            yield from self._loose(place, others)

    def upload(self, root: Folder) -> Iterator[Item]:
        """Search an upload, whose top level holds what was dropped or picked."""
        self._look_for_rubrics(lambda: definitions_in(root))
        # What lies loose at the top of one of these is part of it.
        if skill_file(root) or is_session(root) or layout.is_iteration(root) or layout.harbor_trials(root):
            yield from self._whole(top_place(root, ""))
            return
        if not (root.files or root.folders or root.problems):
            yield Item("", problems=[Problem("", NOTHING)])
        yield from notices_of(root, "")
        exports = {name: file for name, file in root.files.items() if is_export(file, named=True)}
        note, problems = note_in(root, "", NO_NOTE)
        yield from self._tell(problems)
        if not root.folders and all(map(is_note, root.files.values())):
            yield from self._tell([Problem(name, ALONE) for name in root.files])
        files = [file for name, file in root.files.items() if name not in exports]
        named = yield from self._other_tools(files, "", Surroundings(), note, named=True)
        yield from described(self._named(named, root, ""), note)
        for file in exports.values():
            yield from self._export(file, "")
        for name, folder in sorted(root.folders.items(), key=lambda pair: natural(pair[0])):
            yield from self._whole(top_place(folder, name, note))

    def _look_for_rubrics(self, definitions: Callable[[], Iterable[File]]) -> None:
        self._rubrics = RubricsInSight(self._known, definitions)

    def _other_tools(
        self, files: list[File], path: str, around: Surroundings, note: FolderNote, *, named: bool = False
    ) -> Generator[Item, None, list[File]]:
        """Yield what other tools wrote among these files, and return the rest."""
        others: list[File] = yield from described(
            sorting.read_files(files, path, around, self._rubrics, named=named), note
        )
        self._tick(len(files) - len(others))
        return others

    def _with_note(self, place: Place) -> Generator[Item, None, Place]:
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
                yield from described([top_place(DiskFolder(parent), shown).skill()], note)
            else:
                folder.files[file.name] = file
        order = {join(shown, name): index for index, name in enumerate(folder.files)}
        files, around = list(folder.files.values()), Surroundings(names_around(parent))
        others = yield from self._other_tools(files, shown, around, note, named=True)
        items = sorted(self._named(others, folder, shown), key=lambda item: order[item.path])
        yield from described(items, note)

    def _named(self, files: list[File], folder: Folder, path: str) -> Iterator[Item]:
        # Images picked along with a report are its screenshots.
        others = [file for file in files if not is_note(file)]
        reports = [file for file in others if not file.is_image] or others
        self._tick(len(files) - len(reports))
        for item in read_files(reports, folder, path, named=True, rubrics=self._rubrics):
            self._tick(1)
            yield item

    def _whole(self, place: Place) -> Iterator[Item]:
        """Search something that a person named, and say so if it holds nothing."""
        has_item = False
        for item in self._from_top(place):
            has_item |= bool(item.artifact or item.runs or item.problems or item.definition)
            yield item
        if not has_item:
            yield Item(place.path, problems=[Problem(place.path, NOTHING)])

    def _from_top(self, place: Place) -> Iterator[Item]:
        """Search a folder whose parent is not searched. It may be an iteration, which that would have found."""
        if layout.is_iteration(place.folder):
            note, _ = note_in(place.folder, place.path, place.note)
            yield from described(sorting.read_iterations({place.path: place.folder}, place.path, place.around), note)
            place = replace(place, around=replace(place.around, in_evaluation=True))
        yield from self._folder(place)

    def _export(self, file: File, folder_path: str) -> Iterator[Item]:
        yield from read_export(file, join(folder_path, file.name))
        self._tick(1)

    def _archive(self, file: File, path: str, note: FolderNote, *, named: bool = False) -> Iterator[Item]:
        self._tick(1)
        with Unpacker() as unpacker:
            try:
                place = top_place(unpacker.open(file), path, note)
            except Refusal as refusal:
                yield Item(path, problems=[Problem(path, str(refusal))])
            else:
                inner = Search(rubrics=self._rubrics)
                inner._look_for_rubrics(lambda: definitions_in(place.folder))
                yield from inner._whole(place) if named else inner._from_top(place)

    def _folder(self, place: Place) -> Iterator[Item]:
        folder = place.folder
        is_skill = skill_file(folder) is not None  # This lists the folder, which the rest relies on.
        place = place.as_root() if folder.is_repo_root else place
        if place.repo and folder.problems:
            place.repo.has_unread_folder = True
        yield from notices_of(folder, place.path)
        if not place.vendored:
            place = yield from self._with_note(place)
        is_own_folder = not (place.in_skill or place.vendored or is_skill)
        session = is_own_folder and is_session(folder)
        files, evaluations = list(folder.files.values()), set[str]()
        if not place.vendored:
            around = replace(place.around, in_session=place.in_session or session)
            place = replace(place, around=replace(around, skill=skill_name(folder)) if is_skill else around)
            evaluations = yield from described(sorting.read_folders(folder, place.path, place.around), place.note)
            around = replace(place.around, is_job=bool(evaluations))
            files = yield from self._other_tools(files, place.path, around, place.note)
        if is_skill:
            yield from described(guarded(place.path, skill_items(place, files, self._rubrics)), place.note)
        elif session:
            yield from described(guarded(place.path, session_items(place, files, self._rubrics)), place.note)
        elif is_own_folder:
            yield from self._loose(place, files)
        elif place.in_skill and not place.vendored:
            yield from examples(files, place, self._rubrics)
        if not is_own_folder or session:
            self._tick(len(files))
        for name in sorted(folder.folders, key=natural):
            if session and name in _SESSION_FOLDERS:
                self._tick(sum(1 for _ in folder.folders[name].walk()))
            else:
                inner = place.inside(name, in_skill=place.in_skill or is_skill, in_session=place.in_session or session)
                if name in evaluations:
                    inner = replace(inner, around=replace(inner.around, in_evaluation=True))
                yield from self._folder(inner)
        if place.starts_repo and place.repo and any(place.repo.paths):
            yield Item(place.path, repo=place.repo)
        folder.release()

    def _loose(self, place: Place, listed: Iterable[File]) -> Iterator[Item]:
        files = []
        for file in sorted(listed, key=lambda file: natural(file.name)):
            if is_note(file):
                self._tick(1)
            elif is_export(file):
                yield from self._export(file, place.path)
            else:
                files.append(file)
        archives = [] if place.in_session else [file for file in files if file.is_archive]
        reports = (file for file in files if place.in_session or not file.is_archive)
        for item in read_files(reports, place.folder, place.path, rubrics=self._rubrics):
            self._tick(1)
            if item.runs or item.problems or item.skipped:
                yield from described([item], place.note)
        for file in archives:
            yield from self._archive(file, join(place.path, file.name), place.note)


def count_files(paths: Iterable[Path]) -> int:
    """Return how many ticks a search of these paths will give."""
    return sum(sum(1 for _ in DiskFolder(path).walk()) if not why_no_folder(path) else 1 for path in paths)
