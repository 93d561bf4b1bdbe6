"""Compares two sets of a series' runs, pairing them by case wherever that can be done."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dashboards.analysis.cases import paired
from dashboards.analysis.cases.levels import NO_NOISE, Codes, Noise, noise_in
from dashboards.analysis.cases.paired import Estimate, Sample
from dashboards.analysis.cases.units import Unit, Units, units_in
from dashboards.analysis.measures import naming
from dashboards.analysis.measures.metrics import likely_way
from dashboards.analysis.trends import known_values
from dashboards.analysis.versions import versions_in
from dashboards.queries.filters import Series
from dashboards.queries.frames import criteria_in, metric_names, run_frame
from dashboards.versions.sides import VERSION_KEYS, Side

BETTER, WORSE, UNCLEAR, TOO_FEW = "better", "worse", "unclear", "too_few"
COST = "cost_usd"
_EARLIER_RUNS = 200
_UNSTEADY = 0.1  # Of the scale, between a case's highest and lowest repeat.


@dataclass(frozen=True)
class Result:
    """What became of one measure."""

    key: str
    title: str
    way: str  # Which way is better, if that is known.
    size: Estimate | None  # None if a side lacks the measure.

    @property
    def verdict(self) -> str:
        if self.size is None or self.size.low is None:
            return TOO_FEW
        if not self.size.is_clear:
            return UNCLEAR
        return naming.judgement(self.size.change, self.way) or (naming.HIGHER if self.size.change > 0 else naming.LOWER)

    @property
    def judgement(self) -> str:
        return self.verdict if self.verdict in (BETTER, WORSE) else ""

    @property
    def is_notable(self) -> bool:
        return self.key == COST or self.verdict not in (UNCLEAR, TOO_FEW)

    @property
    def tally(self) -> tuple[int, int, int]:
        """Return how many cases got better, got worse and stayed. With no known way, higher counts as better."""
        rose, fell, cases = (self.size.wins, self.size.losses, self.size.cases) if self.size else (0, 0, 0)
        return (fell, rose, cases - rose - fell) if self.way == naming.LOWER else (rose, fell, cases - rose - fell)


@dataclass(frozen=True)
class Repeats:
    """One side's overalls for one case, oldest first."""

    scores: list[float]
    latest_run: int
    is_unsteady: bool

    @property
    def mean(self) -> float | None:
        return sum(self.scores) / len(self.scores) if self.scores else None

    @property
    def lowest(self) -> float:
        return min(self.scores)

    @property
    def highest(self) -> float:
        return max(self.scores)


@dataclass(frozen=True)
class CaseChange:
    unit: Unit
    base: Repeats | None  # None if that side did not run it.
    new: Repeats | None

    @property
    def sides(self) -> tuple[Repeats | None, Repeats | None]:
        return self.base, self.new

    @property
    def means(self) -> list[float | None]:
        return [side.mean if side else None for side in self.sides]

    @property
    def change(self) -> float | None:
        base, new = self.means
        return None if base is None or new is None else round(new - base, 9)

    @property
    def is_unsteady(self) -> bool:
        return any(side and side.is_unsteady for side in self.sides)


class Comparison:
    """Each part is worked out when it is first asked for."""

    def __init__(self, series: Series, base: Side, new: Side) -> None:
        self.series, self.rubric, self.base, self.new = series, series.rubric, base, new
        self.metric_names = sorted(set(metric_names(base.runs)) & set(metric_names(new.runs)))
        frames = [run_frame(series, side.runs, metrics=self.metric_names) for side in (base, new)]
        self.in_both = int(frames[0]["id"].isin(frames[1]["id"]).sum())
        # No run can be set against itself. The smaller side is the more exact choice, so it keeps what they share.
        larger = int(len(frames[1]) > len(frames[0]))
        frames[larger] = frames[larger][~frames[larger]["id"].isin(frames[1 - larger]["id"])]
        self.sizes = [len(frame) for frame in frames]
        self.frame = pd.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True)
        self.is_new = np.arange(len(self.frame)) >= self.sizes[0]
        keys = sorted(base.labels.keys() & new.labels.keys())
        self.compared = tuple(key for key in keys if set(base.labels[key]).isdisjoint(new.labels[key]))
        self.units: Units = units_in(self.frame, self.rubric, self.compared)

    @cached_property
    def is_paired(self) -> bool:
        return len(paired.shared_cases(*self.samples("overall"))) > 1

    @cached_property
    def shared_units(self) -> Codes:
        """Return the units that both sides ran, whether or not they were scored."""
        return np.intersect1d(self.units.codes[~self.is_new], self.units.codes[self.is_new])

    @cached_property
    def overall(self) -> Result:
        return self._result("overall", "overall", "Overall", naming.HIGHER, paired.LEVEL)

    @cached_property
    def criteria(self) -> list[Result]:
        criteria = [c for c in criteria_in(self.frame, self.rubric) if self._both_have(c.key)]
        level = self._corrected_level([c.key for c in criteria])
        results = []
        for criterion in criteria:
            way = naming.LOWER if criterion.lower_is_better else naming.HIGHER
            results.append(self._result(criterion.key, criterion.key, criterion.title, way, level))
        return results

    @cached_property
    def metrics(self) -> list[Result]:
        """Return the metrics that both sides have: the clear changes first, and then the largest."""
        names = [name for name in self.metric_names if self._both_have(f"metric:{name}")]
        level = self._corrected_level([f"metric:{name}" for name in names])
        results = [self._metric(name, level) for name in names]
        return sorted(results, key=lambda r: (r.verdict in (UNCLEAR, TOO_FEW), -abs(r.size.effect) if r.size else 0))

    @cached_property
    def cost_ratio(self) -> float | None:
        size = self._metric(COST, paired.LEVEL).size if COST in self.metric_names else None
        return size.after / size.before if size and size.before > 0 else None

    @cached_property
    def cases(self) -> list[CaseChange]:
        """Return the cases from the worst change to the best, and then those that cannot be compared."""
        rows: dict[int, tuple[list[int], list[int]]] = {}
        for row in np.flatnonzero(self.units.has_case).tolist():
            rows.setdefault(int(self.units.codes[row]), ([], []))[int(self.is_new[row])].append(row)
        overalls, ids = known_values(self.frame, "overall").tolist(), self.frame["id"].tolist()

        def repeats(own_rows: list[int]) -> Repeats | None:
            scored = [row for row in own_rows if not np.isnan(overalls[row])]
            scores = [overalls[row] for row in scored]
            gap = round(max(scores) - min(scores), 9) if scores else 0
            is_unsteady = gap >= _UNSTEADY * self.rubric.scale.span
            return Repeats(scores, ids[(scored or own_rows)[-1]], is_unsteady) if own_rows else None

        cases = [CaseChange(self.units[code], repeats(base), repeats(new)) for code, (base, new) in rows.items()]
        return sorted(cases, key=lambda case: (case.change is None, case.change or 0, str(case.unit).casefold()))

    @property
    def is_of_skill_versions(self) -> bool:
        """Say whether the sides are versions of a skill repo. Each holds only what was edited, so is no sample."""
        is_version = (side.is_version or side.labels.keys() & VERSION_KEYS for side in (self.base, self.new))
        return self.rubric.grades == "skill" and any(is_version)

    def samples(self, column: str, *, shared_only: bool = False) -> tuple[Sample, Sample]:
        values, codes = known_values(self.frame, column), self.units.codes
        if shared_only:
            values[~np.isin(codes, self.shared_units)] = np.nan
        return Sample(values[~self.is_new], codes[~self.is_new]), Sample(values[self.is_new], codes[self.is_new])

    def _both_have(self, column: str) -> bool:
        return all(len(sample.scored_cases) for sample in self.samples(column))

    def _corrected_level(self, columns: Sequence[str]) -> float:
        """Share half of the chance of a false change among these. Criteria get one half, and metrics the other."""
        varying = sum(self.frame[column].nunique() > 1 for column in columns)
        return paired.LEVEL / 2 / max(varying, 1)

    def _metric(self, name: str, level: float) -> Result:
        return self._result(name, f"metric:{name}", name, likely_way(name), level)

    def _result(self, key: str, column: str, title: str, way: str, level: float) -> Result:
        base, new = self.samples(column)
        is_score = not column.startswith("metric:")
        scale = self.rubric.scale if is_score and self.rubric.is_known else None
        shared = len(paired.shared_cases(base, new))
        if shared > 1 or (shared and self.is_paired):
            size = paired.paired(base, new, scale, self._earlier_noise(column) if is_score else NO_NOISE, level)
        else:
            size = paired.unpaired(*self.samples(column, shared_only=self.is_of_skill_versions), scale, level)
        return Result(key, title, way, size)

    @cached_property
    def _earlier(self) -> pd.DataFrame:
        """Return the series' latest other runs. None is later than these, so that no verdict changes afterwards."""
        whole = run_frame(self.series)
        is_earlier = (whole["occurred_at"] <= self.frame["occurred_at"].max()) & ~whole["id"].isin(self.frame["id"])
        return whole.iloc[np.flatnonzero(is_earlier)[-_EARLIER_RUNS:]]

    def _earlier_noise(self, column: str) -> Noise:
        earlier = self._earlier
        if earlier.empty or column not in earlier:
            return NO_NOISE
        return noise_in(known_values(earlier, column), units_in(earlier, self.rubric).codes, versions_in(earlier).codes)
