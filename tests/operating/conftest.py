import os

import pytest

from benchmarks.faults import services
from tests import processes


@pytest.fixture
def with_services():
    """For tests that start and break servers of their own."""
    if not os.environ.get("EVALSITE_TEST_POSTGRES"):
        pytest.skip("it needs PostgreSQL and Redis, which `make test-both` starts")
    assert not services.missing()


@pytest.fixture
def place(tmp_path, request):
    """Makes an instance's home and settings, on the database that is named."""

    def make(database="sqlite", name="home"):
        if database == "sqlite":
            return Place(tmp_path / name, {})
        request.getfixturevalue("with_services")
        return Place(tmp_path / name, {"DATABASE_URL": processes.postgres_for(tmp_path / name)})

    return make


class Place:
    def __init__(self, home, settings):
        self.home, self.settings = home, settings

    def run(self, *arguments, **more):
        return processes.run(self.home, *arguments, **self.settings | more)

    def out(self, *arguments, **more):
        done = self.run(*arguments, **more)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *arguments, **more):
        done = self.run(*arguments, **more)
        assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
        return done.stderr

    def python(self, code):
        return self.out("shell", "--verbosity", "0", "--command", code)

    def files(self):
        kept = (path for path in (self.home / "files").rglob("*") if path.is_file())
        return {path.relative_to(self.home): path.read_bytes() for path in kept}
