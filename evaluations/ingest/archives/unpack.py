"""Opens zip and tar archives as folders, within the limits."""

import posixpath
import re
from contextlib import ExitStack, closing

from evaluations.core import limits
from evaluations.core.errors import LimitExceeded, Problem, Refusal, Unread
from evaluations.core.files import ARCHIVE_SUFFIXES, REPORT_NAMES, VENDORED_FOLDERS, File, Folder, clean_name, free_name
from evaluations.core.storable import storable
from evaluations.ingest.archives import tars, zips
from evaluations.ingest.archives.entries import Member, Tally, refusing_damage
from evaluations.ingest.archives.streams import Spool
from evaluations.readers.results.kinds import kind_of
from evaluations.readers.sessions import is_session
from evaluations.readers.skills.directory import skill_file


def split_path(path: str) -> list[str] | None:
    """Return the names along a path from any system, or None if it climbs out of its root."""
    relative = re.sub(r"^(?:[A-Za-z]:)?/+", "", clean_name(path).replace("\\", "/"))
    parts = [part for part in posixpath.normpath(relative).split("/") if part != "."]
    return None if ".." in parts else parts


def looks_like_archive(file: File) -> bool:
    if file.is_archive or file.opener is None or kind_of(file, named=True):  # An Inspect log is a zip, and one file.
        return file.is_archive
    with file.open() as stream:
        head = stream.read(262)
    return head.startswith((b"PK\x03\x04", *tars.DECOMPRESSORS)) or head[257:] == b"ustar"


class Unpacker(ExitStack):
    """Counts all that one upload unpacks. Its folders can be read until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        self._spool = self.enter_context(closing(Spool()))
        self.tally = Tally()

    def add(self, folder: Folder, path: str, file: File) -> None:
        parts = split_path(path)
        if parts is None:
            folder.problems.append(Problem(storable(path), "This path leads outside the upload, so it was left out."))
        elif len(parts) > limits.NESTING.value:
            folder.problems.append(Problem(storable(path)[:200], limits.NESTING.exceeded().cause))
        elif parts:
            self.tally.add_folders(folder.add(parts[:-1], File(parts[-1], file.size, file.modified, file.opener)))

    def open(self, file: File, depth: int = 1) -> Folder:
        """Return the archive as a folder, with the archives inside it opened too."""
        name = next((file.name[: -len(s)] for s in ARCHIVE_SUFFIXES if file.name.lower().endswith(s)), file.name)
        folder = Folder(name)
        folder.is_archive = True
        stream = self.enter_context(file.open())
        with refusing_damage("archive"):
            if depth > 1:  # Seeking inside a compressed member would unpack it again and again.
                stream = self._spool.keep(stream)()
            is_zip = stream.read(2) == b"PK"
            stream.seek(0)
            listing = zips.members(stream, self.tally) if is_zip else tars.members(stream, self.tally, self._spool)
            self._fill(folder, list(listing))
        self.open_inner(folder, depth)
        return folder

    def open_inner(self, folder: Folder, depth: int = 0) -> None:
        """Turn the archives in a folder into folders. Those in a session or a skill are its assets."""
        if folder.name in VENDORED_FOLDERS or skill_file(folder) or is_session(folder):
            return
        for inner in folder.folders.values():
            self.open_inner(inner, depth)
        for name, file in list(folder.files.items()):
            if file.is_archive:
                self.mount(folder, name, depth + 1)

    def mount(self, folder: Folder, name: str, depth: int) -> None:
        file = folder.files.pop(name)
        if depth > limits.ARCHIVE_DEPTH.value:
            folder.problems.append(Problem(name, limits.ARCHIVE_DEPTH.exceeded().cause))
            return
        try:
            folder.folders[free_name(name, folder.folders.__contains__)] = self.open(file, depth)
        except LimitExceeded:
            raise
        except Refusal as refusal:
            folder.problems.append(Problem(name, str(refusal)))

    def _fill(self, folder: Folder, members: list[Member]) -> None:
        wanted = {posixpath.normpath(member.link) for member in members if member.link is not None}
        targets = {path: m.file for m in members if m.link is None and (path := posixpath.normpath(m.path)) in wanted}
        for member in members:
            if member.link is None:
                self.add(folder, member.path, member.file)
            elif target := targets.get(posixpath.normpath(member.link)):
                self.tally.add_bytes(target.size)  # It is read once for each link.
                self.add(folder, member.path, target)
            else:
                cause = "A link to no file in the archive is not followed."
                notice = Unread if posixpath.basename(member.path).lower() in REPORT_NAMES else Problem
                folder.skipped.append(notice(storable(member.path), cause))
