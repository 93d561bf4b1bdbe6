"""Each version of each skill in a git repo's history.

The objects are read by dulwich and git is never run, so no hook, filter or fetch that the repo configures can start.
"""

import stat
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from dulwich import errors
from dulwich.repo import Repo

from evaluations import limits
from evaluations.errors import Problem, Refusal
from evaluations.files import IGNORED_FOLDERS, File, Folder, join
from evaluations.ingest.artifacts import skill_item
from evaluations.ingest.found import Item, Moment, problem_from
from evaluations.ingest.judged import add_rules_run
from evaluations.readers.text import storable

_DAMAGE = (KeyError, ValueError, zlib.error, errors.FileFormatException, errors.ChecksumMismatch)


def history(path: Path) -> Iterator[Item]:
    """Oldest first. `path` may be any folder in the repo, and only the skills under it count."""
    shown = storable(str(path))
    try:
        if not path.is_dir():
            raise errors.NotGitRepository
        with Repo.discover(str(path.resolve())) as repo:
            within = "" if repo.bare else "/".join(path.resolve().relative_to(Path(repo.path).resolve()).parts)
            yield from _History(repo, within, shown).versions()
    except errors.NotGitRepository:
        yield Item(shown, problems=[Problem(shown, "--history needs a git repo, and this is not in one.")])
    except Refusal as refusal:
        yield Item(shown, problems=[Problem(shown, str(refusal))])
    except _DAMAGE as error:
        cause = f"Its history cannot be read: it has no commits, or is damaged or only partly fetched ({error!r})."
        yield Item(shown, problems=[Problem(shown, cause)])


class _History:
    def __init__(self, repo: Repo, within: str, shown: str) -> None:
        self._repo: Any = repo
        self._within, self._shown = within, shown
        self._skills = cache(self._skills_in)  # Most trees are the same from one commit to the next.

    def versions(self) -> Iterator[Item]:
        latest: dict[str, str] = {}
        for entry in self._repo.get_walker(order="topo", reverse=True):
            for item in self._changed_by(entry.commit):
                # A skill's tree also changes when only a skill inside it does.
                if item.artifact is None or latest.get(item.artifact.key) != item.artifact.digest:
                    latest.update({item.artifact.key: item.artifact.digest} if item.artifact else {})
                    add_rules_run(item)
                    yield item

    def _changed_by(self, commit: Any) -> Iterator[Item]:
        # A shallow clone lacks its first commit's parents.
        parents = [self._skills(self._repo[p].tree) for p in commit.parents if p in self._repo.object_store]
        for path, tree in self._skills(commit.tree).items():
            wanted = not self._within or f"{path}/".startswith(f"{self._within}/")
            if wanted and all(parent.get(path) != tree for parent in parents):
                yield self._item(commit, path, tree)

    def _item(self, commit: Any, path: str, tree: bytes) -> Item:
        short = commit.id[:7].decode()
        shown = f"{path or self._shown} at {short}"
        folder = Folder(path.rpartition("/")[2] or storable(Path(self._repo.path).name))
        try:
            self._fill(folder, [], tree)
            item = skill_item(folder, shown, path)
        except Refusal as refusal:
            return Item(shown, problems=[problem_from(shown, refusal)])
        if item.artifact:
            item.artifact.moment = Moment(datetime.fromtimestamp(commit.author_time, UTC), "commit")
        item.labels = {"commit": short}
        return item

    def _entries(self, tree: bytes) -> Iterator[tuple[str, int, bytes]]:
        for name, mode, sha in self._repo[tree].iteritems():
            if (text := name.decode(errors="replace")) not in IGNORED_FOLDERS:
                yield text, mode, sha

    def _skills_in(self, tree: bytes) -> dict[str, bytes]:
        """The tree of each skill at or under this one, by its path."""
        found = {}
        for name, mode, sha in self._entries(tree):
            if stat.S_ISDIR(mode):
                found.update({join(name, path): inner for path, inner in self._skills(sha).items()})
                limits.FILES.check(len(found))
            elif stat.S_ISREG(mode) and name.lower() == "skill.md":
                found[""] = tree
        return found

    def _fill(self, folder: Folder, parents: list[str], tree: bytes) -> None:
        limits.NESTING.check(len(parents))
        for name, mode, sha in self._entries(tree):
            if stat.S_ISDIR(mode) and "" not in self._skills(sha):
                self._fill(folder, [*parents, name], sha)
            elif stat.S_ISREG(mode) and (parents or name.lower() != "eval-report.md"):
                file = File.of(name, self._repo[sha].data)
                folder.add(parents, File(name, file.size) if file.is_bulky else file)
