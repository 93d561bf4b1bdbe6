"""The OpenAPI document and its page. They need no token, and are the same whatever is stored."""

import json
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from dashboards.api.common.errors import KINDS
from dashboards.api.root import api

_ABOUT = """\
A token opens one project. A viewer's may read, an editor's may also change things, and an admin's may also use the
routes marked *admin*. Lists take `limit` and `offset`. Times are in UTC. Every error has the shape `Error`."""
_TEXT = {"type": "string"}


def _object(required: list[str], **properties: Any) -> dict[str, Any]:
    return {"type": "object", "required": required, "properties": properties}


_ERROR = _object(
    ["error"],
    error=_object(
        ["code", "message"],
        code=_TEXT | {"description": ", ".join(f"`{code}` ({status})" for status, (code, _) in KINDS.items())},
        message=_TEXT,
        fields={"type": "array", "items": _object(["field", "message"], field=_TEXT, message=_TEXT)},
        retry_after={"type": "integer", "description": "Seconds, as in the header Retry-After."},
    ),
)


@cache
def _document() -> str:
    schema = api.get_openapi_schema(path_prefix="/api/v1/")
    schema["info"]["description"] = _ABOUT
    schema["components"]["schemas"]["Error"] = _ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for methods in schema["paths"].values():
        for operation in methods.values():
            operation["responses"]["4XX"] = {"description": "Refused", "content": content}
            operation["responses"]["5XX"] = {"description": "The server could not do it", "content": content}
    return json.dumps(schema, default=str)


@csrf_exempt
@require_safe
def document(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_document(), "application/json")


@csrf_exempt
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return HttpResponse(render_to_string("api/docs.html"))
