"""The MCP server, and how a function becomes one of its tools."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse
from django_mcpz.server import MCPServer, ToolError
from pydantic import BaseModel, ValidationError

from dashboards.api.common import errors
from dashboards.api.common.auth import Bearer, caller_of
from dashboards.api.common.inputs import cleaned
from dashboards.mcp.answers import NOTICE, Answer, with_notice
from dashboards.responses import full_url
from evalsite import __version__
from evaluations.models import Project, Role
from evaluations.transactions import one_moment

_INSTRUCTIONS = (
    "Evalsite tracks the quality of an agent's work. To improve it: call next_problems, and get_work on the "
    "first; make one change and commit it; run the same cases again and send them with `evalsite push`; call "
    f"compare_versions; and unless its verdict is worse, record the fix with update_work. {NOTICE}"
)
_VIEWER = "This token can only read. Ask the user for one with the editor role, from Settings, Tokens."
_ADVICE = {409: "Read it again with get_work before you retry.", 422: "Correct that, and call the tool again."}
Function = TypeVar("Function", bound=Callable[..., Answer])


@dataclass(frozen=True)
class Call:
    request: HttpRequest

    @property
    def project(self) -> Project:
        return caller_of(self.request).project

    def link(self, path: str) -> str:
        return full_url(self.request, path)


def _authenticate(request: HttpRequest) -> HttpResponse | None:
    try:
        caller = Bearer()(request)
    except errors.ApiError as error:  # Over the rate limit.
        return error.response()
    request.__dict__["auth"] = caller  # Where django-ninja leaves it for the API's operations.
    return None if caller else errors.ApiError(401).response()


server = MCPServer(
    name="evalsite", title="Evalsite", version=__version__, instructions=_INSTRUCTIONS, auth=_authenticate
)


def tool(*, writes: bool = False) -> Callable[[Function], Function]:
    """Offer a function as a tool. Its docstring describes it, and its second argument's model checks its input."""

    def register(function: Function) -> Function:
        model: type[BaseModel] = list(inspect.signature(function).parameters.values())[1].annotation

        def run(request: HttpRequest, arguments: dict[str, Any]) -> Answer:
            if writes and caller_of(request).role < Role.EDITOR:
                raise ToolError(_VIEWER)
            try:
                given = _checked(model, arguments, request)
                with nullcontext() if writes else one_moment():
                    return with_notice(function(Call(request), given))
            except Exception as error:
                if known := errors.explained(error):
                    raise ToolError(f"{known.message} {_advice(error, known)}".strip()) from error
                raise

        server.tool(
            name=function.__name__,
            description=" ".join((function.__doc__ or "").split()),
            input_schema=_without_titles(model.model_json_schema()),
            read_only=not writes,
            destructive=False,
            open_world=False,
        )(run)
        return function

    return register


def _checked(model: type[BaseModel], arguments: dict[str, Any], request: HttpRequest) -> BaseModel:
    try:
        return model.model_validate(cleaned(arguments), context={"request": request})
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            cause = fault["msg"]
            if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
                cause = f"There is no such argument. The tool takes {', '.join(model.model_fields)}"
            faults.append((".".join(map(str, fault["loc"]))[:100], cause))
        raise errors.invalid(faults) from error


def _advice(error: Exception, known: errors.ApiError) -> str:
    # A refusal has its own advice, but a list of faulty fields has none.
    return _ADVICE.get(known.status, "") if known is error or known.status == 409 else ""


def _without_titles(schema: dict[str, Any]) -> dict[str, Any]:
    """Drop what pydantic adds for forms. An agent pays for every word of a schema."""
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    schema.pop("description", None)
    return schema
