"""Tells apart skills of one name by the paths that their reports state."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

# Folders that hold one version of the same work, and not other work.
_VERSION_FOLDER = re.compile(
    r"(iteration|iter|round|attempt|try|rev|revision|version|v)[-_ ]?[0-9.]+|\d{4}-\d\d-\d\d([T_ -][0-9:.-]+Z?)?", re.I
)
# Below these, the next folder names a person or a scratch directory, so one repo has many paths.
_MACHINE_FOLDERS = re.compile(r"(/|[a-z]:/)?(home|users|tmp|(private/)?var/folders.*|private/tmp|.*/te?mp)?", re.I)

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Stated:
    path: str
    occasions: tuple[Hashable, ...] = ()  # Reports that share one of these were written together.


def parts_of(path: str) -> Parts:
    """Return the folders along a path from any system, without those that only name a version."""
    path = re.sub(r"/?skill\.md$", "", path.strip("`'\" ").replace("\\", "/"), flags=re.I)
    names = [name for name in path.split("/") if name not in ("", ".") and not _VERSION_FOLDER.fullmatch(name)]
    return ("/", *names) if path.startswith("/") else tuple(names)


def shared_tail(one: Sequence[str], other: Sequence[str]) -> int:
    return shared_head(one[::-1], other[::-1])


def shared_head(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = list(zip(one, other, strict=False))
    return next((length for length, (a, b) in enumerate(pairs) if a != b), len(pairs))


def told_apart(reports: Sequence[Stated]) -> list[str]:
    """For reports of one name, return the shortest end of each one's path that tells it from the other skills.

    It is empty where there is only one skill, or where the path does not say which is meant.
    """
    occasions: dict[Parts, set[Hashable]] = {}
    for report in reports:
        occasions.setdefault(parts_of(report.path), set()).update(report.occasions)
    paths = sorted(filter(None, occasions), key=len, reverse=True)
    skills: list[Parts] = []
    for path in paths:
        if all(_are_two(path, other, bool(occasions[path] & occasions[other])) for other in skills):
            skills.append(path)
    if len(skills) < 2 and (pair := _first_pair(paths, occasions)):
        skills = pair
    ends = {}
    for skill in skills if len(skills) > 1 else ():
        ends[skill] = skill[-1 - max(shared_tail(skill, other) for other in skills if other != skill) :]
    by_path = {path: _end_of(path, ends) for path in occasions}
    return [by_path[parts_of(report.path)] for report in reports]


def _first_pair(paths: list[Parts], occasions: dict[Parts, set[Hashable]]) -> list[Parts]:
    """The longest path may be another machine's, and so differ from neither of two that were written together."""
    together: dict[Hashable, list[Parts]] = {}
    for path in paths:
        for occasion in occasions[path]:
            others = together.setdefault(occasion, [])
            if all(_are_two(path, other, True) for other in others):
                others.append(path)
    most = max(together.values(), key=len, default=[])
    return most if len(most) > 1 else []


def _end_of(path: Parts, ends: dict[Parts, Parts]) -> str:
    fitting = [end for skill, end in ends.items() if path == skill or shared_tail(path, end) == len(end)]
    longest = max(fitting, key=len, default=())
    return "/".join(longest).replace("//", "/")


def _are_two(one: Parts, other: Parts, written_together: bool) -> bool:
    tail = shared_tail(one, other)
    if tail >= min(len(one) - (one[0] == "/"), len(other) - (other[0] == "/")):
        return False  # One is the end of the other.
    if written_together:
        return True
    if re.sub(r"\d+", "", "/".join(one)) == re.sub(r"\d+", "", "/".join(other)):
        return False  # Such as the folders of two builds.
    head = "/".join(one[: shared_head(one, other)]).replace("//", "/")
    are_relative = not any(re.match(r"[/~]|[A-Za-z]:", path[0]) for path in (one, other))
    return are_relative or not _MACHINE_FOLDERS.fullmatch(head)
