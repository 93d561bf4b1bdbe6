"""Limits each token's requests. The count is in the home's cache, so it holds for every process that uses that home."""

import math
from contextlib import suppress

from django.conf import settings
from django.http import HttpRequest
from filelock import FileLock
from ninja.throttling import SimpleRateThrottle

from dashboards.api.common.errors import ApiError
from evaluations.core import limits


class _TokenThrottle(SimpleRateThrottle):
    def __init__(self, token: str) -> None:
        super().__init__(f"{limits.API_REQUESTS.value}/min")
        self.token = token

    def get_cache_key(self, request: HttpRequest) -> str:
        return f"requests-{self.token}"


def count(token: str) -> None:
    """Count a request, or refuse it. A refused one is not counted, so waiting as told always works."""
    throttle = _TokenThrottle(token)  # One for each request, since it keeps its working on itself.
    # A full disk must not stop people from reading.
    with suppress(OSError), FileLock(settings.HOME / "cache" / "requests.lock", poll_interval=0.002):
        if not throttle.allow_request(HttpRequest()):
            raise ApiError(429, limits.API_REQUESTS.exceeded().cause, retry_after=math.ceil(throttle.wait() or 60))
