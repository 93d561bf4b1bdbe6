"""Numbers as people would say them: 1.26M, 0.04. These are built in, so templates need no {% load %}."""

from math import floor, log10
from typing import Any

from django import template

register = template.Library()
_UNITS = (("T", 10**12), ("B", 10**9), ("M", 10**6))
_DIGITS, _MOST_DIGITS = 3, 9


@register.filter
def figure(number: float | None, digits: int = _DIGITS) -> str:
    """Return a number to a few significant digits. Under a million, its whole part is never rounded."""
    if number is None or number != number:
        return "–"
    if abs(number) >= 1e15 or 0 < abs(number) < 1e-6:
        return f"{number:.{digits}g}".replace("-", "−", number < 0)
    unit, size = next((pair for pair in _UNITS if abs(number) >= pair[1] * (1 - 5 / 10 ** (digits + 1))), ("", 1))
    scaled = abs(number) / size
    places = max(digits - 1 - floor(log10(scaled)), 0) if scaled else 0
    text = f"{scaled:,.{places}f}"
    return f"{'−' if number < 0 else ''}{text.rstrip('0').rstrip('.') if places else text}{unit}"


@register.filter
def step(change: float | str | None) -> str:
    """Return a change with its sign."""
    rounded = round(change, 12) if isinstance(change, int | float) else None  # A float's last bits are no change.
    return f"{'+' if rounded and rounded > 0 else ''}{figure(rounded, _DIGITS if abs(rounded or 0) >= 1 else 2)}"


@register.filter
def apart(values: list[Any]) -> list[str]:
    """Return values as texts, with as many digits as it takes for those that differ to look different."""
    numbers = {round(value, 12) for value in values if isinstance(value, int | float)}
    digits = _DIGITS
    while digits < _MOST_DIGITS and len({figure(number, digits) for number in numbers}) < len(numbers):
        digits += 1
    return [value if isinstance(value, str) else figure(value, digits) for value in values]


@register.filter
def sides(size: Any) -> list[str]:
    """Return the `before` and the `after` of a change, which a measure that one side lacks does not have."""
    return apart([size.before, size.after] if size else [None, None])
