"""One value for what a judge said, whatever the rubric and the file format."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, Self

REPORTED = "reported"
SOURCE = "source"  # Among the details of a case from another tool: that `tool`, and the `labels` that it gives.
COMMENTED_OUT = "An HTML comment in the file holds a report, which was not read."
_JUDGE_TITLES = {REPORTED: "Reported", "rules": "Rules", "manual": "By hand", "model": "Model", "agent": "Agent"}


def judge_title(judge: str) -> str:
    """Return what people call a judge: "By hand" for `manual`, and "Model NAME" for `model:NAME`."""
    kind, _, name = judge.partition(":")
    if kind not in _JUDGE_TITLES:
        return judge
    return f"{_JUDGE_TITLES[kind]}{':' if kind == 'manual' and name else ''} {name.strip()}".strip()


@dataclass(frozen=True)
class Score:
    value: float | None
    evidence: str = ""
    weight: float | None = None  # A share of 1, where the judge chose one.
    passed: bool | None = None  # The judge's own PASS or FAIL.


@dataclass(frozen=True)
class Bug:
    description: str
    reproduction: str = ""
    classification: str = ""
    key: str = ""  # Names the kind of fault, where a rule found it, so that it groups whatever its text.
    known_id: str = ""  # The id of the stored bug that its report says it repeats.

    def to_json(self) -> dict[str, str]:
        return {name: text for name, text in vars(self).items() if text or name not in ("key", "known_id")}


@dataclass(frozen=True)
class Recommendation:
    title: str
    file: str = ""
    current_behavior: str = ""
    desired_behavior: str = ""
    metric_to_watch: str = ""


@dataclass(frozen=True)
class Report:
    """What the judge stated. A rubric turns it into a `Grade`."""

    rubric: str
    scores: dict[str, Score] = field(default_factory=dict)
    judge: str = REPORTED
    name: str = ""
    variant: str = ""  # Picks the criteria, where a rubric has several sets.
    date: datetime | None = None
    overall: Decimal | None = None  # Decimal, because "7" and "7.0" claim different precision.
    band: str | None = None
    previous_overall: float | None = None  # Set when this grades again what an earlier run graded.
    metrics: dict[str, Any] = field(default_factory=dict)
    bugs: tuple[Bug, ...] = ()
    recommendations: tuple[Recommendation, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)  # The rubric's own; see `Rubric.details`.
    warnings: tuple[str, ...] = ()  # What could not be read, and was left out.
    unread_date: str = ""  # Why a date that the file gives was not used.
    version: str = ""  # Tells apart the texts, or the trials, that Evalsite's own judges graded.
    line: int = field(default=1, compare=False)
    prose: bool = field(default=False, compare=False)  # The telling for people of a format that has JSON too.

    @property
    def source(self) -> dict[str, Any]:
        """Return what is known of the tool or the table that this is one case of. Empty for any other report."""
        return self.details.get(SOURCE, {})  # type: ignore[no-any-return]

    def value(self, key: str) -> float | None:
        return self.scores[key].value if key in self.scores else None

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "scores": {key: dict(vars(score)) for key, score in self.scores.items()},
            "date": self.date and self.date.isoformat(),
            "overall": None if self.overall is None else str(self.overall),
            "bugs": [bug.to_json() for bug in self.bugs],
            "recommendations": [dict(vars(item)) for item in self.recommendations],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        typed = {
            "scores": {key: Score(**score) for key, score in data["scores"].items()},
            "date": data["date"] and datetime.fromisoformat(data["date"]),
            "overall": None if data["overall"] is None else Decimal(data["overall"]),
            "bugs": tuple(Bug(**bug) for bug in data["bugs"]),
            "recommendations": tuple(Recommendation(**item) for item in data["recommendations"]),
            "warnings": tuple(data["warnings"]),
        }
        return cls(**{**data, **typed})

    def digest(self) -> str:
        """Return a digest that is the same for the same content, however the file was saved or laid out."""
        if self.judge != REPORTED:
            # Evalsite's own grading must match itself when read back, so only what every format carries counts.
            gradings = {key: [s.value, "".join(filter(str.isalnum, s.evidence))] for key, s in self.scores.items()}
            graded = [self.version, self.previous_overall] if self.version else self.details.get("path", "")
            return fingerprint([self.rubric, self.judge, self.name, graded, gradings])
        content = {**self.to_json(), "overall": None if self.overall is None else float(self.overall)}
        content["warnings"] = [warning for warning in self.warnings if warning != COMMENTED_OUT]  # Not content.
        if "definition" in self.details:  # A report is the same one after its rubric has changed.
            content["details"] = {key: value for key, value in self.details.items() if key != "definition"}
            content["scores"] = {key: score for key, score in content["scores"].items() if score["value"] is not None}
        if self.date:  # The microsecond that tells a time at midnight from a bare date is no part of the content.
            content["date"] = content["date"].replace("T00:00:00.000001+", "T00:00:00+")
        # Empty fields are left out, so that adding a field later keeps every stored digest.
        empty: tuple[Any, ...] = (None, "", (), [], {})
        return fingerprint({k: v for k, v in content.items() if v not in empty and k not in ("line", "prose")})


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
