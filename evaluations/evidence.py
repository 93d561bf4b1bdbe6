"""What an evaluator gathers and a judge scores. No Django."""

from dataclasses import dataclass, field
from typing import Any

from evaluations.report import Bug, Recommendation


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
