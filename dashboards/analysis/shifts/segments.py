"""What both tests of a stretch of values share."""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

MIN_SEGMENT = 3
STEP_LEVEL = 0.005
EPISODE_LEVEL = 0.002  # A drop and its recovery cancel out in any single cut, so the pair is looked for too.
_CLIP = 2.5


def standardised(values: Values) -> Values:
    """Outliers pulled in, then scaled to a mean of 0 and a deviation of 1."""
    middle = np.median(values)
    reach = _CLIP * np.abs(values - middle).mean()
    clipped = np.clip(values, middle - reach, middle + reach)
    spread = clipped.std()
    return (clipped - clipped.mean()) / spread if spread > 1e-9 else np.zeros(len(values))


def widths(size: int) -> list[int]:
    return sorted({int(width) for width in np.geomspace(MIN_SEGMENT + 1, size - 2 * MIN_SEGMENT, 16).round()})


def window_sums(sums: Values, width: int) -> Values:
    """Return, from running sums, the sum of each window that leaves a segment on both sides."""
    end = sums.shape[-1] - MIN_SEGMENT
    return sums[..., MIN_SEGMENT - 1 + width : end] - sums[..., MIN_SEGMENT - 1 : end - width]
