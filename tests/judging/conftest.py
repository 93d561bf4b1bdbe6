import pytest

from tests import samples
from tests.evaluating.stand_in import stand_in

GUARDED = """Run the tests. Do not continue until they pass.

Never invent a result. Verify the output against the input before you report it."""


@pytest.fixture(autouse=True)
def _rules_on_ingest(settings, tmp_path):
    settings.HOME = tmp_path / "home"


@pytest.fixture
def repo(tmp_path):
    skills = {"skills/tidy/SKILL.md": samples.skill_md(body=GUARDED), "skills/bare/SKILL.md": samples.skill_md("bare")}
    return samples.write(tmp_path / "repo", {**skills, "README.md": "Skills."})


@pytest.fixture
def kelp(tmp_path):
    return samples.session(tmp_path / "kelp")


@pytest.fixture
def model(monkeypatch):
    with stand_in() as server:
        for name, value in server.items():
            monkeypatch.setenv(name, value)
        yield server
