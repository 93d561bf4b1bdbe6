"""The commit that is checked out. It is read by dulwich, so nothing that the repo configures can start."""

from collections.abc import Iterable
from pathlib import Path

from dulwich import errors
from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

_UNREADABLE = (OSError, KeyError, ValueError, errors.FileFormatException, UnsupportedExtension, UnsupportedVersion)


def commits_of(paths: Iterable[Path]) -> set[str]:
    """Return the commits of the repos that hold these paths, or else of the working directory's. Short, as in a skill's
    history.
    """
    folders = {path.resolve() if path.is_dir() else path.resolve().parent for path in paths}
    heads = {head for folder in folders if (head := _head(folder)) is not None}
    return {head for head in heads or {_head(Path()) or ""} if head}


def _head(folder: Path) -> str | None:
    # None outside a repo, and empty in one that has no commit to read.
    try:
        with Repo.discover(str(folder.resolve())) as repo:
            return repo.head()[:7].decode()
    except errors.NotGitRepository:
        return None
    except _UNREADABLE:
        return ""
