"""Files and folders, the same whether they are on disk, in an archive or in an upload."""

import hashlib
import io
import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from evaluations.core import limits
from evaluations.core.errors import Problem, Refusal, StorageFault, Unread, quote
from evaluations.core.storable import storable

IGNORED_FOLDERS = (".git", ".hg", ".svn", "__MACOSX", "__pycache__")
# A file with one of these names is meant to be a report, so failing to read it is a problem.
REPORT_NAMES = ("reflection.json", "eval-report.md")
REPO_NOTE = "evalsite.json"  # `push` sends it in place of all that is in `.git`.
FOLDER_NOTE = "evalsite.json"  # People write it, to describe all that is under its folder.
OUTER_NOTE = "._outer.evalsite"  # `push` sends it in place of the notes in the folders above. Older servers ignore it.
IGNORED_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")
VENDORED_FOLDERS = ("node_modules", "site-packages")
ARCHIVE_SUFFIXES = (".zip", ".skill", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
BULKY_SUFFIXES = (
    *IMAGE_SUFFIXES,
    *(".pdf", ".epub", ".doc", ".docx", ".ppt", ".pptx", ".xls", ".xlsx", ".tif", ".tiff", ".bmp", ".ico", ".psd"),
    *(".mp3", ".mp4", ".mov", ".wav", ".webm", ".ttf", ".otf", ".woff", ".woff2", ".7z", ".rar", ".dmg", ".iso"),
    *(".so", ".dll", ".dylib", ".exe", ".bin", ".pyc", ".whl", ".jar", ".parquet", ".npy", ".pkl", ".onnx"),
)


@dataclass(frozen=True, slots=True)
class File:
    name: str
    size: int
    modified: float | None = None
    opener: Callable[[], IO[bytes]] | None = None  # None where only the name and size came.

    @classmethod
    def of(cls, name: str, data: bytes, modified: float | None = None) -> "File":
        return cls(name, len(data), modified, partial(io.BytesIO, data))

    @classmethod
    def at(cls, path: Path) -> "File":
        status = path.stat()
        return cls(clean_name(path.name), status.st_size, status.st_mtime, lambda: path.open("rb"))

    @property
    def is_archive(self) -> bool:
        return self.name.lower().endswith(ARCHIVE_SUFFIXES)

    @property
    def is_database(self) -> bool:
        return self.name.lower().startswith("state.db")

    @property
    def is_image(self) -> bool:
        """Return whether it could be a screenshot to show."""
        return self.name.lower().endswith(IMAGE_SUFFIXES) and self.size <= limits.REPORT_BYTES.value

    @property
    def is_bulky(self) -> bool:
        return self.is_archive or self.name.lower().endswith(BULKY_SUFFIXES) or self.size > limits.REPORT_BYTES.value

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.opener is None:
            limits.REPORT_BYTES.check(self.size)
            raise Refusal("Only the name and size of this file were sent.")
        try:
            stream = self.opener()
        except StorageFault:
            raise
        except OSError as error:
            raise Refusal(f"The file cannot be opened: {error.strerror}.") from error
        with stream:
            yield stream

    def read(self) -> bytes:
        limits.REPORT_BYTES.check(self.size)
        with self.open() as stream:
            return stream.read(limits.REPORT_BYTES.value + 1)

    def sha256(self) -> str:
        digest = hashlib.sha256()
        with self.open() as stream:
            while chunk := stream.read(limits.MIB):
                digest.update(chunk)
        return digest.hexdigest()


class Folder:
    """A folder held in memory, filled with `add`."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.is_repo_root = False
        self.repo_note: File | None = None  # What `push` says of the repo whose root this is.
        self.outer_note: File | None = None
        self.is_archive = False
        self.problems: list[Problem] = []  # Paths are relative to this folder.
        self.skipped: list[Problem] = []
        self._files: dict[str, File] = {}
        self._folders: dict[str, Folder] = {}

    @staticmethod
    def of(name: str, sizes: dict[str, int], kept: dict[str, File]) -> "Folder":
        """Make a folder from every file's size, and the content of those that were kept, both by path."""
        folder = Folder(name)
        for path, size in sizes.items():
            *parents, file_name = path.split("/")
            folder.add(parents, kept.get(path) or File(file_name, size))
        return folder

    @property
    def files(self) -> dict[str, File]:
        return self._files

    @property
    def folders(self) -> dict[str, "Folder"]:
        return self._folders

    def release(self) -> None:
        """Forget what can be listed again."""

    def add(self, parents: list[str], file: File) -> int:
        """Returns how many folders had to be made for it."""
        folder, made = self, 0
        for name in parents:
            folder.is_repo_root |= name == ".git"
            if (name, file.name) == (".git", REPO_NOTE):
                folder.repo_note = file
            if name in IGNORED_FOLDERS:
                return made
            if name not in folder._folders:
                folder._folders[name] = Folder(name)
                made += 1
            folder = folder._folders[name]
        folder.is_repo_root |= file.name == ".git"
        if file.name == ".git" and not file.size:  # An older `push` marks a root with an empty note.
            folder.repo_note = file
        if file.name == OUTER_NOTE:
            folder.outer_note = file
        if not is_ignored(file.name):
            name = free_name(file.name, folder._files.__contains__)
            folder._files[name] = file if name == file.name else File(name, file.size, file.modified, file.opener)
        return made

    def named(self, name: str) -> File | None:
        """Return the file with this lower-case name, in any letter case."""
        file = self.files.get(name)
        return file or next((self.files[key] for key in sorted(self.files) if key.lower() == name), None)

    def walk(self, skip: Callable[["Folder"], bool] = lambda _: False) -> Iterator[tuple[str, File]]:
        """Yield every file below, with its path from here."""
        for name in sorted(self.files):
            yield name, self.files[name]
        for name, folder in sorted(self.folders.items()):
            if not skip(folder):
                yield from ((f"{name}/{path}", file) for path, file in folder.walk(skip))
            folder.release()


class DiskFolder(Folder):
    """Listed when first asked, and only ever read. Links are followed only to files under `top`."""

    def __init__(self, path: Path, top: Path | None = None) -> None:
        self.path = path if top else path.resolve()
        super().__init__(clean_name(self.path.name))
        self._top = top or self.path
        self._listed = False

    @property
    def files(self) -> dict[str, File]:
        self._list()
        return self._files

    @property
    def folders(self) -> dict[str, Folder]:
        self._list()
        return self._folders

    def release(self) -> None:
        self._files, self._folders, self.problems, self.skipped, self._listed = {}, {}, [], [], False

    def _list(self) -> None:
        if self._listed:
            return
        self._listed = True
        try:
            if len(self.path.parts) - len(self._top.parts) > limits.NESTING.value:
                raise OSError(0, limits.NESTING.exceeded().cause.rstrip("."))
            with os.scandir(self.path) as entries:
                for entry in entries:
                    self._take(entry)
        except OSError as error:
            self.problems.append(Problem("", f"The folder cannot be read: {error.strerror}."))

    def _take(self, entry: os.DirEntry[str]) -> None:
        name, path = clean_name(entry.name), Path(entry.path)
        self.is_repo_root |= name == ".git"
        if name in IGNORED_FOLDERS or is_ignored(name):
            return
        if entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(self._top):
            notice = Unread if name.lower() in REPORT_NAMES else Problem
            self.skipped.append(notice(name, "A link that leads outside what was given is not followed."))
        elif entry.is_dir(follow_symlinks=False):
            self._folders[name] = DiskFolder(path, self._top)
        elif path.is_file():
            self._files[name] = File.at(path)


def why_no_folder(path: Path) -> str | None:
    try:
        return None if stat.S_ISDIR(path.stat().st_mode) else "This is not a folder."
    except (FileNotFoundError, NotADirectoryError):
        return "There is no such file or folder. Check the path."
    except OSError as error:
        return f"It cannot be read: {error.strerror}. Check the path and its permissions."


def natural(name: str) -> list[str | tuple[int, str]]:
    """Return a sort key in which numbers are numbers, so that iteration-9 comes before iteration-10."""
    parts = re.split("([0-9]+)", name.replace("/", "\0"))
    return [(len(part.lstrip("0")), part.lstrip("0")) if index % 2 else part for index, part in enumerate(parts)]


def clean_name(name: str) -> str:
    """Return one spelling for each name: macOS writes an accent apart from its letter."""
    return unicodedata.normalize("NFC", storable(name))


def is_ignored(name: str) -> bool:
    return name in IGNORED_FILES or name == ".git" or name.startswith("._")


def free_name(name: str, taken: Callable[[str], bool]) -> str:
    """Return the name, numbered if it is taken, so that nothing replaces anything."""
    stem, dot, suffix = name.partition(".")
    for number in range(2, 100):
        if not taken(name):
            return name
        name = f"{stem} ({number}){dot}{suffix}"
    raise Refusal(f"About a hundred files share the path of {quote(name)}.")


def join(*parts: str) -> str:
    return "/".join(part.rstrip("/") for part in parts if part)
