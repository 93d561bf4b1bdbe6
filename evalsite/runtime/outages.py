"""A full disk, or an absent database or file store, is said plainly, wherever in a request it is met."""

import errno
import sys
from collections.abc import Callable
from typing import Any

from django.core.signals import got_request_exception
from django.db import InterfaceError, OperationalError
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from dashboards.api.common import errors
from evaluations.core.errors import StorageFault

DISK_FULL = "The server's disk is full, so this was not stored. Try again once its administrator has made room."
NO_DATABASE = "The server's database is busy or does not answer. Try again in a moment."
NO_STORAGE = "The server's file store does not answer, so this was not done. Try again in a moment."
Handler = Callable[[HttpRequest], HttpResponse]


def is_disk_full(error: BaseException | None) -> bool:
    while error is not None:
        if (
            getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            or getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
            or getattr(error, "sqlstate", "") == "53100"
        ):
            return True
        error = error.__cause__ or error.__context__
    return False


def explain(error: BaseException | None) -> tuple[int, str] | None:
    """Return a status and a message, if the fault is the machine's."""
    if is_disk_full(error):
        return 507, DISK_FULL
    if isinstance(error, StorageFault):
        return 503, NO_STORAGE
    return (503, NO_DATABASE) if isinstance(error, OperationalError | InterfaceError) else None


@receiver(got_request_exception)
def _note(request: HttpRequest | None = None, **_: Any) -> None:
    # `process_exception` would miss what other middleware meets, such as a form too large for the disk.
    if request is not None:
        request.META["evalsite.outage"] = explain(sys.exception())


def middleware(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not (outage := request.META.get("evalsite.outage")):
            return response
        status, message = outage
        if request.path_info.startswith(errors.PREFIX):
            return errors.ApiError(status, retry_after=10).response()
        options: dict[str, Any] = {"status": status, "headers": {"Retry-After": "10"}}
        if request.headers.get("Accept") == "application/json":
            return JsonResponse({"error": message}, **options)
        if "text/html" in request.headers.get("Accept", ""):  # Without the request, so it needs no database.
            return HttpResponse(render_to_string("503.html", {"status": status, "message": message}), **options)
        return HttpResponse(message, content_type="text/plain; charset=utf-8", **options)

    return respond
