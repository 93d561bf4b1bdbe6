"""The commit that is checked out, and whether files have changed since. It is read by dulwich, so nothing that the
repo configures can start.
"""

from collections.abc import Iterable
from pathlib import Path

from dulwich import errors
from dulwich.index import UnsupportedIndexFormat, get_unstaged_changes
from dulwich.objects import Commit
from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

_UNREADABLE = (OSError, KeyError, ValueError, errors.FileFormatException, UnsupportedExtension, UnsupportedVersion)


def commits_of(paths: Iterable[Path]) -> set[str]:
    """Return the commits of the repos that hold these paths, or else of the working directory's. Short, as in a skill's
    history.
    """
    return {head for folder in _in_repos(paths) if (head := _head(folder))}


def has_uncommitted_changes(paths: Iterable[Path]) -> bool:
    """Say whether one of those repos has changed a tracked file. As in `git describe`, untracked files do not count."""
    return any(_is_dirty(folder) for folder in _in_repos(paths))


def _in_repos(paths: Iterable[Path]) -> list[Path]:
    folders = {path.resolve() if path.is_dir() else path.resolve().parent for path in paths}
    return [folder for folder in folders if _head(folder) is not None] or [Path()]


def _is_dirty(folder: Path) -> bool:
    try:
        with Repo.discover(str(folder.resolve())) as repo:
            index = repo.open_index()
            commit = repo[repo.head()]
            assert isinstance(commit, Commit)
            return any(get_unstaged_changes(index, repo.path)) or any(
                index.changes_from_tree(repo.object_store, commit.tree)
            )
    except (errors.NotGitRepository, errors.NoIndexPresent, UnsupportedIndexFormat, *_UNREADABLE):
        return False


def _head(folder: Path) -> str | None:
    # None outside a repo, and empty in one that has no commit to read.
    try:
        with Repo.discover(str(folder.resolve())) as repo:
            return repo.head()[:7].decode()
    except errors.NotGitRepository:
        return None
    except _UNREADABLE:
        return ""
