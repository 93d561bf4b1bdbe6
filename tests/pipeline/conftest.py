import pytest


@pytest.fixture(autouse=True)
def _no_server_named(monkeypatch):
    for name in ("EVALSITE_URL", "EVALSITE_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def export(project, cli):
    return lambda name="default": cli("export", "--project", name).json
