"""Makes late imports safe in a process with threads."""

import threading
from functools import cache
from importlib import _bootstrap
from typing import Any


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
