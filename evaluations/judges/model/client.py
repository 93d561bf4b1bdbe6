"""One request to the configured endpoint, and to nowhere else. Needs the `judge` extra."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from pydantic_ai import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from evaluations.judges.model import faults
from evaluations.judges.model.config import ENDPOINTS, Config

# The providers' clients add headers from their own environment variables, which are meant for other endpoints.
_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")
_ANTHROPIC_HEADERS = ("anthropic-version", "anthropic-beta")
# Given to those clients so that they look for no key of their own. `_confine` puts the real one in.
_NO_KEY = "unused"
# Tokenizers first split a text into pieces like these, and each piece is then one token or more.
_TOKEN_AT_LEAST = re.compile(r"[^\w\n]?[^\W\d]+|\d{1,3}|[^\w\s]+")
_SMALLEST_CONTEXT = 1000  # A lower count is a server's that leaves out what it had cached, or that does not count.
_OPENAI_REASONING = re.compile(r"(?:^|/)(?:o\d|gpt-[5-9])")


@dataclass(frozen=True)
class Question:
    instructions: str
    message: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Response:
    text: str
    input_tokens: int
    output_tokens: int
    truncated: bool


def send(config: Config, question: Question) -> Response:
    """Raises `PassingFault` or `JudgeFailed`."""
    response = _ask(config, question)
    faults.check_ending(response, config)
    usage = response.usage
    if _was_cut(config, question, usage.input_tokens):
        raise faults.cut_prompt(usage.input_tokens)
    return Response(response.text or "", usage.input_tokens, usage.output_tokens, response.finish_reason == "length")


def _ask(config: Config, question: Question) -> ModelResponse:
    # A thread of its own, since the caller's may already run an event loop.
    with start_blocking_portal() as portal:
        return portal.call(_send, config, question)


def _was_cut(config: Config, question: Question, tokens: int) -> bool:
    """Return whether the server read only part of the prompt, as Ollama does, without a word, with a long one."""
    fewest = len(_TOKEN_AT_LEAST.findall(f"{question.instructions} {question.message}"))
    if _SMALLEST_CONTEXT <= tokens < 0.75 * fewest:
        return True
    if config.base_url in ENDPOINTS.values() or not (faults.fills_a_context(tokens) and tokens < 2 * fewest):
        return False
    # That may be chance. If it is, a longer prompt has more tokens.
    longer = replace(question, message=f"{question.message}\n{'Reply now. ' * 20}")
    return _ask(replace(config, reply_tokens=1), longer).usage.input_tokens == tokens


async def _send(config: Config, question: Question) -> ModelResponse:
    request = ModelRequest([SystemPromptPart(question.instructions), UserPromptPart(question.message)])
    with faults.translated(config):
        async with _http(config) as http:
            model = (_anthropic if config.provider == "anthropic" else _openai)(config, http)
            with anyio.fail_after(config.timeout):
                # Not an `Agent`, whose banner can start a check for updates on another host.
                return await model_request(
                    model,
                    [request],
                    model_settings={"max_tokens": config.reply_tokens, "timeout": config.timeout},
                    model_request_parameters=_parameters(config, model, question),
                    instrument=False,
                )


def _parameters(config: Config, model: Model, question: Question) -> ModelRequestParameters:
    if not (config.schema and model.profile.get("supports_json_schema_output")):
        return ModelRequestParameters()
    output = OutputObjectDefinition(question.schema, name="grading", strict=True)
    return ModelRequestParameters(output_mode="native", output_object=output)


def _http(config: Config) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        transport=httpx2.AsyncHTTPTransport(),
        trust_env=False,
        follow_redirects=False,
        event_hooks={"request": [_confine(config)]},
    )


def _confine(config: Config) -> Callable[[httpx2.Request], Awaitable[None]]:
    async def hook(request: httpx2.Request) -> None:
        for name in set(request.headers) - {*_HEADERS, *_ANTHROPIC_HEADERS}:
            del request.headers[name]
        if config.api_key and config.provider == "anthropic":
            request.headers["x-api-key"] = config.api_key
        elif config.api_key:
            request.headers["authorization"] = f"Bearer {config.api_key}"

    return hook


def _openai(config: Config, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    client = AsyncOpenAI(base_url=config.base_url, api_key=_NO_KEY, http_client=http, max_retries=0)
    if config.base_url == ENDPOINTS["openai"]:
        return OpenAIChatModel(config.model, provider=OpenAIProvider(openai_client=client))
    # The default transformer would strip the schema's bounds on length.
    profile = OpenAIModelProfile(supports_json_schema_output=True, json_schema_transformer=None)
    # Ollama knows only `max_tokens`, which OpenAI's reasoning models refuse, behind a proxy too.
    profile["openai_chat_supports_max_completion_tokens"] = bool(_OPENAI_REASONING.search(config.model))
    provider = OpenAICompatibleProvider("compatible", openai_client=client, profile=profile)
    return OpenAIChatModel(config.model, provider=provider)


def _anthropic(config: Config, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        base_url=config.base_url, api_key=_NO_KEY, http_client=http, max_retries=0, open_telemetry=False
    )
    return AnthropicModel(config.model, provider=AnthropicProvider(anthropic_client=client))
