"""A rubric that a project defines for itself.

Each of its reports carries the definition that it was graded by, so that it keeps it through changes and exports.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluations.core.report import Report
from evaluations.rubrics.base import Band, Criterion, Rubric, Scale, Verdict, labels

DEFINITION = "definition"  # Its key among a report's details.
Definition = dict[str, Any]  # As `readers.own.definition` gives it: checked, and with every default filled in.


@dataclass(frozen=True)
class OwnCriterion(Criterion):
    column: str = ""
    pass_mark: float | None = None
    description: str = ""

    @cached_property
    def key(self) -> str:
        return self.column


class OwnRubric(Rubric):
    grades = "piece of work"
    criteria: tuple[OwnCriterion, ...]
    details = {"input": "Input", "output": "Output", "expected": "Expected"}

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.description = definition["description"]
        self.key, self.title = definition["rubric"], definition["title"]
        self.scale = Scale(*definition["scale"])
        self.criteria = tuple(_criterion(entry) for entry in definition["criteria"])
        self.failing_bands = tuple(definition["failing"])
        self.bands = _bands(definition["bands"], self.failing_bands)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OwnRubric) and self.definition == other.definition

    def __hash__(self) -> int:
        return hash((self.key, self.criteria))

    def subject(self, report: Report, file_name: str) -> str:
        # Its name is one piece of work's, so runs of one case would never be paired if that were their subject.
        stated = report.details.get("other", {}).get("subject")
        return stated if isinstance(stated, str) else ""

    def passes(self, criterion: Criterion, value: float) -> bool | None:
        if not isinstance(criterion, OwnCriterion) or criterion.pass_mark is None:
            return None
        return value <= criterion.pass_mark if criterion.lower_is_better else value >= criterion.pass_mark

    def decide(self, report: Report, overall: float | None) -> Verdict:
        if failing := self.failing(report):
            return Verdict(self.bands[-1].name, reason=f"It misses the pass mark for {labels(failing)}.")
        return super().decide(report, overall)

    def band_at(self, overall: float) -> str:
        if not self.definition["bands"]:
            return self.bands[0].name
        reached = [band for band in self.bands if band.floor is not None and overall >= band.floor]
        return (reached[0] if reached else self.bands[-1]).name


def _criterion(entry: dict[str, Any]) -> OwnCriterion:
    return OwnCriterion(
        label=entry["name"],
        weight=entry["weight"],
        lower_is_better=entry["lower_is_better"],
        column=entry["key"],
        pass_mark=entry["pass"],
        description=entry["description"],
    )


def _bands(floors: dict[str, float], failing: tuple[str, ...]) -> tuple[Band, ...]:
    if not floors:  # Only the pass marks decide.
        return (Band("PASS", "great"), Band("FAIL", "poor"))
    names = sorted(floors, key=lambda name: -floors[name])
    passing = [name for name in names if name not in failing]
    tones = dict.fromkeys(passing, "good") | dict.fromkeys(passing[-1:], "fair") | dict.fromkeys(passing[:1], "great")
    return tuple(Band(name, tones.get(name, "poor"), floors[name]) for name in names)
