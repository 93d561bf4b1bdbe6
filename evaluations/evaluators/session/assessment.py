"""What the rules make of one criterion."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from evaluations.core.evidence import Check, merit

# The tops of the protocol's ranges.
SMALL_FAULT, NOTICEABLE, WEAKENED, FAILED = 8, 6, 4, 2


@dataclass(frozen=True)
class Cap:
    """A fault that an average would hide, since the other checks can all pass beside it."""

    check: str
    most: int
    reason: str


@dataclass(frozen=True)
class Assessment:
    checks: tuple[Check, ...] = ()
    caps: tuple[Cap, ...] = ()
    counts: dict[str, int] = field(default_factory=dict)  # Metrics that only these checks measure.
    unscored: str = ""

    @property
    def ceiling(self) -> Cap | None:
        return min(self.caps, key=lambda cap: cap.most, default=None)

    def value(self, mended: Collection[str] = ()) -> float:
        """Return the score before rounding, were these checks met in full."""
        checks = tuple(replace(check, met=1) if check.key in mended else check for check in self.checks)
        return min([merit(checks), *(cap.most for cap in self.caps if cap.check not in mended)])


def assessed(*parts: Check | Cap | None, **counts: int) -> Assessment:
    checks = tuple(replace(p, advice="") if p.met == 1 else p for p in parts if isinstance(p, Check))
    caps = [part for part in parts if isinstance(part, Cap)]
    # The top range is for nothing of note, which a main check half failed is not.
    caps += filter(None, (cap(c.key, SMALL_FAULT, "a clear shortfall", c.weight > 1 and c.met <= 0.5) for c in checks))
    if merit(checks) < 0.5:
        weight = sum(check.weight for check in checks) / 9
        checks += (Check("floor", "The scale starts at 1.", 1, weight),)
    return Assessment(checks, tuple(caps), counts)


def cap(check: str, most: int, fault: str, when: object = True) -> Cap | None:
    return Cap(check, most, f"Rules give at most {most} for {fault}.") if when else None
