"""Does for a long stretch what `permutation` does for a short one, from formulas, in time that grows with its length.

A window's mean becomes the signed root of its likelihood ratio, which is close to normal even where the values are
lopsided, as a criterion that is nearly always 10 is. Siegmund's approximations give the chance of the largest.
"""

from math import exp, pi, sqrt

import numpy as np

from dashboards.analysis.shifts.segments import EPISODE_LEVEL, MIN_SEGMENT, STEP_LEVEL, Values, widths, window_sums

_TILTS = np.concatenate([-np.geomspace(60, 0.002, 80), [0], np.geomspace(0.002, 60, 80)])


class _Stretch:
    def __init__(self, scaled: Values) -> None:
        self.size, self.sums = len(scaled), scaled.cumsum()
        bins = ((scaled - scaled.min()) * (255 / np.ptp(scaled))).astype(np.intp)
        counts = np.bincount(bins)
        levels, shares = np.bincount(bins, scaled)[counts > 0] / counts[counts > 0], counts[counts > 0] / self.size
        powers = np.outer(_TILTS, levels)
        top = powers.max(axis=1)
        weights = shares * np.exp(powers - top[:, None])
        self._means = np.maximum.accumulate(weights @ levels / weights.sum(axis=1))
        rates = _TILTS * self._means - top - np.log(weights.sum(axis=1))
        self._roots = np.sign(_TILTS) * np.sqrt(2 * np.maximum(rates, 0))

    def scores(self, sums: Values, lengths: Values) -> Values:
        """Return how far windows of these sums and lengths stand from the rest, in standard errors."""
        fewer = np.minimum(lengths, self.size - lengths)
        means = np.where(lengths == fewer, sums, -sums) / fewer  # All the values sum to 0.
        roots = np.abs(np.interp(means, self._means, self._roots))
        result: Values = roots * np.sqrt(fewer * self.size / (self.size - fewer))
        return result

    def step(self) -> tuple[int, float]:
        before = np.arange(MIN_SEGMENT, self.size - MIN_SEGMENT + 1, dtype=float)
        scores = self.scores(self.sums[MIN_SEGMENT - 1 : self.size - MIN_SEGMENT], before)
        best = int(scores.argmax())
        # The roots pick the neighbourhood. Within it, least squares treats both sides alike.
        reach = min(best, len(scores) - 1 - best) // 4
        near = np.arange(best - reach, best + reach + 1) + MIN_SEGMENT
        fits = self.sums[near - 1] ** 2 / (near * (self.size - near))
        return int(near[fits.argmax()]), float(scores[best])

    def episode(self) -> tuple[list[int], float]:
        extremes = []
        for width in widths(self.size):
            sums = window_sums(self.sums, width)
            starts = np.array([sums.argmin(), sums.argmax()])
            scores = self.scores(sums[starts], np.full(2, float(width)))
            start = MIN_SEGMENT + int(starts[scores.argmax()])
            extremes.append(([start, start + width], float(scores.max())))
        return max(extremes, key=lambda pair: pair[1])


def best_cut(scaled: Values) -> int:
    return _Stretch(scaled).step()[0]


def split(scaled: Values, shrink: float = 1) -> list[int]:
    stretch, size = _Stretch(scaled), len(scaled)
    cut, score = stretch.step()
    # Cuts are alike from either end, and only those near one differ much from their neighbours.
    places = np.geomspace(MIN_SEGMENT, size / 2, 65)
    if _chance(score * shrink, size / (places[:-1] * (size - places[:-1])) / 2, 2 * np.diff(places)) < STEP_LEVEL:
        return [cut]
    edges, score = stretch.episode()
    lengths = np.array(widths(size), dtype=float)
    chance = _chance(score * shrink, size / (lengths * (size - lengths)), size - lengths)
    return edges if chance < EPISODE_LEVEL else []


def _chance(score: float, decays: Values, places: Values) -> float:
    """That any of many normal scores is this far from 0. From each of `places` to the next, correlation `decays`."""
    from scipy.special import ndtr

    if score < 2:  # The formula holds only in the tail.
        return 1
    half = score * np.sqrt(2 * decays) / 2
    overshoot = (ndtr(half) - 0.5) / half / (half * ndtr(half) + np.exp(-(half**2) / 2) / sqrt(2 * pi))
    return 2 * score * exp(-(score**2) / 2) / sqrt(2 * pi) * float((places * decays * overshoot).sum())
