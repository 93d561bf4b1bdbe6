"""A language model as the judge. Importing this is cheap, and works without the `judge` extra. No Django."""

from evaluations.judges.model.config import Config
from evaluations.judges.model.errors import JudgeFailed
from evaluations.judges.model.judging import judge

__all__ = ["Config", "JudgeFailed", "judge"]
