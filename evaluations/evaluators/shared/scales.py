"""From a measurement to a number between 0 and 1."""


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def ramp(value: float, worst: float, best: float) -> float:
    """0 at `worst` and beyond, 1 at `best` and beyond, and a straight line between."""
    return min(1.0, max(0.0, (value - worst) / (best - worst)))
