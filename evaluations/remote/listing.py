"""Lays out paths as an upload in which the server finds what `ingest` would find on disk."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, groupby
from pathlib import Path

from evaluations.core import limits
from evaluations.core.errors import Problem, Refusal
from evaluations.core.files import (
    BULKY_SUFFIXES,
    FOLDER_NOTE,
    IMAGE_SUFFIXES,
    OUTER_NOTE,
    REPO_NOTE,
    VENDORED_FOLDERS,
    DiskFolder,
    File,
    Folder,
    clean_name,
    free_name,
    join,
    why_no_folder,
)
from evaluations.core.storable import storable
from evaluations.ingest.discovery import repo_root
from evaluations.ingest.discovery.discover import NOTHING
from evaluations.ingest.discovery.folder_notes import ALONE, is_note, note_above
from evaluations.ingest.discovery.place import names_around
from evaluations.ingest.discovery.reports import read_file
from evaluations.ingest.exports.export_file import is_export
from evaluations.ingest.repos import Repo
from evaluations.readers.results.kinds import kind_of
from evaluations.readers.skills.directory import skill_file

_NOTE_PATH = f".git/{REPO_NOTE}"  # It tells the server where a skill's path starts, and in which repo.


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    file: File
    sent: bool


def is_needed(file: File, *, asset: bool, name_only: bool) -> bool:
    """Return whether the server keeps this file, as in static/upload.js. An `asset` is in a session or a skill."""
    name, small = file.name.lower(), file.size <= limits.REPORT_BYTES.value
    if name == "skill.md":
        return small
    if name_only:
        return False
    if file.is_database:
        return True
    if file.is_archive:
        return not asset
    if name.endswith(IMAGE_SUFFIXES):
        return small and not asset
    if small:
        return not name.endswith(BULKY_SUFFIXES)
    return kind_of(file) not in ("", "table") or (not asset and is_export(file))


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    _tops: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "Listing":
        listing, paths = cls(), list(paths)
        if all(path.name.lower() == FOLDER_NOTE for path in paths):
            listing.problems += [Problem(storable(str(path)), ALONE) for path in paths]
        for (is_file, parent), group in groupby(paths, lambda path: (os.path.isfile(path), path.parent)):  # noqa: PTH113
            if is_file:
                listing._add_files(parent, [File.at(path) for path in group])
            else:
                for path in group:
                    listing._add_folder(path)
        limits.UPLOAD_BYTES.check(listing.size)
        return listing

    @property
    def size(self) -> int:
        return sum(entry.file.size for entry in self.entries if entry.sent)

    def _add_files(self, parent: Path, files: list[File]) -> None:
        if any(file.name.lower() == "skill.md" for file in files):
            self._add_folder(parent, skill_only=True)
        files = [file for file in files if file.name.lower() != "skill.md" and not is_note(file)]
        note = self._note_above(parent.resolve() / FOLDER_NOTE)
        for file in list(files):
            if not self._opens(file, str(parent / file.name)):  # Its name goes, so that a gate knows that it is unread.
                files.remove(file)
                self._tops.add(name := free_name(file.name, self._tops.__contains__))
                self._add(name, file, False)
        # A report may take its name and date from its folder. Anything else stays on top, to be named if it is none.
        reports = {f.name for f in files if not is_export(f, named=True) and read_file(f, Folder(), "").runs}
        reports |= {file.name for file in files if kind_of(file) in ("deepeval", "benchmark", "grading")}
        if note:  # It is for this folder's files alone.
            reports |= {file.name for file in files if file.is_archive}
        folder = self._place(clean_name("/".join(names_around(parent)))) if reports else ""
        if note and folder:
            self._add(join(folder, OUTER_NOTE), note, True)
            if os.path.isfile(parent / FOLDER_NOTE):  # noqa: PTH113
                self._add(join(folder, FOLDER_NOTE), File.at(parent / FOLDER_NOTE), True)
        for file in files:
            sent = is_needed(file, asset=False, name_only=False) or is_export(file, named=True)
            if file.name in reports or (reports and file.is_image):
                self._add(join(folder, file.name), file, sent)
            else:
                self._tops.add(name := free_name(file.name, self._tops.__contains__))
                self._add(name, file, sent)

    def _add_folder(self, path: Path, *, skill_only: bool = False) -> None:
        shown = storable(str(path))
        if cause := why_no_folder(path):
            self.problems.append(Problem(shown, cause))
            return
        top = DiskFolder(path)
        root, prefix = repo_root.find(top)
        assert isinstance(root, DiskFolder)
        start = top.path.parents[prefix.count("/")] if prefix else top.path
        place = self._place(clean_name("/".join(names_around(start))))
        mark = join(place, clean_name("/".join(root.path.relative_to(top.path).parts)), _NOTE_PATH)
        before, problems = len(self.entries), len(self.problems)
        for name, file, sent in self._walk(top, "", shown, skill_only):
            if join(place, prefix, name) != mark:
                self._add(join(place, prefix, name), file, sent and self._opens(file, join(shown, name)))
        if len(self.entries) > before:
            is_complete = not skill_only and len(self.problems) == problems
            self._add(mark, File.of(REPO_NOTE, Repo(root, prefix).note(is_complete=is_complete)), True)
            if note := self._note_above(path):
                self._add(join(place, prefix, OUTER_NOTE), note, True)
        else:
            self.problems.append(Problem(shown, NOTHING))

    def _note_above(self, path: Path) -> File | None:
        """Return, as one file, what the notes above a path say."""
        note, problems = note_above(path)
        self.problems += [problem for problem in problems if problem not in self.problems]
        fields = {name: value for name, value in note.to_json().items() if name != "own_labels"}
        return File.of(OUTER_NOTE, json.dumps(fields).encode()) if fields else None

    def _walk(
        self, folder: Folder, path: str, shown: str, skill_only: bool, *, asset: bool = False, name_only: bool = False
    ) -> Iterator[tuple[str, File, bool]]:
        names = {name.lower() for name in folder.files}
        is_session = "state.db" in names or names >= {"report.md", "journal.md"}
        asset |= is_session or "skill.md" in names
        name_only |= folder.name.lower() in VENDORED_FOLDERS
        self.problems += [Problem(join(shown, path, p.path), p.message) for p in folder.problems]
        self.skipped += [Problem(join(shown, path, p.path), p.message) for p in folder.skipped]
        if folder.is_repo_root:
            yield join(path, _NOTE_PATH), File.of(REPO_NOTE, Repo(folder).note()), True
        for name, file in sorted(folder.files.items()):
            if not (skill_only and not path and name.lower() == "eval-report.md"):
                yield join(path, name), file, is_needed(file, asset=asset, name_only=name_only)
        for name, inner in sorted(folder.folders.items()):
            is_sources = name.lower() == "sources" and (is_session or "state.json" in names)
            if not (skill_only and skill_file(inner)):
                unsent = name_only or is_sources
                yield from self._walk(inner, join(path, name), shown, skill_only, asset=asset, name_only=unsent)
        folder.release()

    def _place(self, name: str) -> str:
        # A folder keeps its name, which may be a session's, so a second of that name goes inside another.
        name = name or "files"
        top = next(t for n in count(1) if (t := name if n == 1 else f"({n})") not in self._tops)
        self._tops.add(top)
        return name if top == name else join(top, name)

    def _opens(self, file: File, shown: str) -> bool:
        try:
            with file.open():
                return True
        except Refusal as refusal:
            self.problems.append(Problem(storable(shown), str(refusal)))
            return False

    def _add(self, path: str, file: File, sent: bool) -> None:
        self.entries.append(Entry(path, file, sent))
        limits.FILES.check(len(self.entries))
