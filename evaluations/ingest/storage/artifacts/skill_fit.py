"""Decides whether a skill that was found is one that is stored, from plain values."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from evaluations.ingest.repos import Source


class Fit(IntEnum):
    ANOTHER = 0
    PROBABLY_ANOTHER = 1  # Kept apart, and the receipt asks.
    PROBABLY_SAME = 2  # Joined, and the receipt asks.
    SAME_TEXT = 3
    SAME_PLACE = 4


@dataclass(frozen=True)
class StoredSkill:
    seen_at: Sequence[Source]  # Every place where a copy was found.
    edited_at: Sequence[Source]  # Those that brought a version. Two repos may hold the same copy of a skill.
    has_this_text: bool
    is_in_this_upload: bool
    alike: Callable[[], tuple[bool, bool]]  # Whether the descriptions are alike, and whether the bodies are.
    has_same_neighbours: Callable[[], bool]  # Whether the new one's repo holds most of the others of that repo's name.


def fit(new: Source, stored: StoredSkill) -> Fit:
    if any(map(new.has_other_remote, stored.edited_at)) and new.remote not in [old.remote for old in stored.edited_at]:
        return _fit_with_other_remote(new, stored)
    in_git = [(new.same_git_repo(source), source.path) for source in stored.seen_at]
    if paths := [path for is_same, path in in_git if is_same]:
        return Fit.SAME_PLACE if new.path in paths else Fit.ANOTHER
    if any(is_same is False for is_same, _ in in_git):
        return Fit.ANOTHER
    if new.location and any(new.location == source.location for source in stored.edited_at):
        return Fit.SAME_PLACE
    namesakes = [source.path for source in stored.seen_at if new.repo and source.repo == new.repo]
    if (namesakes and new.path not in namesakes) or not any(_may_be_one_path(new, old) for old in stored.seen_at):
        return Fit.ANOTHER
    return Fit.SAME_TEXT if stored.has_this_text else _fit_by_likeness(new, stored)


def _fit_with_other_remote(new: Source, stored: StoredSkill) -> Fit:
    # It may be a fork, a repo that has moved, or one made from the same template.
    same_path = [source for source in stored.seen_at if source.path == new.path]
    if not same_path or any(new.same_git_repo(source) is False for source in same_path):
        return Fit.ANOTHER
    shares_history = bool(new.first_commit) and any(new.first_commit == source.first_commit for source in same_path)
    if shares_history and (stored.has_this_text or all(stored.alike())):
        return Fit.PROBABLY_SAME
    return Fit.PROBABLY_ANOTHER


def _fit_by_likeness(new: Source, stored: StoredSkill) -> Fit:
    alike = stored.alike()
    repos = {source.repo for source in stored.edited_at if source.repo}
    if stored.is_in_this_upload:
        return Fit.SAME_TEXT if new.repo in repos and all(alike) else Fit.PROBABLY_ANOTHER
    if new.repo in repos:
        return Fit.SAME_TEXT if any(alike) or stored.has_same_neighbours() else Fit.PROBABLY_ANOTHER
    if new.repo and repos and _unnumbered(new.repo) not in map(_unnumbered, repos):
        return Fit.PROBABLY_SAME if all(alike) else Fit.PROBABLY_ANOTHER
    # The repos' names do not speak either way: one is unknown, or they are like build-41 and build-42.
    return Fit.SAME_TEXT if all(alike) else Fit.PROBABLY_SAME if any(alike) else Fit.PROBABLY_ANOTHER


def _may_be_one_path(one: Source, other: Source) -> bool:
    """Outside git, a part of a repo has only the end of its path."""
    short, long = sorted((one, other), key=lambda source: len(source.path))
    if short.path == long.path:
        return True
    return not short.is_in_git and (not short.path or long.path.endswith(f"/{short.path}"))


def _unnumbered(name: str) -> str:
    return re.sub(r"\d+", "", name)
