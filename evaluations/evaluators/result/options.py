import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Rerun:
    """How to run an analysis again."""

    python: str = sys.executable
    seconds: float = 300  # For all its scripts together.
    memory_mib: int = 4096  # Of address space, for each process.
