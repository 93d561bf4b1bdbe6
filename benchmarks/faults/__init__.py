"""Breaks real servers in several ways, and fails unless every accepted upload is stored exactly once."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

Trial = Callable[[], dict[str, object]]


def _trials() -> Iterator[tuple[str, Trial]]:
    from benchmarks.faults import crowding, filling, stopping
    from benchmarks.faults.instance import DEFAULT, SHARED

    for fault in (stopping.kills, stopping.crashing_job, crowding.crowd, crowding.backup_under_load):
        for set_up in (DEFAULT, SHARED):
            yield f"{fault.__name__.replace('_', ' ')}: {set_up}", partial(fault, set_up)
    yield f"restarts: {SHARED}", stopping.restarts
    for part in filling.PARTS:
        yield f"full disk: {part}", partial(filling.full_disk, part)


def main(only: str = "") -> None:
    """Exits 1 if a trial fails or cannot be run. `only` is part of the names of those to run."""
    from benchmarks.faults import services
    from benchmarks.faults.filling import CannotMount
    from benchmarks.faults.instance import Failure

    outcomes = []
    for name, trial in (each for each in _trials() if only in each[0]):
        started = time.monotonic()
        try:
            if "PostgreSQL" in name and (reason := services.missing()):
                outcome = f"NOT RUN: {reason}"
            else:
                outcome = "ok: " + ", ".join(f"{key} {value}" for key, value in trial().items())
        except CannotMount as error:
            outcome = f"NOT RUN: {error}"
        except (Failure, TimeoutError) as error:
            outcome = f"FAILED: {error}"
        outcomes.append(outcome)
        print(f"{name} ({time.monotonic() - started:.0f} s)\n  {outcome}", flush=True)
    if not (outcomes and all(outcome.startswith("ok") for outcome in outcomes)):
        sys.exit(1)
