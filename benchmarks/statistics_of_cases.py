"""How often comparisons, shifts and fix verdicts are right when cases differ by a standard deviation of 1.0."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from dashboards.analysis import fixes
from dashboards.analysis.cases import paired
from dashboards.analysis.cases.levels import Codes, Noise, Values, mostly_recur, noise_in
from dashboards.analysis.shifts.changepoints import changepoints
from evaluations.rubrics import OUT_OF_TEN

# A title, what measures it, the number of trials, and the range that it must stay in.
Row = tuple[str, Callable[[Generator, int], float], int, float, float]
NEAR = 3  # A step counts as found only if a shift starts within this many runs of it.


def scores_of(chance: Generator, levels: Values, noise: float = 0.5) -> Values:
    """Return one run's score at each level. 3% of runs are 1.5 to 3.5 lower."""
    outliers = (chance.random(len(levels)) < 0.03) * chance.uniform(1.5, 3.5, len(levels))
    return np.round(levels + chance.normal(0, noise, len(levels)) - outliers, 1)


def _earlier(chance: Generator, levels: Values, repeats: int, noise: float) -> Noise:
    """Return what an earlier version shows of the noise, if its cases were run this many more times in all."""
    cases = np.arange(len(levels) + repeats) % len(levels)
    return noise_in(scores_of(chance, levels[cases], noise), cases, np.zeros_like(cases))


def called(
    chance: Generator,
    trials: int,
    *,
    cases: int,
    gain: float = 0,
    noise: float = 0.5,
    repeats: int = 0,
    earlier_noise: float | None = None,
) -> float:
    """Return the share of comparisons that find the gain, or with no gain that are called better or worse."""
    hits, codes = 0, np.arange(cases)
    for _ in range(trials):
        levels = chance.normal(6, 1, cases)
        base, new = (paired.Sample(scores_of(chance, levels + step, noise), codes) for step in (0, gain))
        earlier = _earlier(chance, levels, repeats, earlier_noise or noise)
        estimate = paired.paired(base, new, OUT_OF_TEN, earlier)
        assert estimate is not None
        hits += estimate.is_clear and (not gain or estimate.change > 0)
    return hits / trials


def suites_called(chance: Generator, trials: int, *, cases: int, tries: tuple[int, int] = (1, 1)) -> float:
    """Return the share of unchanged pass-or-fail suites that are called better or worse. Each side has its `tries`."""
    hits = 0
    for _ in range(trials):
        rates, sides = chance.beta(2, 1, cases), []
        for count in tries:
            codes = np.tile(np.arange(cases), count)
            sides.append(paired.Sample(np.where(chance.random(len(codes)) < rates[codes], 10.0, 0.0), codes))
        estimate = paired.paired(sides[0], sides[1], OUT_OF_TEN)
        hits += estimate is not None and estimate.is_clear
    return hits / trials


def _cuts(values: Values, cases: Codes) -> tuple[int, ...]:
    return changepoints(values, cases if mostly_recur(cases) else None)


def drifting_shifts(chance: Generator, trials: int, *, cases: int, is_allowed_for: bool = True) -> float:
    """Return the false shifts per 60 runs, as the mix moves from the easiest cases to the hardest."""
    total = 0
    for _ in range(trials):
        levels = np.sort(chance.normal(7, 1, cases))[::-1]
        places = np.linspace(0, cases - 1, 60) + chance.normal(0, cases / 6, 60)
        codes = np.clip(places.round(), 0, cases - 1).astype(np.intp)
        values = scores_of(chance, levels[codes])
        total += len(_cuts(values, codes) if is_allowed_for else changepoints(values))
    return total / trials


def sorted_suite_shifts(chance: Generator, trials: int, *, cases: int, rounds: int) -> float:
    """Return the false shifts in a suite that is listed from easy to hard, and run several times."""
    total, codes = 0, np.tile(np.arange(cases), rounds)
    for _ in range(trials):
        total += len(_cuts(scores_of(chance, np.sort(chance.normal(7, 1, cases))[::-1][codes]), codes))
    return total / trials


def steps_found(chance: Generator, trials: int, *, step: float, before: int, after: int) -> float:
    """Return the share of steps found among five cases that take turns."""
    hits, codes = 0, np.arange(before + after) % 5
    for _ in range(trials):
        levels = chance.normal(7, 1, 5)[codes] - step * (np.arange(len(codes)) >= before)
        hits += any(abs(cut - before) <= NEAR for cut in _cuts(scores_of(chance, levels), codes))
    return hits / trials


def fixes_improved(
    chance: Generator,
    trials: int,
    *,
    cases: int,
    gain: float = 0,
    counts: bool = False,
    most_after: int = 20,
    rounds: int = 1,
) -> float:
    """Return the share of fixes called improved at any look. The cases take turns, `rounds` times before the fix."""
    hits = 0
    start = cases * rounds
    codes = np.arange(start + min(most_after, fixes.most_after(start))) % cases
    for _ in range(trials):
        levels = chance.normal(6, 1, cases)[codes] + gain * (np.arange(len(codes)) >= start)
        values = chance.poisson(np.exp(levels / 2 - 2.4)).astype(float) if counts else scores_of(chance, levels)
        base = paired.Sample(values[:start], codes[:start])
        for end in range(start + 2, len(codes) + 1):
            new = paired.Sample(values[start:end], codes[start:end])
            scale = None if counts else OUT_OF_TEN
            estimate = paired.paired(base, new, scale, level=fixes.PAIRED_LEVEL, these_cases_only=True)
            if estimate and estimate.is_clear and (estimate.change < 0 if counts else estimate.change > 0):
                hits += 1
                break
    return hits / trials


def rows() -> list[Row]:
    table: list[Row] = []
    for cases, repeats, least in ((3, 0, 0), (5, 0, 0.5), (8, 0, 0.75), (3, 13, 0), (5, 13, 0.6), (8, 13, 0)):
        measure = partial(called, cases=cases, gain=1.0, repeats=repeats)
        table.append((f"Gain of 1.0 found: {cases} cases, {repeats} earlier repeats", measure, 5000, least, 1))
    for noise, most in ((0.3, 0.08), (0.5, 0.06), (0.8, 0.08)):
        for cases in (3, 5, 8, 20, 100, 500):
            for repeats in (0, 13):
                measure = partial(called, cases=cases, noise=noise, repeats=repeats)
                table.append((f"False change: noise {noise}, {cases} cases, {repeats} repeats", measure, 5000, 0, most))
    changed_noise = partial(called, cases=5, noise=0.8, repeats=13, earlier_noise=0.3)
    table.append(("False change: noise 0.8 now, but 0.3 in 13 repeats", changed_noise, 5000, 0, 1))
    for cases in (3, 8, 20, 100, 500):
        for tries in ((1, 1), (1, 3), (3, 3)):
            title = f"False change: pass or fail, {cases} cases, {tries[0]} and {tries[1]} tries"
            table.append((title, partial(suites_called, cases=cases, tries=tries), 3000, 0, 0.06))
    for cases in (3, 6, 12, 25):
        table.append((f"False shifts: a drifting mix of {cases}", partial(drifting_shifts, cases=cases), 2000, 0, 0.02))
    ignoring = partial(drifting_shifts, cases=6, is_allowed_for=False)
    table.append(("The same mix of 6, if cases were ignored", ignoring, 300, 0, 9))
    for cases, rounds in ((30, 2), (10, 6), (300, 2)):
        suite = partial(sorted_suite_shifts, cases=cases, rounds=rounds)
        table.append((f"False shifts: {cases} cases from easy to hard, {rounds} times", suite, 2000, 0, 0.02))
    for step, before, after, least in ((1.0, 40, 10, 0.73), (1.5, 40, 5, 0.8), (1.0, 10, 10, 0)):
        found = partial(steps_found, step=step, before=before, after=after)
        table.append((f"{step} step found among 5 cases: {before} before, {after} after", found, 2000, least, 1))
    for cases, rounds in ((3, 1), (5, 1), (10, 1), (2, 5), (3, 3), (5, 2)):
        fix, paired_on = partial(fixes_improved, cases=cases, rounds=rounds), f"{cases} cases, {rounds} times before"
        table += [
            (f"False 'improved' on scores: {paired_on}", fix, 1000, 0, 0.05),
            (f"False 'improved' on counts: {paired_on}", partial(fix, counts=True), 1000, 0, 0.05),
            (f"Gain of 1.0 after one more round: {paired_on}", partial(fix, gain=1.0, most_after=cases), 1000, 0, 1),
            (f"Gain of 1.0 by the last look: {paired_on}", partial(fix, gain=1.0), 1000, 0, 1),
        ]
    return table
