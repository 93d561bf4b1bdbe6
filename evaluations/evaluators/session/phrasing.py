"""The parts that findings are written from."""

from collections.abc import Collection, Iterable, Sequence

from evaluations.text.phrasing import first_few


def some(names: Sequence[object], most: int = 3) -> str:
    return first_few(names, most, 60)


def aside(names: Sequence[object], label: str = "") -> str:
    """Examples in brackets, to end a sentence with, or nothing."""
    return f" ({label}{some(names)})" if names else ""


def lines(numbers: Collection[int], file: str = "report.md") -> str:
    return f"{file} line{'s' * (len(set(numbers)) > 1)} {some(sorted(set(numbers)))}"


def sentences(parts: Iterable[str]) -> str:
    return " ".join(filter(None, parts))
