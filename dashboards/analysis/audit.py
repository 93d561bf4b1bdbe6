"""How often each grader was wrong, and by how much."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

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


def by_grader(rows: Iterable[tuple[str, list[dict[str, Any]], bool]]) -> list[dict[str, Any]]:
    """Each row is a run's grader, its findings, and whether it had files to check its metrics against."""
    frame = pd.DataFrame(list(rows), columns=["grader", "audit", "checkable"])
    return sorted((_grader(str(name), runs) for name, runs in frame.groupby("grader")), key=lambda g: -g["runs"])


def _grader(name: str, runs: pd.DataFrame) -> dict[str, Any]:
    findings = pd.DataFrame(
        [(run, f["code"], f["gaps"]) for run, audit in enumerate(runs["audit"]) for f in audit],
        columns=["run", "code", "gaps"],
    )
    rates = {
        kind: Rate(
            findings.loc[findings["code"].isin(codes), "run"].nunique(),
            int(runs["checkable"].sum()) if kind == "Metrics" else len(runs),
        )
        for kind, codes in KINDS.items()
    }
    return {
        "name": name,
        "runs": len(runs),
        "any": Rate(findings["run"].nunique(), len(runs)),
        "rates": rates,
        "gaps": _gaps(findings),
    }


def _gaps(findings: pd.DataFrame) -> list[dict[str, Any]]:
    """For each value that was misstated: how often, the mean error with its sign, and the largest."""
    gaps = pd.DataFrame([pair for found in findings["gaps"] for pair in found.items()], columns=["what", "gap"])
    sizes = [
        {"what": what, "times": len(group), "mean": float(group.mean()), "largest": float(max(group, key=abs))}
        for what, group in gaps.groupby("what")["gap"]
    ]
    return sorted(sizes, key=lambda size: size["what"] != "overall")
