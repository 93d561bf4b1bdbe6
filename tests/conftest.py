import gc
import io
import json
import os
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from hypothesis import settings as hypothesis_settings

from tests import processes, samples
from tests.processes import ROOT

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")

gc.set_threshold(20_000)  # As the command does.

# Playwright keeps an event loop running in this thread, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"


def _uses_the_database(item):
    if "operating" in item.path.relative_to(ROOT).parts:  # These try each database themselves.
        return item.path.name == "test_parity.py"
    in_process = item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)
    return bool(in_process or hasattr(item.module, "processes") or "server" in item.fixturenames)


def pytest_collection_modifyitems(config, items):
    """The pass on PostgreSQL leaves out what cannot tell one database from the other."""
    if os.environ.get("EVALSITE_TEST_ON") == "postgres":
        config.hook.pytest_deselected(items=[item for item in items if not _uses_the_database(item)])
        items[:] = filter(_uses_the_database, items)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session", autouse=True)
def _application():
    import evalsite.wsgi  # noqa: F401  (collects the static files and sets up Celery)

    with processes.started:
        yield


@pytest.fixture(autouse=True)
def _own_storage(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("storage")


@pytest.fixture
def corpus():
    path = ROOT.parent / "shared" / "corpus"
    if not path.is_dir():
        pytest.skip("the reference corpus is not beside this checkout")
    return path


@pytest.fixture
def cli():
    """Runs a command in this process."""

    def run(*arguments):
        out, err, status = io.StringIO(), io.StringIO(), 0
        try:
            call_command(*map(str, arguments), stdout=out, stderr=err)
        except CommandError as error:
            status = error.returncode
            err.write(str(error))
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def project(db):
    from evaluations.models import Project

    return Project.named("default")


@pytest.fixture
def ingest(project, cli, tmp_path_factory):
    """Stores a path, or a map of file names to content, and gives the command's JSON."""

    def run(what, *options):
        path = what if isinstance(what, Path) else samples.write(tmp_path_factory.mktemp("files"), what)
        return cli("ingest", path, "--json", *options).json

    return run


@pytest.fixture
def sqlite_steps():
    """Gives a context manager whose list grows by one for every ten steps that SQLite takes inside it."""
    if connection.vendor != "sqlite":
        pytest.skip("it counts SQLite's steps")

    @contextmanager
    def counting():
        ticks = []
        connection.connection.set_progress_handler(lambda: ticks.append(1), 10)
        try:
            yield ticks
        finally:
            connection.connection.set_progress_handler(None, 0)

    return counting


@pytest.fixture
def client(client, project, django_user_model):
    client.force_login(django_user_model.objects.create_superuser("admin"))
    return client
