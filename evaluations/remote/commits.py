"""The commit that is checked out, and whether files have changed since. It is read by dulwich, so nothing that the
repo configures can start.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dulwich import errors
from dulwich.index import Index, IndexEntry, UnsupportedIndexFormat, get_unstaged_changes
from dulwich.objects import Blob, Commit
from dulwich.refs import Ref
from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

_LARGEST_TEXT = 20_000_000
_NO_INDEX = (errors.NotGitRepository, errors.NoIndexPresent, UnsupportedIndexFormat)
_UNREADABLE = (OSError, KeyError, ValueError, errors.FileFormatException, UnsupportedExtension, UnsupportedVersion)


def commits_of(paths: Iterable[Path]) -> set[str]:
    """Return the commits of the repos that hold these paths, or else of the working directory's. Short, as in a skill's
    history.
    """
    return {head for folder in _in_repos(paths) if (head := _head(folder))}


def has_uncommitted_changes(paths: Iterable[Path]) -> bool:
    """Say whether one of those repos has changed a tracked file. As in `git describe`, untracked files do not count."""
    checked = set()
    for folder in _in_repos(paths):
        with suppress(*_NO_INDEX, *_UNREADABLE), Repo.discover(str(folder.resolve())) as repo:
            if repo.path not in checked and _is_dirty(repo):
                return True
            checked.add(repo.path)
    return False


def _in_repos(paths: Iterable[Path]) -> list[Path]:
    folders = {path.resolve() if path.is_dir() else path.resolve().parent for path in paths}
    return [folder for folder in folders if _head(folder) is not None] or [Path()]


def _is_dirty(repo: Repo) -> bool:
    index, commit = repo.open_index(), repo[repo.head()]
    assert isinstance(commit, Commit)
    edited = (path for path in get_unstaged_changes(index, repo.path) if _differs(repo, index, path))
    return any(edited) or any(index.changes_from_tree(repo.object_store, commit.tree))


def _differs(repo: Repo, index: Index, path: bytes) -> bool:
    """Allow for what git does and dulwich here does not: it converts line ends, and leaves an empty submodule alone."""
    entry, place = index[path], Path(repo.path, os.fsdecode(path))
    if not isinstance(entry, IndexEntry) or place.is_symlink() or not place.exists():
        return True
    if place.is_dir():
        return any(place.iterdir())
    is_large = place.stat().st_size > _LARGEST_TEXT
    return is_large or Blob.from_string(place.read_bytes().replace(b"\r\n", b"\n")).id != entry.sha


def branch_commit(name: str) -> str:
    """Return the commit of the working directory's branch with this name, or nothing."""
    try:
        with Repo.discover(str(Path.cwd())) as repo:
            return repo.refs.as_dict(Ref(b"refs/heads"))[Ref(os.fsencode(name))][:7].decode()
    except (errors.NotGitRepository, *_UNREADABLE):
        return ""


def _head(folder: Path) -> str | None:
    # None outside a repo, and empty in one that has no commit to read.
    try:
        with Repo.discover(str(folder.resolve())) as repo:
            return repo.head()[:7].decode()
    except errors.NotGitRepository:
        return None
    except _UNREADABLE:
        return ""
