"""How many points of the overall each criterion costs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Protocol

from evaluations.rubrics import Rubric


class Graded(Protocol):
    @property
    def scores(self) -> Mapping[str, float | None]: ...

    @property
    def weights(self) -> Mapping[str, float]: ...


def points_lost(runs: Iterable[Graded], rubric: Rubric) -> dict[str, float]:
    """Return what a perfect score in each criterion would add to the overall of the mean run, most first."""
    losses = defaultdict(list)
    for run in runs:
        scored = [(c, score) for c in rubric.criteria if (score := run.scores.get(c.key)) is not None]
        total = sum(run.weights.get(criterion.key, 0) for criterion, _ in scored)
        for criterion, score in scored:
            shortfall = rubric.scale.highest - float(criterion.merit(score, rubric.scale))
            losses[criterion.key].append(shortfall * run.weights.get(criterion.key, 0) / total if total else 0)
    means = {key: round(fmean(values), 6) for key, values in losses.items()}
    return dict(sorted(means.items(), key=lambda pair: -pair[1]))
