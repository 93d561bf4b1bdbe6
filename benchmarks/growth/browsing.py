"""People who read pages while something else goes on."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPException
from random import Random

PEOPLE = 20
THINK_SECONDS = (2, 8)


@dataclass
class Views:
    seconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


@contextmanager
def browsing(view: Callable[[str], float], paths: list[str]) -> Iterator[Views]:
    """A request that began in time is waited for, so the slowest are not lost."""
    views, stop = Views(), threading.Event()

    def browse(chance: Random) -> None:
        pause = chance.uniform(0, THINK_SECONDS[0] + THINK_SECONDS[1]) / 2  # They are already there when it starts.
        while not stop.wait(pause):
            path, pause = chance.choice(paths), chance.uniform(*THINK_SECONDS)
            try:
                views.seconds.append(view(path))
            except (OSError, HTTPException) as error:
                views.errors.append(f"{path}: {error}")

    with ThreadPoolExecutor(PEOPLE) as pool:
        people = [pool.submit(browse, Random(number)) for number in range(PEOPLE)]
        try:
            yield views
        finally:
            stop.set()
    for person in people:
        person.result()
