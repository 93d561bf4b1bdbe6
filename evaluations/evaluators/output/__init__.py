"""Gathers the evidence on one piece of code, report, plan or table. No Django."""

from evaluations.core.evidence import Examined
from evaluations.core.files import File


def examine(file: File, type: str = "") -> Examined:
    """Examine an output. `type` is a key of `rubrics.critic.TYPES`, or empty to detect it. An empty or binary file is a
    `Refusal`.
    """
    # The scanner and the parsers take a while to load, and most commands never need them.
    from evaluations.evaluators.output import examination

    return examination.examine(file, type)
