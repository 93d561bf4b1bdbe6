"""Each token's requests in the last minute, counted in this process's memory."""

import math
import threading
from collections import deque
from time import monotonic

from dashboards.api.common.errors import ApiError
from evaluations.core import limits

_WINDOW = 60
_lock = threading.Lock()  # django-ninja's own throttles share one history between threads.
_recent: dict[str, deque[float]] = {}


def count(token: str) -> None:
    """A refused request is not counted, so waiting as told always works."""
    with _lock:
        now = monotonic()
        if token not in _recent:
            _forget_idle(now)
        times = _recent.setdefault(token, deque())
        while times and times[0] <= now - _WINDOW:
            times.popleft()
        if len(times) >= limits.API_REQUESTS.value:
            raise ApiError(429, limits.API_REQUESTS.exceeded().cause, retry_after=math.ceil(times[0] + _WINDOW - now))
        times.append(now)


def _forget_idle(now: float) -> None:
    for token in [token for token, times in _recent.items() if times[-1] <= now - _WINDOW]:
        del _recent[token]
