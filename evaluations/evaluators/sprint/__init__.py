"""Tries a sprint contract on a running web app, in a real browser. It approves only what it proved."""

from collections.abc import Callable

from evaluations.evaluators.sprint.contract import Contract, read_contract
from evaluations.evaluators.sprint.options import Options
from evaluations.evaluators.sprint.steps import GRAMMAR
from evaluations.evidence import Examined

__all__ = ["GRAMMAR", "Contract", "Options", "examine", "read_contract"]


def examine(contract: Contract, options: Options, on_step: Callable[[str], None] = lambda _: None) -> Examined:
    """`on_step` hears of each step as it ends, in the caller's thread. What it raises stops the examination."""
    from evaluations.evaluators.sprint import running  # Playwright is slow to import.

    return running.examine(contract, options, on_step)
