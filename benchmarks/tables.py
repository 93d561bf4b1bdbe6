"""Markdown tables of figures against their targets, printed a row at a time."""

import math
import sys
from collections.abc import Sequence


def note(text: str) -> None:
    """Progress, kept out of the tables."""
    print(f"... {text}", file=sys.stderr, flush=True)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def head(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|", flush=True)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1000)} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def times(ratio: float) -> str:
    return f"{figure(ratio)}×"


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def at_least(ratio: float, target: float) -> tuple[str, str, str]:
    return times(ratio), f"≥ {times(target)}", verdict(ratio >= target)


def at_most(ratio: float, target: float) -> tuple[str, str, str]:
    return times(ratio), f"≤ {times(target)}", verdict(ratio <= target)


def percentile(values: Sequence[float], percent: int) -> float:
    """By nearest rank, so it is a value that was seen."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]
