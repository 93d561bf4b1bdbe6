"""A model server on loopback that speaks both providers' APIs.

    with stand_in("anthropic", Fault(429), Grading(score=3)) as server:
        subprocess.run(command, env={**os.environ, **server})

What it gives is the environment's settings, with `requests` and `script` as attributes. Each request takes the
script's next step. When the script runs out, `default` answers, and that is a valid grading unless you change it.
"""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "stand-in-key-0123456789"
MODELS = {"openai": "stand-in", "anthropic": "claude-sonnet-5"}
INPUT_TOKENS, OUTPUT_TOKENS = 900, 120
_PATHS = {"/v1/chat/completions": "openai", "/v1/messages": "anthropic"}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def instructions(self):
        return _text(self.body.get("system") or self.body["messages"][0]["content"])

    @property
    def message(self):
        return _text(self.body["messages"][-1]["content"])

    @property
    def criteria(self):
        """Whether lower is better, by key."""
        found = re.findall(r"^- (\w+) \(.*?(lower|higher) is better\)", self.instructions, re.M)
        return {key: direction == "lower" for key, direction in found}

    @property
    def blocks(self):
        """The quoted data, by the line that names it."""
        tag = re.search(r"<(data-\w+)>", self.instructions)[1]
        return dict(re.findall(rf"<{tag}>\nSource: ([^\n]*)\n\n(.*?)\n</{tag}>", self.message, re.S))


@dataclass
class Grading:
    """A valid reply. `score` is the merit, so Token Efficiency gets 10 minus it. `changes` overrides fields."""

    score: int = 8
    changes: dict = field(default_factory=dict)  # Such as {"coverage": {"score": None}}.
    invented: tuple = ()

    def text(self, request):
        evidence, *documents = request.blocks.values()
        quote = next(iter(re.findall(r"\w[^\n]{7,80}", "\n".join([*documents, evidence]))), "")
        answers = {
            key: {
                "reason": f"The stand-in looked at {key.replace('_', ' ')}.",
                "quote": quote,
                "score": 10 - self.score if lower else self.score,
                **self.changes.get(key, {}),
            }
            for key, lower in request.criteria.items()
        }
        if "invented_entities" in request.instructions:
            answers["invented_entities"] = list(self.invented)
        return json.dumps(answers)


@dataclass
class Say:
    """A reply with this text, or with what this function makes of the request."""

    words: object
    truncated: bool = False

    def text(self, request):
        return self.words(request) if callable(self.words) else self.words


@dataclass
class Ending:
    """A valid grading, with these changes to what the server says of it."""

    reason: str = ""
    refusal: str = ""
    input_tokens: object = INPUT_TOKENS  # Or a function of the request.
    output_tokens: int = OUTPUT_TOKENS

    def text(self, request):
        return Grading().text(request)

    def apply(self, reply, request):
        tokens = self.input_tokens(request) if callable(self.input_tokens) else self.input_tokens
        if "choices" in reply:
            reply["choices"][0]["finish_reason"] = self.reason or "stop"
            reply["choices"][0]["message"] |= {"refusal": self.refusal, "content": None} if self.refusal else {}
            reply["usage"] |= {"prompt_tokens": tokens, "completion_tokens": self.output_tokens}
        else:
            reply |= {"stop_reason": self.reason or "end_turn"}
            reply["usage"] = {"input_tokens": tokens, "output_tokens": self.output_tokens}
        return reply


@dataclass
class Fault:
    status: int
    message: str = "The stand-in was told to fail."
    headers: dict = field(default_factory=dict)
    code: str = "error"


class Hang:
    """No answer for as long as the server runs."""


class Drop:
    """The connection closes with no answer."""


class Settings(dict):
    def __init__(self, script, default):
        self.script, self.default = list(script), default
        self.requests = []
        self.closing = threading.Event()


@contextmanager
def stand_in(provider="openai", *script, default=None):
    settings = Settings(script, default or Grading())
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.settings = settings
        settings.update(
            EVALSITE_JUDGE_PROVIDER=provider,
            EVALSITE_JUDGE_MODEL=MODELS[provider],
            EVALSITE_JUDGE_BASE_URL=f"http://127.0.0.1:{server.server_port}" + ("/v1" if provider == "openai" else ""),
            EVALSITE_JUDGE_API_KEY=KEY,
        )
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield settings
        finally:
            settings.closing.set()
            server.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        settings = self.server.settings
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path.partition("?")[0], {k.lower(): v for k, v in self.headers.items()}, body)
        settings.requests.append(request)
        step = settings.script.pop(0) if settings.script else settings.default
        if request.path not in _PATHS:
            step = Fault(404, "There is no such route.")
        if isinstance(step, Hang):
            settings.closing.wait()
        elif isinstance(step, Fault):
            error = {"type": step.code, "code": step.code, "message": step.message}
            self._answer(step.status, {"type": "error", "error": error}, step.headers)
        elif not isinstance(step, Drop):
            envelope = _openai if _PATHS[request.path] == "openai" else _anthropic
            reply = envelope(body["model"], step.text(request), getattr(step, "truncated", False))
            self._answer(200, step.apply(reply, request) if isinstance(step, Ending) else reply, {})

    def _answer(self, status, body, headers):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _openai(model, text, truncated):
    message = {"role": "assistant", "content": text}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return {
        "id": "reply-1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if truncated else "stop"}],
        "usage": {**usage, "total_tokens": sum(usage.values())},
    }


def _anthropic(model, text, truncated):
    return {
        "id": "reply-1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": text}],
        "stop_reason": "max_tokens" if truncated else "end_turn",
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)
