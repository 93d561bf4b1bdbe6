"""Requests to a server, tried again where that may help."""

import codecs
import re
import ssl
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote as quote_path
from urllib.parse import urlencode, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from urllib3.exceptions import InvalidHeader, LocationParseError

from evalsite import __version__
from evaluations.core.errors import NotFound, Refusal, quote

_TEMPORARY = frozenset((408, 429, *range(500, 600)))
_FIRST_PAUSE = 0.5  # Seconds. Each later one is longer.
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass
class _Body:
    """A request's body, which starts again for each try."""

    chunks: Callable[[], Iterable[bytes]]

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.chunks())


def _retry_policy(url: str, retries: int, tell: Callable[[str], None]) -> urllib3.Retry:
    class Announced(urllib3.Retry):
        def increment(self, *args: Any, **kwargs: Any) -> Self:
            if (error := kwargs.get("error")) and isinstance(_root_cause(error), ssl.SSLCertVerificationError):
                raise error  # Another try would meet the same certificate.
            return super().increment(*args, **kwargs)

        def sleep(self, response: urllib3.BaseHTTPResponse | None = None) -> None:
            pause, last = self.get_backoff_time() or self.backoff_factor, self.history[-1]
            with suppress(InvalidHeader):
                pause = (self.get_retry_after(response) if response else None) or pause
            cause = _silence(url, last.error) if last.error else f"{url} answered {last.status}."
            tell(f"{cause} Trying again in {pause:.1f} s.")
            time.sleep(pause)

    pauses: dict[str, Any] = {"backoff_factor": _FIRST_PAUSE, "backoff_jitter": _FIRST_PAUSE / 2}
    pauses |= {"backoff_max": 30, "retry_after_max": 300}
    return Announced(retries, allowed_methods=None, status_forcelist=_TEMPORARY, raise_on_status=False, **pauses)


class Client:
    """Calls a server's API with a token. `tell` hears of each retry."""

    def __init__(self, url: str, token: str, retries: int, tell: Callable[[str], None]) -> None:
        self.url = server_address(url)
        if not re.fullmatch(r"[!-~]+", token.strip()):
            raise Refusal("A token has no spaces or accents. Copy it again into EVALSITE_TOKEN or --token.")
        self._headers = {"Authorization": f"Bearer {token.strip()}", "User-Agent": f"evalsite/{__version__}"}
        self._gave_up = f"Gave up after {retries + 1} {'tries' if retries else 'try'}."
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=_retry_policy(self.url, retries, tell)))
        self._session.trust_env = urlsplit(self.url).hostname not in _LOOPBACK  # Which a proxy cannot reach.
        trusted = ssl.get_default_verify_paths()  # The system's authorities, or those of SSL_CERT_FILE.
        self._session.verify = trusted.cafile or trusted.capath or True

    def project(self, name: str | None) -> dict[str, Any]:
        """Return the token's project, which `name` must be if it is given."""
        items = self.get("/projects", "items")["items"]
        if not (isinstance(items, list) and items and isinstance(items[0], dict) and "slug" in items[0]):
            raise self._stranger()
        project: dict[str, Any] = items[0]
        if name and name != project.get("name") and _slug_for(name) != project["slug"]:
            advice = "Leave out --project, or use that project's token."
            raise Refusal(f"This token is for the project {quote(project['slug'])}, not {quote(name)}. {advice}")
        return project | {"route": f"/projects/{quote_path(project['slug'], safe='')}"}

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
        """Return the server's answer, which must have the field `expected`. `body` is called for each try."""
        answer = _parsed(self._request(method, route, body, headers))
        if expected not in answer:
            raise self._stranger()
        return answer

    def download(self, route: str, query: Mapping[str, Any]) -> Iterator[str]:
        """Yield a file's text as it arrives."""
        with self._request("GET", f"{route}?{urlencode(query)}", stream=True) as response:
            try:
                yield from codecs.iterdecode(response.iter_content(64 * 1024), "utf-8")
            except requests.RequestException as error:
                raise Refusal(f"{self.url} broke off, so what was printed is not whole. Try again.") from error

    def _request(
        self,
        method: str,
        route: str,
        body: Callable[[], Iterable[bytes]] | None = None,
        headers: Mapping[str, str] | None = None,
        *,
        stream: bool = False,
    ) -> requests.Response:
        request = requests.Request(method, f"{self.url}/api/v1{route}").prepare()
        if body:
            request.body = _Body(body)
            request.headers.pop("Content-Length", None)
        request.headers.update({**self._headers, **(headers or {})})
        try:
            response = self._session.send(request, allow_redirects=False, timeout=(30, 300), stream=stream)
        except (requests.RequestException, LocationParseError) as error:
            raise self._unreached(error) from error
        if not 200 <= response.status_code < 300:
            raise self._refused(response, _parsed(response))
        return response

    def _unreached(self, error: Exception) -> Refusal:
        if isinstance(error, ValueError):  # The server's own address was checked, so it is the proxy's.
            setting = f"{urlsplit(self.url).scheme.upper()}_PROXY"
            return Refusal(f"{setting} must be like http://proxy.example.org:3128. Correct it, or unset it.")
        if isinstance(cause := _root_cause(error), ssl.SSLCertVerificationError):
            advice = "For a private authority, name its certificate in SSL_CERT_FILE."
            return Refusal(f"The certificate of {self.url} is not trusted: {cause.verify_message}. {advice}")
        advice = "Check the address, with its scheme and port, and that Evalsite is running there."
        return Refusal(f"{_silence(self.url, error)} {self._gave_up} {advice}")

    def _refused(self, response: requests.Response, answer: dict[str, Any]) -> Refusal:
        status, error = response.status_code, answer.get("error")
        if 300 <= status < 400:
            target = quote(response.headers.get("Location", "nowhere"), 200)
            return Refusal(f"{self.url} redirects to {target}. The token is not sent on: give the final address.")
        if status == 401:
            advice = "It may be revoked, or another server's. Make a new one there, under Settings, Tokens."
            return Refusal(f"{self.url} does not accept this token. {advice}")
        message = error.get("message") if isinstance(error, dict) else None
        cause = f"{self.url} answered {status}" + (f": {str(message)[:1000]}" if message else ".")
        if status in _TEMPORARY:
            return Refusal(f"{cause} {self._gave_up} Try again later, and see the server's log if it lasts.")
        if status == 404 and message:
            return NotFound(cause)
        return Refusal(cause if message else f"{cause} Check the address, and any proxy in front of Evalsite.")

    def _stranger(self) -> Refusal:
        return Refusal(f"{self.url} does not answer as Evalsite does. Check the address.")


def _slug_for(name: str) -> str:
    from evaluations.models import Project  # Late, since only commands name a project, and the client has no Django.

    return Project.slug_for(name)


def server_address(text: str) -> str:
    with suppress(LocationParseError):
        url = urllib3.util.parse_url(text.strip())
        if url.scheme in ("http", "https") and url.host and not (url.auth or url.query or url.fragment):
            # People paste the address of the API, of MCP or of a project's page.
            return url._replace(path=re.sub(r"/(?:api/v1|p|mcp)/.*", "", f"{url.path or ''}/").rstrip("/")).url
    raise Refusal("The server's address must be like https://evalsite.example.org, with no password or query.")


def _root_cause(error: BaseException) -> BaseException:
    """Return the system's own error, from under those that the libraries wrap it in."""
    inner = error.__cause__ or next((part for part in error.args if isinstance(part, Exception)), None)
    return _root_cause(inner) if inner else error


def _silence(url: str, error: Exception) -> str:
    cause = _root_cause(error)
    return f"{url} did not answer: {str(getattr(cause, 'strerror', None) or cause).rstrip('.')}."


def _parsed(response: requests.Response) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(answer := response.json(), dict):
            return answer
    return {}
