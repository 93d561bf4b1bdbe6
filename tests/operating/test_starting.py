import json
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from benchmarks.faults.services import free_port
from tests import processes, samples

LATER = """
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
MigrationRecorder(connection).record_applied("evaluations", "9999_later")
"""


@pytest.mark.parametrize(
    ("setting", "value", "said"),
    [
        ("DATABASE_URL", "mysql://me:hunter2@127.0.0.1/x", "DATABASE_URL must be like"),
        ("DATABASE_URL", "postgresql://me:12/hunter2@127.0.0.1/x", "percent-encoded"),
        ("DATABASE_URL", "postgresql://me:hunter2@127.0.0.1:{port}/x", "Cannot use PostgreSQL"),
        ("CELERY_BROKER_URL", "amqp://me:hunter2@127.0.0.1", "CELERY_BROKER_URL must be like"),
        ("CELERY_BROKER_URL", "redis://:hunter2@127.0.0.1:{port}", "Cannot use Redis"),
        ("EVALSITE_STORAGE", "no.such.Storage", "EVALSITE_STORAGE"),
        ("EVALSITE_STORAGE_OPTIONS", "key=hunter2", "must be a JSON object"),
        ("EVALSITE_TRUSTED_PROXY", "nginx", "one IP address"),
        ("EVALSITE_JOB_MAX_TRIES", "0", "from 1 to 100"),
    ],
)
def test_a_bad_service_stops_the_start_and_shows_no_password(place, setting, value, said):
    message = place().refusal("worker", **{setting: value.format(port=free_port())})
    assert (said in message, "hunter2" in message) == (True, False)


def test_a_missing_extra_is_named(place):
    without = [sys.executable, "-c", "import sys; sys.modules['psycopg'] = None; import evalsite.cli as c; c.main()"]
    settings = {"DATABASE_URL": "postgresql:///x", "PYTHONPATH": str(processes.ROOT)}
    assert "[postgres]" in place().refusal("export", command=without, **settings)


def test_another_programs_database_url_does_not_stop_what_stores_nothing(place, tmp_path):
    assert "kelp" in place().out("inspect", samples.session(tmp_path / "kelp"), DATABASE_URL="mysql:///shop")


def test_processes_with_no_home_in_common_may_start_on_a_new_database_at_once(place, tmp_path):
    settings = place("postgres").settings
    with ThreadPoolExecutor() as pool:
        done = pool.map(lambda n: processes.run(tmp_path / f"home-{n}", "export", **settings), range(3))
    advice = "The project default has no runs. Store some with `evalsite ingest PATH --project default`.\n"
    assert [(each.returncode, each.stderr) for each in done] == [(0, advice)] * 3


def test_a_sqlite_home_is_copied_before_it_is_migrated(place, tmp_path):
    instance = place()
    instance.out("ingest", samples.session(tmp_path / "kelp"))
    assert not (instance.home / "backups").exists()
    instance.out("migrate", "dashboards", "zero")
    assert len(json.loads(instance.out("export"))) == 2
    [copy] = (instance.home / "backups").iterdir()
    with closing(sqlite3.connect(copy)) as before:
        assert before.execute("SELECT count(*) FROM evaluations_run").fetchone() == (2,)
        assert before.execute("SELECT * FROM django_migrations WHERE app = 'dashboards'").fetchall() == []


def test_a_newer_versions_home_is_refused_by_every_command_and_left_as_it_is(place, tmp_path):
    instance = place()
    instance.out("export")
    instance.python(LATER)
    with closing(sqlite3.connect(instance.home / "evalsite.sqlite3")) as database:
        before = list(database.iterdump())
        commands = [
            ("serve", "--port", "0"),
            ("ingest", samples.session(tmp_path / "kelp")),
            ("backup", tmp_path / "b"),
        ]
        for command in (*commands, ("worker",), ("migrate",), ("changepassword", "a"), ("flush", "--noinput")):
            assert "newer version" in instance.refusal(*command)
        assert (list(database.iterdump()), instance.files(), (tmp_path / "b").exists()) == (before, {}, False)


def test_a_newer_versions_postgres_is_refused(place):
    instance = place("postgres")
    instance.out("export")
    instance.python(LATER)
    assert "newer version" in instance.refusal("export")


def test_a_system_with_no_time_zone_files_will_do(place):
    assert json.loads(place().out("export", PYTHONTZPATH="", EVALSITE_TIME_ZONE="Europe/Oslo")) == []
