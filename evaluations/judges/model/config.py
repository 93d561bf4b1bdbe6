"""Which model judges, and where it is."""

import os
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from evaluations.core.errors import Refusal

PREFIX = "EVALSITE_JUDGE_"
ENDPOINTS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
SMALLEST_BUDGET = 6000


@dataclass(frozen=True)
class Config:
    model: str
    provider: str
    base_url: str
    api_key: str = field(default="", repr=False)
    budget: int = 120_000  # Characters of prompt in one request.
    reply_tokens: int = 8192
    timeout: float = 180  # Seconds for one request.
    tries: int = 4  # Requests for one sample.
    schema: bool = True  # Whether the server is asked to enforce the reply's schema.

    @classmethod
    def from_environment(cls) -> Self | None:
        """Read the model's settings. None when no model is named."""
        if not _setting("MODEL"):
            return None
        provider = _choice("PROVIDER", tuple(ENDPOINTS))
        return cls(
            model=_model(),
            provider=provider,
            base_url=_base_url(provider),
            api_key=_api_key(),
            budget=_whole("BUDGET", cls.budget, SMALLEST_BUDGET),
            reply_tokens=_whole("REPLY_TOKENS", cls.reply_tokens, 256),
            timeout=_seconds("TIMEOUT", cls.timeout),
            tries=_whole("TRIES", cls.tries, 1),
            schema=_choice("SCHEMA", ("on", "off")) == "on",
        )

    @property
    def name(self) -> str:
        return f"model:{self.model}"

    def without_key(self, text: str) -> str:
        """Servers echo a key that they reject."""
        if not self.api_key:
            return text
        key = re.escape(self.api_key)
        # A placeholder such as "x" is also part of ordinary words.
        return re.sub(key if len(self.api_key) >= 8 else rf"(?<!\w){key}(?!\w)", "[key]", text)


def _setting(name: str) -> str:
    return os.environ.get(PREFIX + name, "").strip()


def _wrong(name: str, expected: str) -> Refusal:
    # The value is not shown: a key may have been pasted into the wrong setting.
    return Refusal(f"{PREFIX}{name} must be {expected}.")


def _model() -> str:
    if not re.fullmatch(r"[\w.:/@+-]{1,90}", _setting("MODEL"), re.ASCII):
        raise _wrong("MODEL", "a model's name, of up to 90 letters, digits and . : / @ + - _")
    return _setting("MODEL")


def _choice(name: str, options: tuple[str, ...]) -> str:
    value = _setting(name).lower() or options[0]
    if value not in options:
        raise _wrong(name, " or ".join(options))
    return value


def _base_url(provider: str) -> str:
    url = _setting("BASE_URL").rstrip("/")
    if not url:
        return _hosted(provider)
    if not _is_plain_url(url):
        raise _wrong("BASE_URL", "an http or https URL with no user, password, query or fragment")
    # Anthropic's client adds the version itself.
    return url.removesuffix("/v1") if provider == "anthropic" else url


def _hosted(provider: str) -> str:
    if not _setting("PROVIDER"):
        raise Refusal(
            f"{PREFIX}MODEL is set, but not where the model is. Set {PREFIX}BASE_URL to your server, "
            f"or {PREFIX}PROVIDER to openai or anthropic to send artifacts to that company."
        )
    if not _setting("API_KEY"):
        raise _wrong("API_KEY", f"set to use {ENDPOINTS[provider]}")
    return ENDPOINTS[provider]


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_address = bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        return False
    return has_address and parts.scheme in ("http", "https") and url.isprintable() and not re.search(r"[\s?#\\]", url)


def _api_key() -> str:
    if not re.fullmatch(r"[!-~]*", _setting("API_KEY")):
        raise _wrong("API_KEY", "printable ASCII with no spaces")
    return _setting("API_KEY")


def _whole(name: str, default: int, least: int) -> int:
    text = _setting(name) or str(default)
    if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < least:
        raise _wrong(name, f"a whole number, {least} or more")
    return int(text)


def _seconds(name: str, default: float) -> float:
    text = _setting(name) or str(default)
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text) or not float(text):
        raise _wrong(name, "a number of seconds above 0")
    return float(text)
