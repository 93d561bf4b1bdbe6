"""Splits scores into what their cases explain, what their groups explain, and noise."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Codes = NDArray[np.intp]  # A number for each value's case or group.


@dataclass(frozen=True)
class Noise:
    """How much repeats of one case differ, as a sum of squares and its degrees of freedom."""

    squares: float = 0
    freedom: int = 0

    def __add__(self, other: "Noise") -> "Noise":
        return Noise(self.squares + other.squares, self.freedom + other.freedom)

    @property
    def variance(self) -> float:
        return self.squares / self.freedom if self.freedom else 0


NO_NOISE = Noise()


@dataclass(frozen=True, eq=False)
class Fit:
    adjusted: Values  # Each value, less how much easier its case is than the average one.
    chains: Codes  # The same for values whose groups are linked by shared cases. Only those can be compared.
    noise: Noise


def numbered(keys: NDArray[np.generic]) -> Codes:
    """Return a number for each key, from 0 up with no gaps."""
    return np.unique(keys, return_inverse=True)[1]


def means_by(codes: Codes, values: Values) -> Values:
    """Return the mean of the values with each code. The codes must have no gaps."""
    return np.bincount(codes, values) / np.bincount(codes)


def fit(values: Values, cases: Codes, groups: Codes) -> Fit:
    """Fit each value as its case's effect plus its group's, by least squares. A group is a version, or a level."""
    from scipy.sparse import coo_array, csgraph, linalg

    cases, groups = numbered(cases), numbered(groups)
    case_count, size = cases.max() + 1, cases.max() + groups.max() + 2
    rows, columns = np.tile(np.arange(len(values)), 2), np.concatenate([cases, case_count + groups])
    # Columns of equal length make the solver converge in a few steps, however uneven the counts.
    scales = 1 / np.sqrt(np.bincount(columns))
    design = coo_array((scales[columns], (rows, columns)), shape=(len(values), size)).tocsr()
    solution = linalg.lsqr(design, values, atol=1e-12, btol=1e-12, iter_lim=4 * size + 100)[0]
    links = coo_array((np.ones(len(values)), (cases, case_count + groups)), shape=(size, size))
    chain_count, chains = csgraph.connected_components(links, directed=False)

    ease, case_chains = (solution * scales)[:case_count], chains[:case_count]
    ease -= means_by(case_chains, ease)[case_chains]
    squares = float(((values - design @ solution) ** 2).sum())
    return Fit(values - ease[cases], case_chains[cases], Noise(squares, int(len(values) - size + chain_count)))


def noise_in(values: Values, cases: Codes, versions: Codes) -> Noise:
    """Return the noise that is left when cases and versions are allowed for. Missing values are left out."""
    known = ~np.isnan(values)
    if len(np.unique(cases[known])) == known.sum():
        return NO_NOISE
    return fit(values[known], cases[known], versions[known]).noise


def recurring(cases: Codes) -> NDArray[np.bool_]:
    """Return, for each run, whether another has its case."""
    codes = numbered(cases)
    return np.bincount(codes)[codes] > 1


def mostly_recur(cases: Codes) -> bool:
    """Return whether there are several cases, and enough of their runs repeat one to learn how hard each is."""
    return len(cases) > 0 and bool((cases != cases[0]).any() and recurring(cases).mean() >= 0.5)
