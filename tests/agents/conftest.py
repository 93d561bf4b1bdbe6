import json
from itertools import count

import pytest

from evaluations.models import Role
from evaluations.remote import client
from tests import processes
from tests.api.conftest import holder
from tests.pipeline.test_server import on_server

NUMBERS = count()


class Agent:
    """Calls tools through the site's own routes and middleware."""

    def __init__(self, api):
        self.api = api

    def post(self, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.api.client.post("/mcp", json.dumps(message), "application/json")

    def result(self, name, arguments):
        return self.post("tools/call", name=name, arguments=arguments).json()["result"]

    def __call__(self, name, **arguments):
        result = self.result(name, arguments)
        assert not result["isError"], result
        return result["structuredContent"]

    def refusal(self, name, **arguments):
        result = self.result(name, arguments)
        assert result["isError"], result
        return result["content"][0]["text"]


@pytest.fixture
def agent(project):
    return Agent(holder(project, Role.EDITOR))


@pytest.fixture(autouse=True)
def _no_server_named(monkeypatch):
    for name in ("EVALSITE_URL", "EVALSITE_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with processes.serve(tmp_path_factory.mktemp("server") / "home") as running:
        commands = (("token", "create", "bot", "--project", f"p{number}", "--role", "editor") for number in range(10))
        running.tokens = {f"p{number}": token for number, token in enumerate(on_server(running, *commands))}
        yield running


@pytest.fixture
def slug(server, monkeypatch, tmp_path):
    """A project of the test's own, whose token is in the environment."""
    slug = f"p{next(NUMBERS) % 10}"
    monkeypatch.setenv("EVALSITE_TOKEN", server.tokens[slug])
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0.01)
    monkeypatch.chdir(tmp_path)
    return slug
