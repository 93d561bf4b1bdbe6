"""Sets the runs after a fix against earlier runs of the same cases, where there are some."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from dashboards.analysis import fixes
from evaluations.models import Label, Run
from evaluations.rubrics import Scale

_FEWEST_TO_GIVE_UP = 3  # With two cases, no clear change says nothing yet.


@dataclass(frozen=True)
class Point:
    run: Run
    value: float


@dataclass(frozen=True)
class Pairs:
    before: list[Point]
    after: list[Point]
    units: dict[int, int]  # By run: a number for its case, within its subject, arm and model.

    @property
    def cases(self) -> int:
        return len({self.units[point.run.pk] for point in self.after})

    @property
    def means(self) -> list[float | None]:
        """Return each side's mean, in which every case counts once."""
        means: list[float | None] = []
        for side in (self.before, self.after):
            by_unit = defaultdict(list)
            for point in side:
                by_unit[self.units[point.run.pk]].append(point.value)
            means.append(fmean(map(fmean, by_unit.values())))
        return means

    def verdict(self, scale: Scale | None, *, lower_is_better: bool, is_final: bool) -> str:
        import numpy as np

        from dashboards.analysis.cases.paired import Sample, paired

        base, new = (
            Sample(np.array([p.value for p in side], float), np.array([self.units[p.run.pk] for p in side]))
            for side in (self.before, self.after)
        )
        size = paired(base, new, scale, level=fixes.PAIRED_LEVEL, these_cases_only=True)
        if size and size.is_clear:
            return fixes.IMPROVED if (size.change < 0) == lower_is_better else fixes.WORSE
        return fixes.NOT_SHOWN if is_final or self.cases >= _FEWEST_TO_GIVE_UP else fixes.TOO_FEW


def pair(earlier: Sequence[Point], window: Sequence[Point], after: Sequence[Point]) -> Pairs | None:
    """Return the pairs, if two or more cases ran on both sides and hold half of the runs after the fix.

    `earlier` is newest first. A case's runs in the `window` count, or else its latest run before that.
    """
    units = _units([point.run for point in (*earlier, *after)])
    wanted, in_window = {units[point.run.pk] for point in after}, {point.run.pk for point in window}
    before, shared = [], set()
    for point in earlier:
        unit = units[point.run.pk]
        if unit in wanted and (point.run.pk in in_window or unit not in shared):
            before.append(point)
            shared.add(unit)
    matched = [point for point in after if units[point.run.pk] in shared]
    return Pairs(before[::-1], matched, units) if len(shared) > 1 and len(matched) * 2 >= len(after) else None


def _units(runs: list[Run]) -> dict[int, int]:
    labels = Label.objects.filter(run__in=runs, key__in=("arm", "model")).values_list("run", "key", "value")
    values = {(run, key): value for run, key, value in labels}
    numbers: dict[object, int] = {}
    units = {}
    for run in runs:
        unit = (run.case_key, run.subject, values.get((run.pk, "arm")), values.get((run.pk, "model")))
        units[run.pk] = numbers.setdefault(unit, len(numbers))
    return units
