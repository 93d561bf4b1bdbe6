from collections.abc import Iterator
from contextlib import contextmanager

from evaluations.core.errors import Refusal


class JudgeFailed(Refusal):
    """The model gave no usable grading. The message says why, and what to do."""


class PassingFault(Exception):
    """The same request may succeed later."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait  # Seconds, where the server named them.


class Malformed(Exception):
    """A reply that does not fit the schema. The message goes back to the model, so it holds none of the reply."""


@contextmanager
def needing_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = 'In Evalsite\'s folder, run: pip install ".[judge]"'
        raise JudgeFailed(f"The model judge needs the `judge` extra, which is not installed. {advice}") from error
