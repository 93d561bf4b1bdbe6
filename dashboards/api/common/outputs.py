"""How answers are written."""

from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest, HttpResponse
from ninja.renderers import JSONRenderer
from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer, WithJsonSchema
from pydantic_core import to_json

from evaluations.text.printing import timestamp

Time = Annotated[datetime, PlainSerializer(timestamp), WithJsonSchema({"type": "string", "format": "date-time"})]
Name = Annotated[str, BeforeValidator(str)]  # Of a user or a person.
GONE = {204: None}


class Out(BaseModel):
    """Read from a dictionary or from a row's attributes."""

    model_config = ConfigDict(from_attributes=True)


class Renderer(JSONRenderer):
    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        return _json(data)


def _json(data: Any) -> bytes:
    return to_json(data, inf_nan_mode="null")  # JSON has no word for a sum that overflowed.


def json_response(data: Any) -> HttpResponse:
    """Return data as it is. For what the commands print too. Its schema only describes it, so nothing is dropped or
    walked twice.
    """
    return HttpResponse(_json(data), "application/json; charset=utf-8")


def also(*types: str) -> dict[str, Any]:
    """Describe more content types. For `openapi_extra`, where the answer may be a file."""
    content = {kind: {"schema": {"type": "string", "format": "binary"}} for kind in types}
    return {"responses": {200: {"content": content}}}
