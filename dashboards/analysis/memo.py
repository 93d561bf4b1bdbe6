"""Lets a function of a frame be worked out once. A frame that is given to one must never be changed."""

import threading
import weakref
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from pandas import DataFrame

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_by_frame: dict[int, tuple[threading.RLock, dict[Hashable, Any]]] = {}


def per_frame(
    work: Callable[Concatenate[DataFrame, Arguments], Result],
) -> Callable[Concatenate[DataFrame, Arguments], Result]:
    """Remember a function's result for each frame. The result lasts as long as the frame does, so it must not hold that
    frame. It is shared: do not change it.
    """

    @wraps(work)
    def once(frame: DataFrame, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        fresh: tuple[threading.RLock, dict[Hashable, Any]] = (threading.RLock(), {})
        lock, results = _by_frame.setdefault(id(frame), fresh)
        if lock is fresh[0]:
            weakref.finalize(frame, _by_frame.pop, id(frame))
        key = (work, args, tuple(kwargs.items()))
        with lock:
            if key not in results:
                results[key] = work(frame, *args, **kwargs)
        return cast(Result, results[key])

    return once
