"""Which skill a report is about, and which run a re-evaluation follows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from evaluations.report import Report


class SkillIndex:
    def __init__(self, skills: Iterable[tuple[str, str]]) -> None:
        """`skills` are pairs of path and name."""
        self._by_name: dict[str, set[str]] = {}
        for path, name in skills:
            for known_as in (name, path.rpartition("/")[2]):
                self._by_name.setdefault(known_as.casefold(), set()).add(path)

    def match(self, report: Report) -> str | None:
        """The path of the one skill that fits best, or None where two fit alike."""
        stated = [part for part in re.split(r"[/\\]", report.details.get("path", "")) if part]
        stated = stated[:-1] if stated and stated[-1].lower() == "skill.md" else stated
        names = [report.name, *stated[-1:]]
        fits = {
            path: _shared_tail(path.split("/"), stated) for n in names for path in self._by_name.get(n.casefold(), ())
        }
        best = [path for path, fit in fits.items() if fit == max(fits.values())]
        return best[0] if len(best) == 1 else None


def _shared_tail(one: list[str], other: list[str]) -> int:
    pairs = list(zip(reversed(one), reversed(other), strict=False))
    return next((length for length, (a, b) in enumerate(pairs) if a != b), len(pairs))


@dataclass
class Graded:
    id: int
    subject: str
    at: datetime
    is_time_guessed: bool
    upload: int
    overalls: tuple[float | None, ...]  # As recomputed, and as its judge stated it.


def run_before(run: Graded, quoted: float, others: Iterable[Graded], *, named: bool) -> int | None:
    """A re-evaluation seldom names what it grades, so the score that it quotes is the next best clue."""
    ranked = []
    for other in others:
        same_subject, same_score = other.subject == run.subject, quoted in other.overalls
        if not (same_subject or (same_score and not named)):
            continue
        earlier = (other.at, other.id) < (run.at, run.id)
        if earlier or (same_score and _may_be_earlier(other, run)):
            # Unless it is named, its subject is only a file's name, which says little across uploads.
            surely_same = same_subject and (named or other.upload == run.upload)
            ranked.append((same_subject and same_score, surely_same, same_score, earlier, other.at, other.id))
    return max(ranked)[-1] if ranked else None


def _may_be_earlier(other: Graded, run: Graded) -> bool:
    """Copying or checking out files gives them any modification times."""
    guessed = other.is_time_guessed or run.is_time_guessed
    return other.upload == run.upload or (other.upload < run.upload and guessed)
