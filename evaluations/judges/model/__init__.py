"""A language model as the judge. Importing this is cheap, and works without the `judge` extra. No Django."""

from evaluations.judges.model.config import Config
from evaluations.judges.model.errors import JudgeFailed
from evaluations.judges.model.judging import judge
from evaluations.judges.model.steps import interpret

__all__ = ["Config", "JudgeFailed", "interpret", "judge"]
