"""Each version of each skill in a git repo's history, and each change to its agents and commands.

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
from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

from evaluations.core import limits
from evaluations.core.errors import Problem, Refusal
from evaluations.core.files import FOLDER_NOTE, IGNORED_FOLDERS, DiskFolder, File, Folder, join
from evaluations.core.storable import storable
from evaluations.ingest.discovery.artifacts import skill_item
from evaluations.ingest.discovery.discover import NOTHING, Search
from evaluations.ingest.discovery.judged import add_rules_run
from evaluations.ingest.items import FoundChange, Item, Moment, problem_from
from evaluations.ingest.repos import Repo as SkillRepo

_LATEST_TIME = 7_000_000_000
_UNFETCHED = "Part of it is damaged or was never fetched. Use a full clone."
_PROMPT_FOLDERS = ("agents", "commands")
_DAMAGE = (KeyError, ValueError, zlib.error, errors.FileFormatException, errors.ChecksumMismatch)


def history(path: Path) -> Iterator[Item]:
    """Yield each committed version of the skills, oldest first. `path` may be any folder in the repo, and only the
    skills under it count.
    """
    shown = storable(str(path))
    try:
        if not path.is_dir():
            raise errors.NotGitRepository
        with Repo.discover(str(path.resolve())) as repo:
            within = "" if repo.bare else "/".join(path.resolve().relative_to(Path(repo.path).resolve()).parts)
            yield from _History(repo, within, shown).versions()
    except errors.NotGitRepository:
        yield Item(
            shown,
            problems=[
                Problem(shown, "--history needs a git repo, and this is not in one. Name a clone, or leave that out.")
            ],
        )
    except Refusal as refusal:
        yield Item(shown, problems=[Problem(shown, str(refusal))])
    except (UnsupportedExtension, UnsupportedVersion) as error:
        yield Item(shown, problems=[Problem(shown, f"This kind of repo cannot be read ({error}). Use a full clone.")])
    except _DAMAGE:
        yield Item(shown, problems=[Problem(shown, f"Its history cannot be read, or it has no commits. {_UNFETCHED}")])


def with_working_copy(path: Path, search: Search) -> Iterator[Item]:
    """Yield the history, then the reports and uncommitted changes on disk."""
    at_head: dict[str, str] = {}  # The digest of each skill's grading.
    committed: set[tuple[str, str]] = set()  # Each skill's path, and the digest of its files.
    has_changes = False
    for item in history(path):
        has_changes = has_changes or bool(item.changes)
        if item.artifact and item.artifact.standing == "current" and item.runs:
            at_head[item.artifact.key] = item.runs[0].digest
            committed.add((item.artifact.key, item.artifact.digest))
        yield item
    for item in search.paths([path]):
        if item.artifact and item.artifact.kind == "skill":
            if (item.artifact.key, item.artifact.digest) in committed and not item.runs:
                continue
            item.artifact.standing = "current"
            add_rules_run(item)
            # Ignored files, links and line ends differ in a clean checkout, so the grading is what is compared.
            if item.runs and at_head.get(item.artifact.key) == item.runs[0].digest:
                continue
        # A bare repo has no files, and a repo of agents has nothing else to find.
        if not ((at_head or has_changes) and item.problems and item.problems[0].message == NOTHING):
            yield item


class _History:
    def __init__(self, repo: Any, within: str, shown: str) -> None:
        self._repo = repo
        self._origin = SkillRepo(DiskFolder(Path(repo.path)))
        self._within, self._shown = within, shown
        self._head_digests: dict[str, str] = {}
        self._skills = cache(self._skills_in)  # Most trees are the same from one commit to the next.
        self._prompts = cache(self._prompts_in)
        self._head_tree = self._repo[self._repo.head()].tree
        self._head = self._skills(self._head_tree)

    def versions(self) -> Iterator[Item]:
        latest: dict[str, str] = {}
        for entry in self._repo.get_walker(order="topo", reverse=True):
            for item in self._changed_by(entry.commit):
                # A skill's tree also changes when only a skill inside it does.
                if item.artifact and latest.get(item.artifact.key) == item.artifact.digest:
                    continue
                if item.artifact:
                    latest[item.artifact.key] = item.artifact.digest
                add_rules_run(item)
                yield item
            if changes := self._prompt_changes(entry.commit):
                yield Item(self._shown, changes=changes)

    def _prompt_changes(self, commit: Any) -> list[FoundChange]:
        """Return what a commit did to agents and commands. A merge did only what none of its parents had."""
        if not 0 <= commit.author_time < _LATEST_TIME:
            return []
        parents = [self._prompts(self._repo[p].tree) for p in commit.parents if p in self._repo.object_store] or [{}]
        files, changes = self._prompts(commit.tree), []
        at = datetime.fromtimestamp(commit.author_time, UTC)
        for path in sorted(files.keys() | parents[0].keys()):
            if self._is_wanted(path) and all(parent.get(path) != files.get(path) for parent in parents):
                action = "removed" if path not in files else "changed" if path in parents[0] else "added"
                is_gone = path not in self._prompts(self._head_tree)
                changes.append(FoundChange(commit.id.decode(), storable(path), action, is_gone, at))
        return changes

    def _prompts_in(self, tree: bytes, is_inside: bool = False) -> dict[str, bytes]:
        """Return the content's id of each Markdown file under a folder named agents or commands, by its path."""
        files = {}
        for name, mode, sha in self._entries(tree):
            if stat.S_ISDIR(mode):
                inner = self._prompts(sha, is_inside or name.lower() in _PROMPT_FOLDERS)
                files.update({join(name, path): blob for path, blob in inner.items()})
                limits.FILES.check(len(files))
            elif is_inside and stat.S_ISREG(mode) and name.lower().endswith(".md"):
                files[name] = sha
        return files

    def _is_wanted(self, path: str) -> bool:
        return not self._within or f"{path}/".startswith(f"{self._within}/")

    def _changed_by(self, commit: Any) -> Iterator[Item]:
        # A shallow clone lacks its first commit's parents.
        parents = [self._skills(self._repo[p].tree) for p in commit.parents if p in self._repo.object_store]
        for path, tree in self._skills(commit.tree).items():
            if self._is_wanted(path) and all(parent.get(path) != tree for parent in parents):
                yield self._item(commit, path, tree)

    def _item(self, commit: Any, path: str, tree: bytes) -> Item:
        short = commit.id[:7].decode()
        shown = f"{path or self._shown} at {short}"
        try:
            item = self._read(path, tree, shown)
            standing = self._standing(path, item)
        except Refusal as refusal:
            return Item(shown, problems=[problem_from(shown, refusal)])
        except _DAMAGE:
            return Item(shown, problems=[Problem(shown, _UNFETCHED)])
        if not 0 <= commit.author_time < _LATEST_TIME:
            return Item(shown, problems=[Problem(shown, "The commit's date is not a real one.")])
        if item.artifact:
            at = datetime.fromtimestamp(commit.author_time, UTC)
            item.artifact.moment, item.artifact.standing = Moment(at, "commit"), standing
            item.artifact.details["commit"] = commit.id.decode()
        item.labels = {"commit": short}
        return item

    def _read(self, path: str, tree: bytes, shown: str) -> Item:
        folder = Folder(path.rpartition("/")[2] or storable(Path(self._repo.path).name))
        self._fill(folder, [], tree)
        return skill_item(folder, shown, path, repo=self._origin)

    def _standing(self, path: str, item: Item) -> str:
        """HEAD decides which version is current, since dates may be in any order."""
        if path not in self._head:
            return "gone"
        if path not in self._head_digests:
            at_head = self._read(path, self._head[path], "").artifact
            self._head_digests[path] = at_head.digest if at_head else ""
        return "current" if item.artifact and item.artifact.digest == self._head_digests[path] else "past"

    def _entries(self, tree: bytes) -> Iterator[tuple[str, int, bytes]]:
        for name, mode, sha in self._repo[tree].iteritems():
            if (text := name.decode(errors="replace")) not in IGNORED_FOLDERS:
                yield text, mode, sha

    def _skills_in(self, tree: bytes) -> dict[str, bytes]:
        """Return the tree of each skill at or under this one, by its path."""
        trees = {}
        for name, mode, sha in self._entries(tree):
            if stat.S_ISDIR(mode):
                trees.update({join(name, path): inner for path, inner in self._skills(sha).items()})
                limits.FILES.check(len(trees))
            elif stat.S_ISREG(mode) and name.lower() == "skill.md":
                trees[""] = tree
        return trees

    def _fill(self, folder: Folder, parents: list[str], tree: bytes) -> None:
        limits.NESTING.check(len(parents))
        for name, mode, sha in self._entries(tree):
            if stat.S_ISDIR(mode) and "" not in self._skills(sha):
                self._fill(folder, [*parents, name], sha)
            elif stat.S_ISREG(mode) and (parents or name.lower() not in ("eval-report.md", FOLDER_NOTE)):
                file = File.of(name, self._repo[sha].data)
                folder.add(parents, File(name, file.size) if file.is_bulky else file)
