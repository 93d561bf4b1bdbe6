"""Late imports in a process with threads: making them safe, and making them before a page needs them."""

import threading
from functools import cache
from importlib import _bootstrap, import_module
from typing import Any

_FOR_CHARTS = ("pandas", "scipy.special")
_START_SECONDS = 1


@cache
def take_turns() -> None:
    """Let one thread import at a time, from now on.

    Python locks each module apart. When a page and a job enter one package by different modules, as Plotly and
    scikit-learn do, each holds a lock that the other needs, and one of the imports fails. Every public hook is either
    missed by `import_module` or called with a module's lock already held, so this wraps the function that takes it.
    """
    machinery: Any = _bootstrap
    find_and_load = machinery._find_and_load
    lock = threading.RLock()

    def in_turn(*arguments: Any, **options: Any) -> Any:
        with lock:
            return find_and_load(*arguments, **options)

    machinery._find_and_load = in_turn


def prepare_for_charts() -> None:
    """Import what the first chart would wait for. It starts late, so that a request that is waiting goes first."""

    def load() -> None:
        for name in _FOR_CHARTS:
            import_module(name)

    timer = threading.Timer(_START_SECONDS, load)
    timer.daemon = True
    timer.start()
