"""Requests to a server, tried again where that may help."""

import json
import random
import re
import ssl
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote as quote_path
from urllib.parse import unquote, urlencode
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader, LocationParseError

from evalsite import __version__
from evaluations.core.errors import Refusal, quote
from evaluations.models import Project

_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_ASKED = 0.5, 30, 300
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


class _Passing(Exception):
    """A fault that may be gone on the next try."""

    def __init__(self, cause: str, advice: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.advice, self.pause = advice, pause


class Client:
    """`tell` hears of each retry."""

    def __init__(self, url: str, token: str, retries: int, tell: Callable[[str], None]) -> None:
        self.url = _address(url)
        if not re.fullmatch(r"[!-~]+", token.strip()):
            raise Refusal("A token has no spaces or accents. Copy it again into EVALSITE_TOKEN or --token.")
        self._headers = {"Authorization": f"Bearer {token.strip()}", "User-Agent": f"evalsite/{__version__}"}
        self._retries, self._tell, self._pool = retries, tell, _pool(self.url)

    def project(self, name: str | None) -> dict[str, Any]:
        """The token's, which `name` must be if it is given."""
        items = self.get("/projects", "items")["items"]
        if not (isinstance(items, list) and items and isinstance(items[0], dict) and "slug" in items[0]):
            raise self._stranger()
        own: dict[str, Any] = items[0]
        if name and name != own.get("name") and Project.slug_for(name) != own["slug"]:
            advice = "Leave out --project, or use that project's token."
            raise Refusal(f"This token is for the project {quote(own['slug'])}, not {quote(name)}. {advice}")
        return own | {"route": f"/projects/{quote_path(own['slug'], safe='')}"}

    def get(self, route: str, expected: str, query: Mapping[str, Any] | None = None) -> dict[str, Any]:
        return self.send("GET", f"{route}?{urlencode(query, doseq=True)}" if query else route, expected)

    def send(
        self,
        method: str,
        route: str,
        expected: str,
        body: Callable[[], Iterable[bytes]] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> dict[str, Any]:
        """`expected` is a field that Evalsite's answer has. `body` is called for each try."""
        tries = 0
        while True:
            try:
                return self._once(method, route, expected, body() if body else None, headers or {})
            except _Passing as fault:
                tries += 1
                if tries > self._retries or fault.pause > _LONGEST_ASKED:
                    tried = f"{tries} {'try' if tries == 1 else 'tries'}"
                    raise Refusal(f"{fault} Gave up after {tried}. {fault.advice}") from fault
                backoff = min(_FIRST_PAUSE * 2 ** (tries - 1), _LONGEST_PAUSE) * random.uniform(1, 1.25)
                pause = max(fault.pause, backoff)
                self._tell(f"{fault} Trying again in {pause:.1f} s.")
                time.sleep(pause)

    def _once(
        self, method: str, route: str, expected: str, body: Iterable[bytes] | None, headers: Mapping[str, str]
    ) -> dict[str, Any]:
        try:
            response = self._pool.request(
                method,
                f"{self.url}/api/v1{route}",
                body=body,
                headers={**self._headers, **headers},
                redirect=False,
                retries=False,
                timeout=urllib3.Timeout(connect=30, read=300),
            )
        except HTTPError as error:
            raise self._unreached(error) from error
        answer = _parsed(response.data)
        if not 200 <= response.status < 300:
            raise self._refused(response, answer)
        if expected not in answer:
            raise self._stranger()
        return answer

    def _unreached(self, error: HTTPError) -> Exception:
        cause = error.__cause__ or next((a for a in error.args if isinstance(a, Exception)), error)
        if isinstance(cause, ssl.SSLCertVerificationError):
            advice = "For a private authority, name its certificate in SSL_CERT_FILE."
            return Refusal(f"The certificate of {self.url} is not trusted: {cause.verify_message}. {advice}")
        said = str(getattr(cause, "strerror", None) or cause).rstrip(".")
        advice = "Check the address, with its scheme and port, and that Evalsite is running there."
        return _Passing(f"{self.url} did not answer: {said}.", advice)

    def _refused(self, response: urllib3.BaseHTTPResponse, answer: dict[str, Any]) -> Exception:
        status, error = response.status, answer.get("error")
        if 300 <= status < 400:
            target = quote(response.headers.get("Location", "nowhere"), 200)
            return Refusal(f"{self.url} redirects to {target}. The token is not sent on: give the final address.")
        if status == 401:
            advice = "It may be revoked, or another server's. Make a new one there, under Settings, Tokens."
            return Refusal(f"{self.url} does not accept this token. {advice}")
        said = error.get("message") if isinstance(error, dict) else None
        cause = f"{self.url} answered {status}" + (f": {str(said)[:1000]}" if said else ".")
        if status in (408, 429) or status >= 500:
            return _Passing(cause, "Try again later, and see the server's log if it lasts.", _asked_pause(response))
        return Refusal(cause if said else f"{cause} Check the address, and any proxy in front of Evalsite.")

    def _stranger(self) -> Refusal:
        return Refusal(f"{self.url} does not answer as Evalsite does. Check the address.")


def _address(text: str) -> str:
    with suppress(LocationParseError):
        url = urllib3.util.parse_url(text.strip())
        if url.scheme in ("http", "https") and url.host and not (url.auth or url.query or url.fragment):
            # People paste the address of the API, or of a project's page.
            return url._replace(path=re.sub(r"/(?:api/v1|p)/.*", "", f"{url.path or ''}/").rstrip("/")).url
    raise Refusal("The server's address must be like https://evalsite.example.org, with no password or query.")


def _pool(address: str) -> urllib3.PoolManager:
    url = urllib3.util.parse_url(address)
    proxy = getproxies().get(url.scheme or "")
    if not proxy or url.host in _LOOPBACK or proxy_bypass(url.host or ""):
        return urllib3.PoolManager()
    try:
        through = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        signed_in = urllib3.make_headers(proxy_basic_auth=through.auth and unquote(through.auth))
        return urllib3.ProxyManager(through.url, proxy_headers=signed_in)
    except HTTPError:
        setting = f"{(url.scheme or '').upper()}_PROXY"
        raise Refusal(f"{setting} must be like http://proxy.example.org:3128. Correct it, or unset it.") from None


def _parsed(data: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(answer := json.loads(data), dict):
            return answer
    return {}


def _asked_pause(response: urllib3.BaseHTTPResponse) -> float:
    with suppress(InvalidHeader, ValueError, OverflowError):
        return urllib3.Retry().get_retry_after(response) or 0
    return 0
