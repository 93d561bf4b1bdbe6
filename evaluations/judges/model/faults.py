"""Sorts a failed request into what may pass and what will not. Needs the `judge` extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic_ai import exceptions as ai

from evaluations.core.errors import quote
from evaluations.core.storable import storable
from evaluations.judges.model.config import PREFIX, Config
from evaluations.judges.model.errors import JudgeFailed, PassingFault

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
    if status in (408, 429) or status >= 500:
        return PassingFault(f"{message} Try again later.", error.retry_after)
    if status in (401, 403):
        return JudgeFailed(f"{message} Check {PREFIX}API_KEY.")
    if status in (404, 405):
        return JudgeFailed(f"{message} Check {PREFIX}MODEL and {PREFIX}BASE_URL.")
    if status == 413 or isinstance(error, ai.ModelContextWindowExceededError):
        return JudgeFailed(f"{message} Lower {PREFIX}BUDGET to fit the model's context.")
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
