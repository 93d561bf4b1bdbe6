"""Works ahead in a second process, so that a large upload is read while it is being written."""

import errno
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from itertools import islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_CHUNK = 50
_CHUNKS_AHEAD = 10  # More than one batch of an ingest, so that the helper has work all the time that one is written.
_IDLE_SECONDS = 5


def map_ahead(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Yield each task's result, in order. The work must not need Django, and tasks and results must pickle."""
    # Unlike multiprocessing, it does not run the calling script again, and its helper ends once it is idle.
    import loky

    waiting: deque[Future[list[Result]]] = deque()
    remaining = iter(tasks)
    try:
        # One helper is enough, since writing takes longer than reading.
        helper = loky.get_reusable_executor(1, timeout=_IDLE_SECONDS, initializer=_follow, initargs=(os.getpid(),))
        while True:
            while len(waiting) < _CHUNKS_AHEAD and (chunk := list(islice(remaining, _CHUNK))):
                waiting.append(helper.submit(_map, work, chunk))
            if not waiting:
                return
            yield from waiting.popleft().result()
    except BrokenExecutor as error:
        raise ChildProcessError(errno.ECHILD, "The process that reads ahead was stopped") from error
    finally:
        for future in waiting:
            future.cancel()


def _map(work: Callable[[Task], Result], chunk: list[Task]) -> list[Result]:
    return [work(task) for task in chunk]


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end if it is killed. Otherwise the helper waits for ever to hand over results."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # On Windows a process keeps its parent's id, and a launcher may stand between the two.
        threading.Thread(target=watch, daemon=True).start()
