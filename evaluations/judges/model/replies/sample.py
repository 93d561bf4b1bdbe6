from dataclasses import dataclass

from evaluations.core.report import Score


@dataclass(frozen=True)
class Sample:
    """One checked grading of every criterion."""

    scores: dict[str, Score]
    dropped: dict[str, int]  # Quotations that were not in what was sent, by criterion.
    input_tokens: int = 0  # Over all its tries.
    output_tokens: int = 0
    cached: bool = False
    invented: tuple[str, ...] = ()  # The entities that it says do not exist.
