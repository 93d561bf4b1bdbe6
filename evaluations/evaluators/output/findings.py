"""What the checks of every type hand back."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Fault:
    line: int
    problem: str  # Reads on with "at line 12".
    detail: str
    fix: str  # Reads on from "At line 12,".
    about: str  # What it concerns, in words that outlast a change of line or step number.


@dataclass(frozen=True)
class Probe:
    """One check and all that it found."""

    criterion: str
    key: str
    label: str  # Heads the count of its faults.
    faults: Sequence[Fault]
    met: float
    strength: str = ""  # Said when it finds no fault.
    weight: float = 1
    ceiling: int = 9  # The most that the criterion gets when it finds one.
    caveat: str = ""  # What it could not look at. Said with the score, and never as a strength.


@dataclass
class Review:
    probes: list[Probe] = field(default_factory=list)
    # Why a criterion has no score. A fault that is found in it gives it one after all.
    unscored: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, int] = field(default_factory=dict)


def each(faults: Sequence[Fault], cost: float) -> float:
    # Every fault costs the same.
    return max(0, 1 - cost * len(faults))


def share(bad: float, among: float, worst: float = 1) -> float:
    """Falls to 0 as the faulty share rises to `worst`. One fault among many still costs a point."""
    return max(0, min(0.9, 1 - bad / max(among, 1) / worst)) if bad else 1
