"""What every tool's reader gives: cases, each with its checks, and the totals that the file states."""

import json
import pickle
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from evaluations.core import limits
from evaluations.core.errors import Refusal
from evaluations.core.report import Score, fingerprint
from evaluations.core.storable import storable
from evaluations.rubrics.own import OwnRubric

_LONGEST_TEXT = 4000
_LONGEST_NAME = 300
_MOST_PROBLEMS = 20


@dataclass
class Check:
    name: str
    passed: bool | None
    evidence: str = ""
    score: float | None = None  # The tool's own, on its own scale.
    counts: bool = True


class Total(NamedTuple):
    """A figure that a file states, beside what its cases come to."""

    what: str
    stated: float | None
    found: float | None
    arm: str = ""  # Set where it is about one arm's cases.

    @property
    def is_wrong(self) -> bool:
        if self.stated is None or self.found is None:
            return False
        # 0.67 is a right way to state two thirds, and 0.6 is not.
        places = max(-int(Decimal(str(float(self.stated))).as_tuple().exponent), 2)
        return abs(self.stated - self.found) > max(10**-places, 0.001)


@dataclass
class Case:
    """One trial of one case, in one arm."""

    name: str
    checks: list[Check] = field(default_factory=list)
    score: float | None = None  # The tool's, from 0 to 1.
    passed: bool | None = None  # The tool's own verdict.
    trial: str = ""
    id: str = ""  # The tool's own for this very trial.
    detail: str = ""  # What tells it from another case with the same name.
    texts: dict[str, Any] = field(default_factory=dict)  # Its input, output, expected output and error.
    labels: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float | None] = field(default_factory=dict)
    totals: list[Total] = field(default_factory=list)
    date: datetime | None = None
    suite: str = ""  # Where it is not the file's.
    scores: dict[str, Score] = field(default_factory=dict)  # By criterion, for a table of a project's own rubric.

    @property
    def share(self) -> float | None:
        """Return its score from 0 to 1, or None if nothing was checked."""
        verdicts = [check.passed for check in self.checks if check.counts and check.passed is not None]
        if not verdicts:
            return None
        return sum(verdicts) / len(verdicts) if self.score is None else self.score


class Results:
    """One evaluation. Its cases wait in a temporary file, since a log may hold more than memory should."""

    def __init__(self, tool: str, suite: str = "") -> None:
        self.tool, self.suite = tool, suite
        self.version = ""
        self.date: datetime | None = None
        self.labels: dict[str, str] = {}
        self.variables: list[str] = []  # The names of those that its first case fills in.
        self.rubric: OwnRubric | None = None
        self.totals: list[Total] = []
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.count = 0
        self.left_out = 0
        self._waiting = tempfile.SpooledTemporaryFile(4 * limits.MIB)  # noqa: SIM115

    def __del__(self) -> None:
        self._waiting.close()

    def add(self, case: Case) -> None:
        case.name = name_from(case.name) or f"case {self.count + 1}"
        case.detail = name_from(case.detail)
        case.texts = {key: text for key, value in case.texts.items() if (text := text_from(value))}
        for check in case.checks:
            check.name, check.evidence = name_from(check.name) or "Unnamed check", text_from(check.evidence)
        pickle.dump(case, self._waiting)
        self.count += 1

    def reading(self, read: Callable[[Any], Case], what: str) -> Callable[[Any], None]:
        """Return a function that adds each entry as a case. A bad one is a problem, and the rest are read."""

        def take(entry: Any) -> None:
            try:
                self.add(read(entry))
            except Refusal as refusal:
                self.leave_out(f"{what} {self.count + self.left_out + 1} was left out. {refusal}")

        return take

    def leave_out(self, cause: str) -> None:
        self.left_out += 1
        if self.left_out <= _MOST_PROBLEMS:
            self.problems.append(storable(cause))
        else:
            self.problems[_MOST_PROBLEMS:] = [f"{self.left_out - _MOST_PROBLEMS:,} more were left out."]

    def __iter__(self) -> Iterator[Case]:
        self._waiting.seek(0)
        for _ in range(self.count):
            yield pickle.load(self._waiting)


def mean(numbers: list[float]) -> float | None:
    return sum(numbers) / len(numbers) if numbers else None


def sum_of(*numbers: float | None) -> float | None:
    """Return the sum of those that are known, or None if none is."""
    known = [number for number in numbers if number is not None]
    return sum(known) if known else None


def text_from(value: Any, longest: int = _LONGEST_TEXT) -> str:
    """Return any value as text to show. The kept file has the whole of a long one."""
    if value is None or value in ("", [], {}):
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    if len(text) > longest:
        # It is cut between words, since half of a secret would not be recognised and masked.
        words = text[:longest].rsplit(maxsplit=1)
        text = f"{words[0] if words and len(words[0]) > longest // 2 else text[:longest]} …"
    return storable(text).strip()


def name_from(value: Any) -> str:
    """Return a name on one line. Long names that begin alike stay apart."""
    whole = " ".join(text_from(value, limits.REPORT_BYTES.value).split())
    if len(whole) <= _LONGEST_NAME:
        return whole
    return f"{text_from(whole, _LONGEST_NAME - 12)} {fingerprint(whole)[:6]}"
