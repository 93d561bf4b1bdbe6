"""Which groups of texts are most alike. It only ever suggests: no score is safe to merge on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_KEPT = 20  # Spare neighbours, for when people have rejected the nearest.
_BLOCK = 250  # Rows at a time, which bounds the memory.


@dataclass(frozen=True)
class Method:
    name: str
    vectors: Callable[[Sequence[str]], list[Any]]  # One or more matrices of unit rows, whose cosines are averaged.
    likely: float  # From here up, a pair is shown as a likely repeat.
    has_hubs: bool = False  # Embeddings put some vague texts near everything, and those must be marked down.


def tfidf_vectors(texts: Sequence[str]) -> list[Any]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    # Words catch shared terms. Pieces of words catch "download" in "downloader", and scripts without spaces.
    words = TfidfVectorizer(token_pattern=r"[^\W\d_]{2,}", stop_words="english", sublinear_tf=True)
    pieces = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    padded = [*(text.replace("_", " ") for text in texts), "placeholder"]  # So that neither vocabulary is empty.
    return [vectorizer.fit_transform(padded)[:-1] for vectorizer in (words, pieces)]


TFIDF = Method("TF-IDF", tfidf_vectors, 0.3)


def neighbours(texts: tuple[tuple[int, str], ...], method: Method = TFIDF) -> dict[int, list[tuple[int, float]]]:
    """Return, for each group, the nearest others, best first. `texts` pairs a group with each of its texts."""
    ordered = sorted(texts)
    groups, starts = np.unique([group for group, _ in ordered], return_index=True)
    if len(groups) < 2:
        return {}
    by_group = {}
    for index, row in enumerate(_group_rows(method.vectors([text for _, text in ordered]), starts)):
        row[index] = 0
        near = np.flatnonzero(row >= np.partition(row, -min(_KEPT, len(row)))[-min(_KEPT, len(row))])
        nearest = near[np.argsort(-row[near], kind="stable")[:_KEPT]]
        by_group[int(groups[index])] = [(int(groups[other]), float(row[other])) for other in nearest if row[other] > 0]
    return _without_hubs(by_group) if method.has_hubs else by_group


def _without_hubs(found: dict[int, list[tuple[int, float]]]) -> dict[int, list[tuple[int, float]]]:
    """Cross-domain similarity local scaling: rank by likeness, less half the other's likeness to its ten nearest."""
    crowding = {group: sum(score for _, score in nearest[:10]) / 10 for group, nearest in found.items()}
    return {group: sorted(pairs, key=lambda p: crowding[p[0]] / 2 - p[1]) for group, pairs in found.items()}


def _group_rows(matrices: list[Any], starts: Any) -> Iterator[Any]:
    """Yield each group's likeness to every group: that of their closest two texts."""
    edges = [*starts, matrices[0].shape[0]]
    for first in range(0, len(starts), _BLOCK):
        block = edges[first : first + _BLOCK + 1]
        cosines = np.mean([_cosines(matrix[block[0] : block[-1]], matrix) for matrix in matrices], axis=0)
        by_column = np.maximum.reduceat(cosines, starts, axis=1)
        yield from np.maximum.reduceat(by_column, np.array(block[:-1]) - block[0], axis=0)


def _cosines(some: Any, every: Any) -> Any:
    if isinstance(some, np.ndarray):
        return some @ every.T
    if some.shape[0] > _BLOCK:  # Merged groups can have many texts.
        return np.vstack([_cosines(some[start : start + _BLOCK], every) for start in range(0, some.shape[0], _BLOCK)])
    used = np.unique(some.indices)  # Nearly all pairs share something, so a dense product is quicker.
    return (every[:, used] @ some[:, used].T.toarray(order="C")).T
