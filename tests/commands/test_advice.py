"""A new user's mistakes, and what each message tells them to do."""

import io
import json
import sqlite3
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection

from benchmarks.faults.services import free_port
from evaluations.core import limits
from evaluations.management import advice
from evaluations.rubrics import BUILT_IN, INCOMPLETE
from tests import processes, samples
from tests.commands.lines import parse


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(samples.write(tmp_path, {"notes.txt": "Hello.", "reflection.json": samples.reflection()}))


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("ingest . --projct=x", "Did you mean --project? See `evalsite ingest --help`."),
        ("ingest . --zebra", "unrecognized arguments: --zebra. See `evalsite ingest --help`."),
        ("evaluate", "required: kind. See `evalsite evaluate --help`."),
    ],
)
def test_a_usage_error_points_to_help(call, said):
    with pytest.raises(CommandError) as error:
        parse(call)
    assert str(error.value).endswith(said)


@pytest.mark.parametrize(
    ("call", "status", "said"),
    [
        ("compare 998 999", 2, "`evalsite trend` and `evalsite export` print the ids"),
        ("evaluate skill .", 2, "Name a folder that holds a SKILL.md"),
        ("evaluate output nope", 2, "Check the path"),
        ("evaluate output notes.txt --run-code", 2, "Leave it out"),
        ("evaluate output notes.txt --out notes.txt", 2, "Choose another"),
        ("metrics nope", 2, "Name a session's folder"),
        ("token create", 2, "evalsite token create USER"),
        ("token revoke 9", 2, "`evalsite token list --project default` gives the ids"),
        ("gate", 1, "Upload some first"),
        ("gate --upload 999", 2, "Give the id on its receipt"),
        ("gate --junit notes.txt/gate.xml", 2, "Give --junit a place that you can write to"),
        ("push . --url http://127.0.0.1:{port}", 2, "`evalsite token create`, on the server, makes one"),
        ("push . --url http://127.0.0.1:{port} --token t --retries 0", 2, "that Evalsite is running there"),
        pytest.param(f"restore {'x' * 300}", 2, "Check that path", id="restore from a name that is too long"),
        ("changepassword nobody", 2, "Accounts: none yet. `evalsite createsuperuser` adds one"),
        ("createsuperuser --noinput", 2, "Nobody was added. See `evalsite createsuperuser --help`"),
    ],
)
def test_a_mistake_is_told_what_to_do(cli, project, call, status, said):
    result = cli(*call.format(port=free_port()).split())
    assert result.status == status
    assert said in result.out + result.err


@pytest.mark.parametrize("command", ["trend", "plan", "export", "bugs"])
def test_an_empty_project_points_to_those_with_runs(cli, project, command):
    assert "Store some with `evalsite ingest PATH --project default`." in cli(command).err
    cli("ingest", "reflection.json", "--project", "research")
    assert "or choose another --project: research." in cli(command).err
    assert cli(command, "--project", "research").err == ""


@pytest.mark.parametrize("command", ["trend", "plan", "export"])
def test_a_filter_that_fits_nothing_lists_what_there_is(cli, project, command):
    cli("ingest", "reflection.json")
    assert "Its rubrics and judges are: reflect by reported." in cli(command, "--judge", "report").err


def test_only_gate_offers_the_local_home(cli, monkeypatch):
    monkeypatch.setenv("EVALSITE_URL", f"http://127.0.0.1:{free_port()}")
    assert ["EVALSITE_URL= evalsite gate" in cli(*call).err for call in (["gate"], ["push", "."])] == [True, False]


def test_an_administrator_is_not_silently_skipped_without_a_terminal(db):
    with pytest.raises(CommandError, match="--noinput") as error:
        call_command("createsuperuser", stdin=io.StringIO())
    assert error.value.returncode == 2


@pytest.mark.parametrize(("typed", "status"), [("a long new phrase", 0), ("", 2)])
def test_a_password_changes_only_when_one_is_typed(cli, django_user_model, monkeypatch, typed, status):
    user = django_user_model.objects.create_user("ann", password="old")
    monkeypatch.setattr("getpass.getpass", lambda prompt: typed)
    assert cli("changepassword", "ann").status == status
    user.refresh_from_db()
    assert user.check_password(typed or "old")


@pytest.mark.parametrize("command", ["trend", "gate"])
def test_a_home_that_cannot_be_made_names_its_setting(tmp_path, command):
    result = processes.run(tmp_path / "notes.txt", command, "--json")
    assert (result.returncode, "EVALSITE_HOME" in json.loads(result.stdout)["error"]) == (2, True)


@pytest.mark.parametrize("command", ["trend", "migrate"])
def test_a_damaged_database_points_to_restore(tmp_path, command):
    home = samples.write(tmp_path / "home", {"evalsite.sqlite3": "This is no database. " * 9})
    result = processes.run(home, command, DATABASE_URL="")
    assert (result.returncode, "evalsite restore --force" in result.stderr) == (2, True)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite has one writer")
def test_a_locked_database_is_not_blamed_on_the_disk():
    with closing(sqlite3.connect("held")) as first, closing(sqlite3.connect("held", timeout=0)) as second:
        first.execute("BEGIN IMMEDIATE")
        with pytest.raises(DatabaseError) as error, connection.wrap_database_errors:
            second.execute("BEGIN IMMEDIATE")
    assert advice.on_storage(error.value).startswith("Another process is writing")


def test_a_backup_to_a_folder_that_is_not_there_yet_makes_it(tmp_path):
    processes.run(tmp_path / "home", "export")
    assert processes.run(tmp_path / "home", "backup", "nightly/").returncode == 0
    assert len(list(tmp_path.glob("nightly/evalsite-*.tar.gz"))) == 1


def test_an_option_with_no_command_is_not_taken_for_one(tmp_path):
    result = processes.run(tmp_path / "home", "--port", "8100")
    assert (result.returncode, "Name a command before '--port'" in result.stderr) == (2, True)


def test_a_limit_says_how_to_get_past_it():
    assert str(limits.ARCHIVE_DEPTH.exceeded()).endswith("_DEPTH). Unpack it first, or raise that setting.")


def test_the_failing_verdicts_are_those_that_the_manual_lists():
    failing = set()
    for rubric in BUILT_IN.values():
        failing.update(filter(rubric.is_failing, [INCOMPLETE, *(band.name for band in rubric.bands)]))
    listed = {"Poor", "Failed", "FAIL", "REJECT", "REJECTED", "REVISE_AND_RETRY", "ESCALATE", "BLOCKED"}
    assert failing == listed
