"""Released functions on measures, owners and the gate."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from dashboards.analysis.measures.targets import read_asked
from dashboards.models import Person
from dashboards.topics import owners
from evaluations.models import Project
from evaluations.rubrics import Criterion, Rubric

if TYPE_CHECKING:
    from pandas import DataFrame

    from dashboards.analysis.trends import Level
    from dashboards.gate.scopes import Choice, Scope
    from evaluations.models import Run


def measure_in(text: str, rubric: Rubric, metrics: Collection[str]) -> tuple[str, str]:
    asked = read_asked(text, rubric, metrics)
    return asked.measure, asked.better


def gated(scope: "Scope", choice: "Choice") -> "list[Run]":
    from dashboards.gate.service import pick  # It needs Django set up, and the other adapters do not.

    return pick(scope, choice)[0]


def person_for(project: Project, user_id: int | None, username: str) -> Person | None:
    """Return one of the names that an account holds."""
    return owners.names_of(project, username).first()


def criterion_levels(frame: "DataFrame", rubric: Rubric) -> "list[tuple[Criterion, Level]]":
    """Return each criterion's recent mean, the one that costs most points first. A frame has no judge's weights."""
    from dashboards.analysis.trends import level

    levels = [(c, current) for c in rubric.criteria if (current := level(frame, c.key))]
    best = rubric.scale.highest
    return sorted(levels, key=lambda pair: pair[0].weight * (float(pair[0].merit(pair[1].mean, rubric.scale)) - best))
