"""The rubrics: criteria, weights, scales, bands and audits. No Django and no I/O.

Code that has a project asks it: `project.rubrics`, or `project.rubric(key)` for a stored key. Code that has none,
such as the readers and `inspect`, uses `BUILT_IN`, or `rubric_of` a report.
"""

from collections.abc import Iterable, Iterator, Mapping

from evaluations.core.evidence import Evidence
from evaluations.core.report import Report
from evaluations.rubrics.base import (
    INCOMPLETE,
    OUT_OF_TEN,
    SHARED_AUDIT_CODES,
    Band,
    Criterion,
    Finding,
    Grade,
    Rubric,
    Scale,
    UnknownRubric,
)
from evaluations.rubrics.checks import CHECKS
from evaluations.rubrics.critic import CRITIC
from evaluations.rubrics.own import DEFINITION, OwnRubric
from evaluations.rubrics.reflect import REFLECT
from evaluations.rubrics.result import RESULT
from evaluations.rubrics.skill import SKILL
from evaluations.rubrics.sprint import SPRINT

__all__ = [
    "BUILT_IN",
    "INCOMPLETE",
    "OUT_OF_TEN",
    "Band",
    "Criterion",
    "Finding",
    "Grade",
    "Rubric",
    "RubricSet",
    "Scale",
    "UnknownRubric",
    "rubric_of",
]


class RubricSet(Mapping[str, Rubric]):
    """Rubrics by key, in the order that pages list them."""

    def __init__(self, rubrics: Iterable[Rubric]) -> None:
        self._by_key = {rubric.key: rubric for rubric in rubrics}

    def __getitem__(self, key: str) -> Rubric:
        return self._by_key[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_key)

    def __len__(self) -> int:
        return len(self._by_key)

    def position(self, key: str) -> int:
        """Return a rubric's place in the order. Unknown ones come last."""
        return list(self).index(key) if key in self else len(self)

    def tone(self, band: str | None) -> str:
        """Return the colour's name for a band whose rubric is not at hand."""
        for rubric in self.values():
            if rubric.tone(band) != "none":
                return rubric.tone(band)
        return "none"

    @property
    def widest_scale(self) -> Scale:
        """Return the range that any of these rubrics' scores lies in."""
        return Scale.covering([rubric.scale for rubric in self.values()])

    @property
    def audit_titles(self) -> dict[str, str]:
        """Return the title of each audit code that these rubrics can raise."""
        titles = dict(SHARED_AUDIT_CODES)
        for rubric in self.values():
            titles.update(rubric.audit_codes)
        return titles


BUILT_IN = RubricSet([REFLECT, SKILL, RESULT, CRITIC, SPRINT, CHECKS])


def rubric_of(graded: Report | Evidence) -> Rubric:
    """Return the rubric that something is graded by. A project's own is the version that it carries."""
    if DEFINITION in graded.details:
        return OwnRubric(graded.details[DEFINITION])
    return BUILT_IN.get(graded.rubric) or UnknownRubric(graded.rubric)
