"""Tries a sprint contract on a running web app, in a real browser. It approves only what it proved."""

from collections.abc import Callable

from evaluations.core.evidence import Examined
from evaluations.evaluators.sprint.contract.reading import Contract, read_contract
from evaluations.evaluators.sprint.contract.steps import GRAMMAR
from evaluations.evaluators.sprint.options import Options

__all__ = ["GRAMMAR", "Contract", "Options", "examine", "read_contract"]


def examine(contract: Contract, options: Options, on_step: Callable[[str], None] = lambda _: None) -> Examined:
    """Try the contract on the app, and return the evidence.

    `on_step` is called as each step ends, in the caller's thread. What it raises stops the examination.
    """
    from evaluations.evaluators.sprint import runner  # Playwright is slow to import.

    return runner.examine(contract, options, on_step)
