"""Gathers the evidence on an analysis: its results, methodology, code and data. No Django."""

from evaluations.core.evidence import Examined
from evaluations.core.files import Folder
from evaluations.evaluators.result.options import Rerun

__all__ = ["Rerun", "examine"]


def examine(folder: Folder, rerun: Rerun | None = None) -> Examined:
    """Nothing is executed without `rerun`. Raises `Refusal` for no results, or an interpreter that is not there."""
    from evaluations.evaluators.result.assembly import assemble

    return assemble(folder, rerun)
