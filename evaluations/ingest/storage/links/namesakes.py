"""Tells apart skills of one name by the paths that their reports state."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

# Names for one version of the same work, and not for other work.
_VERSION = re.compile(
    r"(?<![a-z0-9])((iteration|iter|round|attempt|try|rev|revision|version|v)[-_ ]?\d+(\.\d+)*"
    r"|\d{4}-\d\d-\d\d([T_ -]\d[0-9:-]+Z?)?)(?![a-z0-9])",
    re.I,
)
# Below these, the next folder names a person or a scratch directory, so one repo has many paths.
_MACHINE_FOLDERS = re.compile(r"(/|[a-z]:/)?(home|users|tmp|(private/)?var/folders.*|private/tmp|.*/te?mp)?", re.I)

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Stated:
    path: str
    file: Hashable  # The one that held the report.
    day: Hashable  # The same for the reports of one day in one upload.


def parts_of(path: str) -> Parts:
    """Return the folders along a path from any system."""
    path = re.sub(r"/?skill\.md$", "", path.strip("`'\" ").replace("\\", "/"), flags=re.I)
    names = [name for name in path.split("/") if name not in ("", ".")]
    return ("/", *names) if path.startswith("/") and names else tuple(names)


def unversioned(parts: Parts) -> Parts:
    """Leave out what only names a version, such as iteration-2 or a date."""
    return tuple(filter(None, (_VERSION.sub("", name) for name in parts)))


def shared_tail(one: Sequence[str], other: Sequence[str]) -> int:
    return shared_head(one[::-1], other[::-1])


def shared_head(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = list(zip(one, other, strict=False))
    return next((length for length, (a, b) in enumerate(pairs) if a != b), len(pairs))


def told_apart(reports: Sequence[Stated]) -> list[str]:
    """For reports of one name, return the shortest end of each one's path that tells it from the other skills.

    It is empty where there is only one skill, or where the path does not say which is meant.
    """
    paths = [parts_of(report.path) for report in reports]
    skills = _skills_among([(path, report) for path, report in zip(paths, reports, strict=True) if path])
    ends = {}
    for skill in skills if len(skills) > 1 else ():
        ends[skill] = skill[-1 - max(shared_tail(skill, other) for other in skills if other != skill) :]
    by_path = {path: _end_of(path, ends) for path in set(paths)}
    return [by_path[path] for path in paths]


def _skills_among(reports: list[tuple[Parts, Stated]]) -> list[Parts]:
    """Return one path for each skill. The file that names most paths is the surest start: those all differ."""
    in_file: dict[Hashable, set[Parts]] = defaultdict(set)
    days: dict[Parts, set[Hashable]] = defaultdict(set)
    for path, report in reports:
        in_file[report.file].add(path)
        days[path].add(report.day)
    most = max(in_file.values(), key=len, default=set())
    longest_first = sorted(days, key=lambda path: (-len(path), path))
    # Failing that, any one path may be another machine's, and so differ from none of the others.
    for start in [sorted(most)] if len(most) > 1 else [[path] for path in longest_first[:20]]:
        skills = list(start)
        for path in longest_first:
            if all(_are_two(path, other, bool(days[path] & days[other])) for other in skills):
                skills.append(path)
        if len(skills) > 1:
            return skills
    return []


def _end_of(path: Parts, ends: dict[Parts, Parts]) -> str:
    fitting = [end for end in ends.values() if shared_tail(path, end) == len(end)]
    longest = ends.get(path) or max(fitting, key=len, default=())
    return "/".join(longest).replace("//", "/")


def _are_two(one: Parts, other: Parts, same_day: bool) -> bool:
    one, other = unversioned(one), unversioned(other)
    if shared_tail(one, other) >= min(len(path) - path.count("/") for path in (one, other)):
        return False  # One is the end of the other.
    if same_day:
        return True
    if re.sub(r"\d+", "", "/".join(one)) == re.sub(r"\d+", "", "/".join(other)):
        return False  # Such as the folders of two builds.
    head = "/".join(one[: shared_head(one, other)]).replace("//", "/")
    are_relative = not any(re.match(r"[/~]|[A-Za-z]:", path[0]) for path in (one, other))
    return are_relative or not _MACHINE_FOLDERS.fullmatch(head)
