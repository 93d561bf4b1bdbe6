import pytest


@pytest.fixture(autouse=True)
def _no_server_named(monkeypatch):
    for name in ("EVALSITE_URL", "EVALSITE_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def export(project, cli):
    return lambda name="default": cli("export", "--project", name).json


@pytest.fixture
def gate(project, cli):
    """The status, and the names of the checks that failed."""

    def run(*options):
        outcome = cli("gate", "--json", *options)
        checks = outcome.json["checks"] if outcome.status < 2 else ()
        return outcome.status, [check["name"] for check in checks if check["outcome"] == "failed"]

    return run


@pytest.fixture
def gated(project, cli):
    return lambda *options: sorted(run["name"] for run in cli("gate", "--json", *options).json["runs"])
