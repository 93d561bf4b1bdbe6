"""How often shift detection and fix verdicts are right, on simulated scores."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks import statistics_of_cases
from benchmarks.statistics_of_cases import NEAR
from dashboards.analysis import fixes
from dashboards.analysis.shifts.changepoints import MIN_RUNS, changepoints
from dashboards.analysis.shifts.segments import Values

SEED = 1


def scores(chance: Generator, runs: int, carry: float = 0.0) -> Values:
    """Reflect-like: a level of 7.2, a deviation of 0.5, and 3% of runs 1.5 to 3.5 lower."""
    noise = chance.normal(0, 0.5, runs)
    for index in range(1, runs if carry else 0):
        noise[index] = carry * noise[index - 1] + np.sqrt(1 - carry**2) * noise[index]
    outliers = (chance.random(runs) < 0.03) * chance.uniform(1.5, 3.5, runs)
    return np.round(7.2 + noise - outliers, 1)


def false_shifts(chance: Generator, trials: int, carry: float = 0.0) -> float:
    return sum(len(changepoints(scores(chance, 60, carry))) for _ in range(trials)) / trials


def long_alarms(chance: Generator, trials: int, runs: int, *, lopsided: bool = False) -> float:
    """The share of unchanged series that show a shift. A lopsided one is 10, but 6 in 3% of runs."""
    series = (10 - 4.0 * (chance.random(runs) < 0.03) if lopsided else scores(chance, runs) for _ in range(trials))
    return sum(bool(changepoints(values)) for values in series) / trials


def ever_alarms(chance: Generator, trials: int) -> float:
    series = (scores(chance, 60) for _ in range(trials))
    return sum(any(changepoints(values[:n]) for n in range(MIN_RUNS, 61)) for values in series) / trials


def found(chance: Generator, trials: int, step: float, *lengths: int) -> float:
    """Every second stretch is `step` lower. Gives the share of series in which each edge is found."""
    levels = np.repeat([-step * (index % 2) for index in range(len(lengths))], lengths)
    hits = 0
    for _ in range(trials):
        cuts = changepoints(scores(chance, len(levels)) + levels)
        hits += all(any(abs(cut - edge) <= NEAR for cut in cuts) for edge in np.cumsum(lengths)[:-1])
    return hits / trials


def ever_improved(
    chance: Generator, trials: int, gain: float = 0.0, *, counts: bool = False, runs_before: int = fixes.WINDOW
) -> float:
    """The share of fixes that are called improved at any look, with a look after every run."""
    hits, runs = 0, runs_before + fixes.most_after(runs_before)
    for _ in range(trials):
        values = (chance.poisson(2, runs) if counts else scores(chance, runs)).tolist()
        before, after = values[:runs_before], [round(value + gain, 1) for value in values[runs_before:]]
        looks = range(1, len(after) + 1)
        hits += any(fixes.verdict(before, after[:n], lower_is_better=counts) == fixes.IMPROVED for n in looks)
    return hits / trials


def fix_rows() -> list[tuple[str, Callable[[int], float], int, float, float]]:
    def measure(trials: int, **options: Any) -> float:
        return ever_improved(np.random.default_rng(SEED), trials, **options)

    rows: list[tuple[str, Callable[[int], float], int, float, float]] = []
    for runs in range(fixes.FEWEST_BEFORE, fixes.WINDOW + 1):
        on_scores = partial(measure, runs_before=runs)
        rows += [
            (f"False 'improved' on scores, {runs} runs before", on_scores, 5000, 0, 0.05),
            (f"False 'improved' on counts, {runs} runs before", partial(on_scores, counts=True), 2000, 0, 0.05),
            (f"'Improved' for a true gain of 1.0, {runs} runs before", partial(on_scores, gain=1.0), 2000, 0, 1),
        ]
    return rows


def main() -> None:
    def chance() -> Generator:
        return np.random.default_rng(SEED)

    # Each has its trials, and the range that it must stay in.
    rows: tuple[tuple[str, Callable[[int], float], int, float, float], ...] = (
        ("False shifts per 60 unchanged runs, one look", lambda n: false_shifts(chance(), n), 5000, 0, 0.02),
        ("Unchanged series that ever alarm, looking after every run", lambda n: ever_alarms(chance(), n), 1000, 0, 1),
        ("False shifts per 60 runs with lag-1 correlation 0.3", lambda n: false_shifts(chance(), n, 0.3), 2000, 0, 9),
        ("1.0 step found: 40 runs before, 10 after", lambda n: found(chance(), n, 1.0, 40, 10), 2000, 0.73, 1),
        ("1.5 step found: 40 before, 5 after", lambda n: found(chance(), n, 1.5, 40, 5), 2000, 0.8, 1),
        ("1.0 step found: 10 before, 10 after", lambda n: found(chance(), n, 1.0, 10, 10), 2000, 0, 1),
        ("0.5 step found: 40 before, 10 after", lambda n: found(chance(), n, 0.5, 40, 10), 2000, 0, 1),
        ("1.5 dip of 10 runs in 60, both edges found", lambda n: found(chance(), n, 1.5, 25, 10, 25), 1000, 0, 1),
        ("Unchanged series of 1,000 that show a shift", lambda n: long_alarms(chance(), n, 1000), 5000, 0, 0.01),
        ("The same, if lopsided", lambda n: long_alarms(chance(), n, 1000, lopsided=True), 5000, 0, 0.01),
        ("Unchanged series of 100,000 that show a shift", lambda n: long_alarms(chance(), n, 100_000), 1000, 0, 0.015),
        ("1.0 step found: 1,000 runs before, 10 after", lambda n: found(chance(), n, 1.0, 1000, 10), 2000, 0.6, 1),
        *fix_rows(),
        *(
            (title, partial(measure, chance()), trials, least, most)
            for title, measure, trials, least, most in statistics_of_cases.rows()
        ),
    )
    missed = False
    for title, measure, trials, least, most in rows:
        figure = measure(trials)
        missed |= not least <= figure <= most
        print(
            f"{title:<60}{figure:7.3f}  {trials:>5} trials{'' if least <= figure <= most else '  MISSED'}", flush=True
        )
    if missed:
        sys.exit(1)
