"""Lets one thread work while no other does."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


class Turns:
    def __init__(self) -> None:
        self._door = threading.Lock()
        self._changed = threading.Condition()
        self._inside = 0

    @contextmanager
    def take(self, *, alone: bool) -> Iterator[None]:
        with ExitStack() as door:
            door.enter_context(self._door)
            with self._changed:
                self._changed.wait_for(lambda: not (alone and self._inside))
                self._inside += 1
            if not alone:
                door.close()
            try:
                yield
            finally:
                with self._changed:
                    self._inside -= 1
                    self._changed.notify_all()
