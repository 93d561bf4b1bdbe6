"""The one shape of every error: {"error": {"code", "message", ...}}."""

import errno
import logging
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core import exceptions
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import HttpError, ValidationError

from evaluations.core import limits
from evaluations.core.errors import Conflict, Invalid, LimitExceeded, NotFound, Refusal

logger = logging.getLogger(__name__)
PREFIX = "/api/"
NINJAS_OWN = (Http404, HttpError, ValidationError)
KINDS = {
    400: ("bad_request", "The request is malformed, or names a host that this server does not answer to."),
    401: ("unauthorized", "Send a valid token in the header Authorization: Bearer TOKEN."),
    403: ("forbidden", "This token's role does not allow that."),
    404: ("not_found", "There is no such thing, or this token cannot see it."),
    405: ("method_not_allowed", "This route does not take that method. The Allow header lists those that it does."),
    409: ("conflict", "It has changed, or is not in a state that allows this."),
    413: ("too_large", "The request is over a limit."),
    422: ("invalid", "A value was refused."),
    429: ("rate_limited", "Too many requests. Wait for the seconds in Retry-After."),
    500: ("server_error", "Evalsite failed. The server's log has the cause."),
    503: ("unavailable", "The database does not answer. Try again shortly."),
    507: ("disk_full", "The server's disk is full, so nothing was stored. Try again once there is room."),
}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class ApiError(Exception):
    """`more` joins the code and the message in the body."""

    def __init__(self, status: int, message: str = "", **more: Any) -> None:
        self.status, self.more = status, more
        self.code, usual = KINDS.get(status) or (HTTPStatus(status).name.lower(), HTTPStatus(status).description)
        self.message = message or usual
        super().__init__(self.message)

    def response(self) -> JsonResponse:
        response = JsonResponse({"error": {"code": self.code, "message": self.message, **self.more}})
        response.status_code = self.status
        if self.status == 401:
            response["WWW-Authenticate"] = "Bearer"
        if "retry_after" in self.more:
            response["Retry-After"] = self.more["retry_after"]
        return response


def invalid(fields: list[tuple[str, str]]) -> ApiError:
    listed = [{"field": field, "message": message} for field, message in fields[:20]]
    return ApiError(422, " ".join(f"{f['field']}: {f['message'].rstrip('.')}." for f in listed), fields=listed)


def explained(error: Exception) -> ApiError | None:
    """Return what to tell the caller, or None if the fault is Evalsite's own."""
    return _of_request(error) or _of_size(error) or _of_server(error)


def respond(request: HttpRequest, error: Any) -> HttpResponse:
    known = explained(error)
    if known is None:
        raise error  # Django logs it, and `one_shape` words the answer.
    return known.response()


def _of_request(error: Exception) -> ApiError | None:
    match error:
        case ApiError():
            return error
        case Http404() | exceptions.ObjectDoesNotExist():  # The second, if it was deleted during the request.
            return ApiError(404)
        case exceptions.PermissionDenied():
            return ApiError(403, str(error))
        case Invalid():
            return invalid(list(error.fields.items()))
        case NotFound():
            return ApiError(404, str(error))
        case Conflict():
            return ApiError(409, str(error))
        case Refusal():
            return ApiError(413 if isinstance(error, LimitExceeded) else 422, str(error))
        case ValidationError():
            return invalid([(_field(each["loc"]), each["msg"]) for each in error.errors])
        case HttpError(status_code=400, __cause__=Exception() as cause):
            return _of_size(cause) or _of_server(cause) or ApiError(400, f"The body is not valid JSON: {cause}.")
        case HttpError():
            return ApiError(error.status_code, "" if error.status_code == 401 else error.message)
        case MultiPartParserError() | UnreadablePostError() | exceptions.BadRequest():
            return ApiError(400, f"The body could not be read: {str(error).rstrip('.')}.")
    return None


def _field(location: tuple[Any, ...]) -> str:
    """Return a field's name, without "query" or "form", and a JSON body without its argument's name."""
    return ".".join(map(str, location[2 if location[0] == "body" else 1 :])) or str(location[0])


def _of_size(error: Exception) -> ApiError | None:
    match error:
        case exceptions.RequestDataTooBig():
            most = limits.human_size(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
            return ApiError(413, f"Over the limit of {most} for a body, not counting files. Send it as a file.")
        case exceptions.TooManyFilesSent():
            parts = settings.DATA_UPLOAD_MAX_NUMBER_FILES
            return ApiError(413, f"Over the limit of {parts} file parts. Send an archive, or a manifest and a bundle.")
        case exceptions.TooManyFieldsSent():
            return ApiError(413, f"Over the limit of {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields in a request.")
    return None


def _of_server(error: Exception) -> ApiError | None:
    if not isinstance(error, OSError | OperationalError | InterfaceError):
        return None
    logger.warning("A request could not be served: %s", error)
    cause = error.__cause__
    full = getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL" or getattr(cause, "sqlstate", "") == "53100"
    if full or getattr(error, "errno", None) in _NO_ROOM:
        return ApiError(507)
    stored = "The server cannot reach its files. Try again shortly." if isinstance(error, OSError) else ""
    return ApiError(503, stored, retry_after=5)


@csrf_exempt
def unknown_route(request: HttpRequest) -> HttpResponse:
    return ApiError(404, f"There is no such route. {PREFIX}v1/openapi.json lists them.").response()


def one_shape(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware that rewords the errors which Django and django-ninja answer by themselves."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code >= 400 and request.path_info.startswith(PREFIX) and type(response) is not JsonResponse:
            response.content = ApiError(response.status_code).response().content
            response["Content-Type"], response["Content-Length"] = "application/json", len(response.content)
        return response

    return middleware
