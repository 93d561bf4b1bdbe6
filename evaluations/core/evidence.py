"""What an evaluator gathers and a judge scores. No Django."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from evaluations.core.files import File
from evaluations.core.report import Bug, Recommendation

MOST_PLACES = 20  # For one check.


@dataclass(frozen=True)
class Place:
    """A line that a check rests on."""

    file: str
    line: int
    note: str
    helps: bool = False  # It earns credit, as opposed to costing it.


@dataclass(frozen=True)
class Check:
    """One thing that a criterion looks for, and how far the artifact has it."""

    key: str
    finding: str  # A short sentence that cites counts, or files and lines.
    met: float  # From 0 to 1, where 1 is always good, even for a criterion that measures waste.
    weight: float = 1
    advice: str = ""  # What would raise it.
    places: tuple[Place, ...] = ()


def merit(checks: tuple[Check, ...]) -> float:
    """Return the checks' weighted score, from 0 to 10, before rounding."""
    return 10 * sum(check.met * check.weight for check in checks) / sum(check.weight for check in checks)


@dataclass(frozen=True)
class Evidence:
    rubric: str
    name: str
    checks: dict[str, tuple[Check, ...]]  # By criterion.
    unscored: dict[str, str] = field(default_factory=dict)  # Why rules cannot score a criterion.
    ceilings: dict[str, tuple[float, str]] = field(default_factory=dict)  # The most that rules give, and why.
    weights: dict[str, float] = field(default_factory=dict)  # Shares of 1, where the rubric lets a judge choose.
    metrics: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)  # For `Report.details`.
    bugs: tuple[Bug, ...] = ()
    recommendations: tuple[Recommendation, ...] = ()
    documents: dict[str, str] = field(default_factory=dict)  # Text by path, most important first, for a model.
    variant: str = ""  # Picks the criteria, where the rubric has several sets.
    version: str = ""  # For `Report.version`.

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        def check(stored: dict[str, Any]) -> Check:
            return Check(**{**stored, "places": tuple(Place(**place) for place in stored["places"])})

        typed = {
            "checks": {key: tuple(map(check, checks)) for key, checks in data["checks"].items()},
            "ceilings": {key: tuple(ceiling) for key, ceiling in data["ceilings"].items()},
            "bugs": tuple(Bug(**bug) for bug in data["bugs"]),
            "recommendations": tuple(Recommendation(**item) for item in data["recommendations"]),
        }
        return cls(**{**data, **typed})


@dataclass(frozen=True)
class Examined:
    """Evidence that the kept files alone could not give again, so it is stored beside them."""

    evidence: Evidence
    files: dict[str, File]  # By path, with secrets masked. One with no content is listed by its size.
    note: str = ""  # What was assumed in decoding the original.
