"""Counts, lists and long texts, as they stand in a sentence. No Django."""

from collections.abc import Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Sequence[object], most: int, width: int) -> str:
    """Return the first few names. Each is put on one line, and cut to `width`."""
    shown = ", ".join(" ".join(str(name).split())[:width] for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"
