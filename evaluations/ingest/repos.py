"""Which repo a skill came from, as far as its files show. Git's own files are read by dulwich, and git is never run."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from evaluations.core.errors import Refusal
from evaluations.core.files import DiskFolder, Folder, clean_name, join
from evaluations.core.report import fingerprint
from evaluations.readers.skills.directory import skill_file

_LONGEST_HISTORY = 20_000
# What a download or a copy adds to a repo's name.
_SUFFIX = re.compile(r"(-(main|master|trunk|develop|v\d+|v?\d+(\.\d+)+|[0-9a-f]{7,40})| \(\d+\)| copy)+$")


@dataclass(frozen=True)
class Source:
    """Where one copy of a skill was found. What is not known is empty."""

    path: str = ""  # From its repo's root. A skill that came alone has none.
    repo: str = ""  # The name of that root.
    remote: str = ""  # A hash of the repo's address.
    first_commit: str = ""
    location: str = ""  # Its folder, where it was read from this machine's disk.

    @property
    def is_in_git(self) -> bool:
        return bool(self.remote or self.first_commit)

    def same_git_repo(self, other: "Source") -> bool | None:
        """Return None where git does not say. A shallow clone has no first commit."""
        if self.remote and self.remote == other.remote:
            return True
        if not (self.first_commit and other.first_commit):
            return None
        # A fork and a repo made from a template both share the first commit and have another address.
        return False if self.first_commit != other.first_commit else None if self.has_other_remote(other) else True

    def has_other_remote(self, other: "Source") -> bool:
        return bool(self.remote and other.remote and self.remote != other.remote)


class Repo:
    """A folder that skills' paths start from, and the skills that a search has found in it."""

    def __init__(self, folder: Folder, prefix: str = "") -> None:
        # `prefix` is the folder's own path from the root, where only that part was given.
        self._folder = folder
        self._root: Path | None = None
        if isinstance(folder, DiskFolder):
            self._root = folder.path.parents[prefix.count("/")] if prefix else folder.path
        name = clean_name(self._root.name) if self._root else "" if prefix else folder.name
        name = "" if prefix and name.startswith(".") else name  # Every repo may have a .claude.
        self.name = _SUFFIX.sub("", name[:200]) or name[:200]
        self._prefix = prefix
        self.paths: set[str] = set()
        self.has_unread_folder = False

    @cached_property
    def _facts(self) -> dict[str, str | None]:
        """Read from git or from the note that `push` sent, and only once a skill is found."""
        if self._root:
            return {**_git_facts(self._root), "part": self._prefix}
        note = self._folder.repo_note
        if note is None:
            return {"part": self._prefix}
        try:
            return {key: value[:2000] for key, value in json.loads(note.read()).items() if isinstance(value, str)}
        except (Refusal, ValueError, AttributeError, RecursionError):
            return {}  # An older `push` marks the root, but does not say how much of the repo it sent.

    @property
    def part(self) -> str | None:
        """Return the path under which every skill was seen: empty for the whole repo, and None if that is not known."""
        return None if self.has_unread_folder else self._facts.get("part")

    def note(self, *, is_complete: bool = True) -> bytes:
        """Return what `push` tells the server, which sees neither `.git` nor the rest of the repo."""
        return json.dumps(self._facts | ({} if is_complete else {"part": None})).encode()

    def holds(self, path: str) -> bool:
        """Return whether it has a skill at this path, found yet or not."""
        folder: Folder | None = self._folder
        for name in path.removeprefix(f"{self._prefix}/").split("/"):
            folder = folder.folders.get(name) if folder else None
        return folder is not None and skill_file(folder) is not None

    def source(self, path: str) -> Source:
        return Source(
            path=path,
            repo=self.name if path else "",
            remote=clean_name(self._facts.get("remote") or ""),
            first_commit=clean_name(self._facts.get("first_commit") or ""),
            location=join(clean_name(self._root.as_posix()), path) if self._root else "",
        )


def _git_facts(root: Path) -> dict[str, str]:
    from dulwich.repo import Repo as GitRepo

    facts = {}
    try:
        with GitRepo(str(root)) as repo:
            config = repo.get_config()
            if config.has_section((b"remote", b"origin")):
                url = config.get((b"remote", b"origin"), b"url")
                is_local = b":" not in url[2:] or url.startswith(b"file:")
                facts["remote"] = "" if is_local else _address_hash(url)
            if not repo.get_shallow():
                history = [entry.commit for entry in islice(repo.get_walker(), _LONGEST_HISTORY)]
                first = [commit.id for commit in history if not commit.parents]
                facts["first_commit"] = first[-1].decode() if first else ""
    except Exception:  # It is no repo, has no commit, or is damaged. Names and texts still identify its skills.
        pass
    return facts


def _address_hash(url: bytes) -> str:
    """Hash only the owner and the name, which are the same over SSH and HTTPS and hold no password."""
    names = re.split(rb"[/:\\]+", url.lower().rstrip(b"/").removesuffix(b".git"))[-2:]
    return fingerprint([name.hex() for name in names])[:16]
