"""Sorts a failed request into what may pass and what will not. Needs the `judge` extra."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic_ai import ModelResponse
from pydantic_ai import exceptions as ai

from evaluations.core.errors import quote
from evaluations.core.storable import storable
from evaluations.judges.model.config import PREFIX, Config
from evaluations.judges.model.errors import JudgeFailed, PassingFault

_RAISE_CONTEXT = (
    f"Lower {PREFIX}BUDGET, or give the model a larger context: OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama.cpp."
)
_REFUSED = "The same text would be refused again. Use another model, or judge it by hand."
_CHECK_URL = f"Check {PREFIX}BASE_URL and {PREFIX}PROVIDER."


@contextmanager
def translated(config: Config) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise
    except Exception as error:
        # A server that speaks another protocol trips the clients in too many ways to list.
        # The cause is dropped, because its text may hold the key.
        raise _fault(error, config) from None


def fills_a_context(tokens: int) -> bool:
    """Return whether this is about the size of a context, or of half of one. Those are multiples of 256."""
    return tokens >= 250 and (tokens + 3) % 256 <= 6


def cut_prompt(tokens: int) -> JudgeFailed:
    return JudgeFailed(
        f"The model server cut the prompt to {tokens:,} tokens, so its reply is not used. {_RAISE_CONTEXT}"
    )


def check_ending(response: ModelResponse, config: Config) -> None:
    """Raise `JudgeFailed` for a reply that ended as it would on every try."""
    details, usage = response.provider_details or {}, response.usage
    if response.finish_reason == "content_filter":
        if refusal := details.get("refusal"):
            raise JudgeFailed(f"The model refused: {_said(refusal, config)}. {_REFUSED}")
        raise JudgeFailed(f"The model refused, or its provider's content filter stopped the reply. {_REFUSED}")
    ended_early = response.finish_reason == "length" and usage.output_tokens < config.reply_tokens
    is_full = ended_early and fills_a_context(usage.input_tokens + usage.output_tokens)
    if is_full or details.get("finish_reason") == "model_context_window_exceeded":
        raise JudgeFailed(f"The prompt left no room in the model's context for a whole reply. {_RAISE_CONTEXT}")


def _fault(error: Exception, config: Config) -> Exception:
    server = f"The model server at {config.without_key(config.base_url)}"
    status = getattr(error, "status_code", None) or getattr(error.__cause__, "status_code", None)
    if status and 300 <= status < 400:
        return JudgeFailed(f"{server} redirects, which is never followed. Set {PREFIX}BASE_URL to the final address.")
    if isinstance(error, ai.ModelHTTPError):
        return _status_fault(error, f"{server} answered {error.status_code}: {_said(error.body, config)}.")
    if isinstance(error, TimeoutError | ai.ModelTimeoutError):
        return PassingFault(f"{server} timed out after {config.timeout:g} s. Raise {PREFIX}TIMEOUT if it is only slow.")
    if isinstance(error, ai.ModelConnectionError):
        return PassingFault(f"{server} could not be reached: {_said(_root(error), config)}. Check that it is running.")
    if isinstance(error, ai.UserError | ai.ModelRequestRejectedError):
        return JudgeFailed(f"The request could not be made: {_said(error, config)}. Check {PREFIX}MODEL.")
    detail = _said(f"{type(error).__name__}: {error}", config)
    return PassingFault(f"{server} did not answer as the {config.provider} API does: {detail}. {_CHECK_URL}")


def _status_fault(error: ai.ModelHTTPError, message: str) -> Exception:
    status = error.status_code
    if isinstance(error, ai.ModelQuotaExceededError):
        return JudgeFailed(f"{message} Check the account's quota and billing.")
    if status == 413 or isinstance(error, ai.ModelContextWindowExceededError):  # Some servers give that a 500.
        return JudgeFailed(f"{message} {_RAISE_CONTEXT}")
    if status == 429 and "request too large" in str(error.body).lower():
        return JudgeFailed(
            f"{message} One request is over the account's limit for a whole minute, so waiting would not help. "
            f"Lower {PREFIX}BUDGET or {PREFIX}REPLY_TOKENS, or have the limit raised."
        )
    if status == 400 and re.search(r"content_filter|content_policy|invalid_prompt", str(error.body)):
        return JudgeFailed(f"{message} Its content filter stopped the request. {_REFUSED}")
    if status in (408, 429) or status >= 500:
        return PassingFault(f"{message} Try again later.", error.retry_after)
    if status in (401, 403):
        return JudgeFailed(f"{message} Check {PREFIX}API_KEY.")
    if status in (404, 405):
        return JudgeFailed(f"{message} Check {PREFIX}MODEL and {PREFIX}BASE_URL.")
    return JudgeFailed(
        f"{message} If the request is too long, lower {PREFIX}BUDGET or {PREFIX}REPLY_TOKENS. "
        f"If the server takes no JSON schema, set {PREFIX}SCHEMA=off."
    )


def _root(error: BaseException) -> object:
    while error.__cause__ and str(error.__cause__):
        error = error.__cause__
    return error


def _said(body: object, config: Config) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    text = storable(config.without_key(str(body or "no reason given")))
    return quote("".join(c if c.isprintable() else " " for c in text), 240)
