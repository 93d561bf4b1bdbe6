"""A lock that threads can share, or that one thread can hold alone."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


class SharedLock:
    def __init__(self) -> None:
        self._entry = threading.Lock()  # A thread that wants to be alone keeps this, so no other gets in.
        self._changed = threading.Condition()
        self._holders = 0

    @contextmanager
    def take(self, *, alone: bool) -> Iterator[None]:
        """Hold the lock for a block. With `alone`, first wait for the other holders to leave."""
        with ExitStack() as entry:
            entry.enter_context(self._entry)
            with self._changed:
                if alone:
                    self._changed.wait_for(lambda: self._holders == 0)
                self._holders += 1
            if not alone:
                entry.close()
            try:
                yield
            finally:
                with self._changed:
                    self._holders -= 1
                    self._changed.notify_all()
