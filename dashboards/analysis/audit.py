"""How often each grader was wrong, and by how much."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

KINDS = {
    "Arithmetic": ("overall_mismatch", "weights_sum"),
    "Verdicts": ("band_mismatch", "status_mismatch", "coverage_cap", "unreliable_accepted"),
    "Metrics": ("metric_mismatch",),
    "Evidence": ("no_justification", "no_screenshot"),
}


@dataclass(frozen=True)
class Rate:
    wrong: int
    of: int

    @property
    def share(self) -> float | None:
        return self.wrong / self.of if self.of else None


@dataclass(frozen=True)
class _Gaps:
    """How often one value was misstated, the errors' sum with their signs, and the largest."""

    times: int = 0
    total: float = 0
    largest: float = 0

    def __add__(self, other: "_Gaps") -> "_Gaps":
        largest = max(self.largest, other.largest, key=lambda gap: (abs(gap), gap))
        return _Gaps(self.times + other.times, self.total + other.total, largest)


@dataclass
class Tally:
    """Counts by grader, which can be added to those of other runs."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    gaps: dict[tuple[str, str], _Gaps] = field(default_factory=dict)

    def __add__(self, other: "Tally") -> "Tally":
        gaps = {key: self.gaps.get(key, _Gaps()) + more for key, more in other.gaps.items()}
        return Tally(self.counts + other.counts, self.gaps | gaps)


def tally(rows: Iterable[tuple[str, list[dict[str, Any]], bool]]) -> Tally:
    """Count each grader's findings. Each row is a run's grader, its findings, and whether it had files to check its
    metrics against.
    """
    counts = Tally()
    for grader, findings, checkable in rows:
        counts.counts[grader, "runs"] += 1
        counts.counts[grader, "checkable"] += checkable
        if findings:
            kinds = (kind for kind, codes in KINDS.items() if any(f["code"] in codes for f in findings))
            counts.counts.update((grader, kind) for kind in ("any", *kinds))
        for what, gap in (pair for finding in findings for pair in finding["gaps"].items()):
            counts.gaps[grader, what] = counts.gaps.get((grader, what), _Gaps()) + _Gaps(1, gap, float(gap))
    return counts


def by_grader(found: Tally) -> list[dict[str, Any]]:
    graders = [_grader(name, found) for name in sorted({name for name, _ in found.counts})]
    return sorted(graders, key=lambda grader: -grader["runs"])


def _grader(name: str, found: Tally) -> dict[str, Any]:
    runs, checkable = found.counts[name, "runs"], found.counts[name, "checkable"]
    grader_gaps = {what: gaps for (grader, what), gaps in found.gaps.items() if grader == name}
    return {
        "name": name,
        "runs": runs,
        "any": Rate(found.counts[name, "any"], runs),
        "rates": {kind: Rate(found.counts[name, kind], checkable if kind == "Metrics" else runs) for kind in KINDS},
        "gaps": [
            {"what": what, "times": gaps.times, "mean": gaps.total / gaps.times, "largest": gaps.largest}
            for what, gaps in sorted(grader_gaps.items(), key=lambda pair: (pair[0] != "overall", pair[0]))
        ],
    }
