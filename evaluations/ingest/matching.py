"""Which skill a report is about, and which run a re-evaluation follows."""

import re
from collections.abc import Iterable, Sequence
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


@dataclass(frozen=True)
class Graded:
    id: int
    subject: str
    at: datetime
    upload: int
    overalls: tuple[float | None, ...]  # As recomputed, and as its judge stated it.


def run_before(run: Graded, previous_overall: float, others: Sequence[Graded], *, named: bool) -> int | None:
    """A re-evaluation seldom names what it grades, so the score that it quotes is the next best clue."""

    def fit(other: Graded) -> tuple[bool, bool, bool]:
        earlier = (other.at, other.id) < (run.at, run.id)
        return other.subject == run.subject and earlier, previous_overall in other.overalls, earlier

    # Files that came together may have any modification times.
    near = [o for o in others if o.id != run.id and (fit(o)[2] or o.upload == run.upload)]
    candidates = [o for o in near if fit(o)[0] or (fit(o)[1] and (not named or o.subject == run.subject))]
    best = max(candidates, key=lambda other: (fit(other), other.at, other.id), default=None)
    return best.id if best else None
