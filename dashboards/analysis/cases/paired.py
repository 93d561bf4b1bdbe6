"""How much a measure changed between two sets of runs, and how sure that is."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, hypot, sqrt

import numpy as np

from dashboards.analysis.cases.levels import NO_NOISE, Codes, Noise, Values, means_by, numbered
from dashboards.analysis.intervals import Difference, difference
from evaluations.rubrics import Scale

LEVEL = 0.05
LEAST_SPREAD = 0.03  # Of the scale. Differences that happen to be equal are taken to vary this much.
_MOST_BORROWED = 20  # Degrees of freedom. More would add little, and would drown what the cases themselves show.
_FEWEST_FLIPS = 6  # The sign test cannot reach 5% with fewer.
_FEWEST_REPEATS = 2  # On each side, for them alone to show the noise.
_POOLING_LEVEL = 0.01  # Of the F test that the changes vary more than repeats do.
_POWER = 0.8


@dataclass(frozen=True, eq=False)
class Sample:
    """One side's values, each with its case. NaN is a run that lacks the measure."""

    values: Values
    cases: Codes

    def of(self, cases: Codes) -> "Sample":
        """Return the known values of these cases."""
        kept = ~np.isnan(self.values) & np.isin(self.cases, cases)
        return Sample(self.values[kept], self.cases[kept])

    @cached_property
    def scored_cases(self) -> Codes:
        return np.unique(self.cases[~np.isnan(self.values)])

    @property
    def means(self) -> Values:
        """Return each case's mean, in the order of the cases' numbers."""
        return means_by(numbered(self.cases), self.values)

    @property
    def noise(self) -> Noise:
        means = self.means
        return Noise(float(((self.values - means[numbered(self.cases)]) ** 2).sum()), len(self.values) - len(means))


@dataclass(frozen=True)
class Estimate(Difference):
    """A difference between means of cases. `cases` counts those that both sides scored."""

    cases: int = 0
    wins: int = 0  # The cases whose value rose.
    losses: int = 0
    spread: float = 0  # Of one case's change, where the runs are paired.
    is_pass_or_fail: bool = False

    @property
    def change(self) -> float:
        return round(self.after - self.before, 9)

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


def shared_cases(base: Sample, new: Sample) -> Codes:
    return np.intersect1d(base.scored_cases, new.scored_cases)


def paired(
    base: Sample,
    new: Sample,
    scale: Scale | None = None,
    earlier: Noise = NO_NOISE,
    level: float = LEVEL,
    *,
    these_cases_only: bool = False,
) -> Estimate | None:
    """Compare each case with itself. `scale` is a score's, and `earlier` is the noise that other runs showed.

    With `these_cases_only`, cases that changed by different amounts add no doubt, if repeats show that it is no noise.
    """
    from scipy.special import stdtrit

    shared = shared_cases(base, new)
    if not len(shared):
        return None
    base, new = base.of(shared), new.of(shared)
    estimate, changes = _described(base, new), np.round(new.means - base.means, 9)
    if len(shared) < 2:
        return estimate
    flip = _size_of_flip(base, new, scale)
    if flip and len(base.values) == len(new.values) == len(shared):
        low, high = _sign_interval(estimate, level)
        spread = float(changes.std(ddof=1))
        return replace(estimate, low=low * flip, high=high * flip, spread=spread, is_pass_or_fail=True)

    own = Noise(float(((changes - changes.mean()) ** 2).sum()), len(shared) - 1)
    # A change is one mean less another, and each has the noise of a run over its number of repeats.
    share = float(sum((1 / np.bincount(numbered(side.cases))).mean() for side in (base, new)))
    noise = _pooled(own, earlier + base.noise + new.noise, share)
    if these_cases_only and min(base.noise.freedom, new.noise.freedom) >= _FEWEST_REPEATS:
        repeats = base.noise + new.noise
        noise = Noise(repeats.squares * share, repeats.freedom)
    # Passes and fails are often all alike by chance, so half of one flip is added to what was seen.
    variance = (noise.squares + flip**2 / 2) / noise.freedom
    spread = max(sqrt(variance), _least_spread(base, new, scale))
    margin = float(stdtrit(noise.freedom, 1 - level / 2)) * spread / sqrt(len(shared))
    return replace(estimate, low=estimate.change - margin, high=estimate.change + margin, spread=spread)


def unpaired(base: Sample, new: Sample, scale: Scale | None = None, level: float = LEVEL) -> Estimate | None:
    """Compare two samples. Repeats are averaged first, unless all the runs are of one and the same case."""
    base, new = base.of(base.scored_cases), new.of(new.scored_cases)
    if not (len(base.values) and len(new.values)):
        return None
    estimate = _described(base, new)
    is_one_case = len(np.union1d(base.cases, new.cases)) == 1
    before, after = (side.values if is_one_case else side.means for side in (base, new))
    flip = _size_of_flip(Sample(before, base.cases), Sample(after, new.cases), scale)
    if flip and min(len(before), len(after)) > 1:
        top = scale.highest if scale else 1
        low, high = _rates_interval(before == top, after == top, level)
        return replace(estimate, low=low * flip, high=high * flip, is_pass_or_fail=True)
    size = difference(before, after, level=level, least_spread=_least_spread(base, new, scale) / sqrt(2))
    assert size is not None
    return replace(estimate, low=size.low, high=size.high)


def cases_needed(estimate: Estimate) -> int | None:
    """Return how many paired cases would show a change of this size four times in five. None if it is no change."""
    from scipy.special import stdtrit

    if not estimate.change or estimate.low is None:
        return None
    ratio = (estimate.spread / estimate.change) ** 2
    needed = max(estimate.cases + 1, int(7.8 * ratio))  # With the normal's quantiles, which are a little smaller.
    while needed < ratio * float(stdtrit(needed - 1, 1 - LEVEL / 2) + stdtrit(needed - 1, _POWER)) ** 2:
        needed += max(needed // 100, 1)
    if estimate.is_pass_or_fail:
        return max(needed, ceil(_FEWEST_FLIPS * estimate.cases / abs(estimate.wins - estimate.losses)))
    return needed


def _described(base: Sample, new: Sample) -> Estimate:
    """Return the means and the counts, with no interval yet."""
    shared = shared_cases(base, new)
    changes = np.round(new.of(shared).means - base.of(shared).means, 9)
    before, after = float(base.means.mean()), float(new.means.mean())
    spread = float(np.concatenate([base.values, new.values]).std())
    effect = round(after - before, 9) / spread if spread else 0.0
    counts = (len(shared), int((changes > 0).sum()), int((changes < 0).sum()))
    return Estimate(before, after, len(base.values), len(new.values), None, None, effect, *counts)


def _size_of_flip(base: Sample, new: Sample, scale: Scale | None) -> float:
    """Return the distance from a fail to a pass if every value is one or the other, and otherwise 0."""
    ends = scale or Scale(0, 1)
    return ends.span if np.isin(np.concatenate([base.values, new.values]), (ends.lowest, ends.highest)).all() else 0


def _least_spread(base: Sample, new: Sample, scale: Scale | None) -> float:
    if scale:
        return LEAST_SPREAD * scale.span
    values = np.concatenate([base.values, new.values])
    return max(LEAST_SPREAD * float(np.abs(values).mean()), 0.5 if (values == values.round()).all() else 0)


def _pooled(own: Noise, repeats: Noise, share: float) -> Noise:
    """Add what repeats show of the noise to what the changes show, unless the changes plainly vary more."""
    from scipy.special import fdtri

    freedom, variance = min(repeats.freedom, _MOST_BORROWED), repeats.variance * share
    if not freedom or own.variance > variance * fdtri(own.freedom, freedom, 1 - _POOLING_LEVEL):
        return own
    return own + Noise(variance * freedom, freedom)


def _exact_interval(count: int, total: int, level: float) -> tuple[float, float]:
    """Return Clopper and Pearson's interval. `scipy.stats` has it too, but takes most of a second to import."""
    from scipy.special import betaincinv

    low = betaincinv(count, total - count + 1, level / 2) if count else 0
    high = betaincinv(count + 1, total - count, 1 - level / 2) if count < total else 1
    return float(low), float(high)


def _sign_interval(estimate: Estimate, level: float) -> tuple[float, float]:
    """Return an interval for the change in the pass rate. It leaves out zero just when McNemar's exact test does."""
    flips = estimate.wins + estimate.losses
    flip_rates = _exact_interval(flips, estimate.cases, level)
    won = _exact_interval(estimate.wins, flips, level) if flips else (0, 1)
    rate = flips / estimate.cases or flip_rates[1]
    low, high = (2 * share - 1 for share in won)
    # Where every flip went one way, all the doubt on that side is about how many cases flip.
    return low * (rate if estimate.wins else flip_rates[1]), high * (rate if estimate.losses else flip_rates[1])


def _rates_interval(before: Values, after: Values, level: float) -> tuple[float, float]:
    """Return an interval for the difference of two pass rates, by Newcombe's sum of their exact intervals."""
    first, second = float(before.mean()), float(after.mean())
    first_low, first_high = _exact_interval(int(before.sum()), len(before), level)
    second_low, second_high = _exact_interval(int(after.sum()), len(after), level)
    change = second - first
    return change - hypot(second - second_low, first_high - first), change + hypot(
        second_high - second, first - first_low
    )
