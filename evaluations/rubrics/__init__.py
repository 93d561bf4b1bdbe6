"""The rubrics: criteria, weights, scales, bands and audits. No Django and no I/O.

Code that has a project asks it: `project.rubrics`, or `project.rubric(key)` for a stored key. Code that has none,
such as the readers and `inspect`, uses `BUILT_IN`.
"""

from collections.abc import Iterable, Iterator, Mapping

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
from evaluations.rubrics.critic import CRITIC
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


BUILT_IN = RubricSet([REFLECT, SKILL, RESULT, CRITIC, SPRINT])
