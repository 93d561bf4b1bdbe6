"""Whether one text looks like an edit of another."""

import math

_PIECE, _LONGEST = 12, 50_000
_LEAST_SHARED = 0.4


def are_alike(one: str, other: str) -> bool:
    """Compare runs of characters, which needs no word boundaries and so holds in any language."""
    first, second = _pieces(one), _pieces(other)
    return bool(first and second) and len(first & second) >= _LEAST_SHARED * math.sqrt(len(first) * len(second))


def _pieces(text: str) -> set[str]:
    plain = " ".join(text[:_LONGEST].casefold().split())
    return {plain[start : start + _PIECE] for start in range(max(len(plain) - _PIECE, 0) + 1)} if plain else set()
