"""Which skill a report is about, and which run a re-evaluation follows."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from evaluations.core.report import Report
from evaluations.ingest.storage.links.namesakes import parts_of, shared_tail


class SkillIndex:
    def __init__(self, skills: Iterable[tuple[str, str]]) -> None:
        # `skills` are pairs of path and name.
        self._by_name: dict[str, set[str]] = {}
        for path, name in skills:
            for known_as in (name, path.rpartition("/")[2]):
                self._by_name.setdefault(known_as.casefold(), set()).add(path)

    def match(self, report: Report) -> str | None:
        """Return the path of the one skill that fits best, or None where two fit alike."""
        best = self.best(report)
        return best[0] if len(best) == 1 else None

    def best(self, report: Report) -> list[str]:
        """Return the paths of the skills of its name that share most of the path that it states."""
        stated = parts_of(report.details.get("path", ""))
        fits = {}
        for name in (report.name, *stated[-1:]):
            for path in self._by_name.get(name.casefold(), ()):
                fits[path] = shared_tail(parts_of(path), stated)
        return sorted(path for path, fit in fits.items() if fit == max(fits.values()))


@dataclass
class Graded:
    id: int
    subject: str
    at: datetime
    is_time_guessed: bool
    upload: int
    overalls: tuple[float | None, ...]  # As recomputed, and as its judge stated it.
    file: str = ""  # The hash of the file that held it.


def run_before(run: Graded, quoted: float, others: Iterable[Graded], *, named: bool) -> int | None:
    """Return the run that a re-evaluation follows. A re-evaluation seldom names what it grades, so the score that it
    quotes is the next best clue.
    """
    ranked = []
    for other in others:
        same_subject, same_score = other.subject == run.subject, quoted in other.overalls
        same_file = bool(run.file) and other.file == run.file and other.id < run.id
        if not (same_subject or (not named and (same_score or same_file))):
            continue
        earlier = (other.at, other.id) < (run.at, run.id)
        if earlier or same_file or (same_score and _may_be_earlier(other, run)):
            # Unless it is named, its subject is only a file's name, which says little across uploads.
            surely_same = same_subject and (named or other.upload == run.upload)
            clues = (same_file, same_subject and same_score, surely_same, same_score, earlier)
            ranked.append((*clues, other.at, other.id))
    return max(ranked)[-1] if ranked else None


def _may_be_earlier(other: Graded, run: Graded) -> bool:
    """Copying or checking out files gives them any modification times."""
    guessed = other.is_time_guessed or run.is_time_guessed
    return other.upload == run.upload or (other.upload < run.upload and guessed)
