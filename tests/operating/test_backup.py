import gzip
import json
import sqlite3
import stat
import tarfile
from contextlib import closing

import pytest

from evalsite.backup import archive
from tests import processes, samples
from tests.operating.stored import VERSIONS

STORED = VERSIONS[0] / "backup.tar.gz"
DELETING = """
import subprocess, sys
from pathlib import Path
from evalsite.backup import create
copy = create._copy
def deleting(*arguments):
    create._copy = copy
    delete = "from evaluations.services import edits; p = Project.objects.get(); edits.delete_runs(p, p.runs.all())"
    subprocess.run([sys.executable, "-m", "evalsite", "shell", "-c", delete], check=True, cwd={root!r})
    return copy(*arguments)
create._copy = deleting
print(create.make(Path({path!r})).lost)
"""


def content(path):
    """Every row and file, exactly as it is in a backup."""
    kept = (archive.ROWS, archive.FILES)
    return {member.name: stream.read() for member, stream in archive.members(path) if member.name.startswith(kept)}


@pytest.fixture
def filled(place):
    def make(database="sqlite"):
        instance = place(database)
        instance.out("restore", STORED)
        return instance

    return make


@pytest.mark.parametrize(("source", "target"), [("sqlite", "sqlite"), ("sqlite", "postgres"), ("postgres", "sqlite")])
def test_a_restored_instance_is_the_same_to_the_last_byte(filled, place, tmp_path, source, target):
    copy, original = place(target, "copy"), filled(source)
    original.out("backup", tmp_path / "one")
    copy.out("restore", tmp_path / "one")
    copy.out("backup", tmp_path / "two")
    assert content(tmp_path / "one") == content(tmp_path / "two")
    assert copy.out("export") == original.out("export")
    assert (copy.home / "secret").read_text() == (original.home / "secret").read_text()
    assert stat.S_IMODE((tmp_path / "one").stat().st_mode) == 0o600


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_deletion_during_the_backup_leaves_it_whole(filled, place, tmp_path, database):
    original, copy = filled(database), place(name="copy")
    assert original.python(DELETING.format(path=str(tmp_path / "b"), root=str(processes.ROOT))).endswith("[]\n")
    copy.out("restore", tmp_path / "b")
    assert (json.loads(copy.out("export")), copy.files()) == ([], original.files())


def test_a_file_that_was_lost_earlier_is_named_and_the_rest_is_saved(filled, tmp_path):
    original = filled()
    (lost := next((original.home / "files").glob("originals/*/*/*"))).unlink()
    done = original.run("backup", tmp_path / "b")
    assert (done.returncode, lost.name in done.stderr, bool(archive.verify(tmp_path / "b"))) == (0, True, True)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_data_is_replaced_only_by_force_and_can_be_had_back(place, tmp_path, database):
    instance = place(database)
    instance.out("ingest", samples.write(tmp_path / "mine", {"a.md": samples.critic_report(weakness="Mine")}))
    before = instance.out("export"), instance.files()
    assert "--force" in instance.refusal("restore", STORED)
    aside = json.loads(instance.out("restore", STORED, "--force", "--json"))["set_aside"]
    assert "Mine" not in instance.out("export")
    instance.out("restore", aside, "--force")
    assert (instance.out("export"), instance.files()) == before


def test_a_ruined_database_is_kept_aside_and_replaced(place):
    instance = place()
    instance.home.mkdir()
    (instance.home / "evalsite.sqlite3").write_bytes(b"ruined" * 1000)
    assert "--force" in instance.refusal("restore", STORED)
    instance.out("restore", STORED, "--force")
    assert next(instance.home.glob("backups/*/evalsite.sqlite3")).read_bytes() == b"ruined" * 1000
    assert json.loads(instance.out("export"))


@pytest.mark.parametrize(("database", "name"), [("sqlite", "home"), ("postgres", "elsewhere")])
def test_a_running_server_is_not_restored_under(place, tmp_path, database, name):
    instance = place(database)
    with processes.serve(tmp_path / name, **instance.settings):
        assert "Stop its server" in instance.refusal("restore", STORED, "--force")


def flipped(data):
    return data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (flipped, "is damaged"),
        (lambda data: data[:-4], "is damaged"),
        (lambda data: data[: len(data) // 2], "is damaged"),
        (lambda data: gzip.compress(gzip.decompress(data).replace(b"Kelp grows", b"Kelp glows")), "checksum"),
        (lambda data: b"", "not an Evalsite backup"),
        (lambda data: samples.tarred({"a.md": "A"}), "not an Evalsite backup"),
    ],
)
def test_a_damaged_backup_changes_nothing(place, tmp_path, spoil, said):
    (tmp_path / "b").write_bytes(spoil(STORED.read_bytes()))
    instance = place()
    assert said in instance.refusal("restore", tmp_path / "b")
    assert (instance.files(), (instance.home / "evalsite.sqlite3").exists()) == ({}, False)


@pytest.mark.parametrize(
    ("about", "name", "steps", "said"),
    [
        ({"format": 2}, "files/a", [], "newer version"),
        ({}, "files/a", [["evaluations", "9999_later"]], "newer version"),
        ({}, "files/../a", [], "is damaged"),
    ],
)
def test_a_backup_that_this_version_cannot_have_made_is_refused(place, tmp_path, about, name, steps, said):
    with archive.writing(tmp_path / "b", about) as writer:
        writer.add_json(name, 1)
        writer.add_json(archive.CONTENTS, {"migrations": steps})
    assert said in place().refusal("restore", tmp_path / "b")


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_an_older_states_backup_is_restored_at_that_state_and_then_migrated(filled, place, tmp_path, database):
    original, copy = filled(), place(database, "copy")
    before = original.out("export")
    original.out("migrate", "axes", "0001")
    original.out("backup", tmp_path / "b")
    copy.out("restore", tmp_path / "b")
    assert [name for app, name in archive.verify(tmp_path / "b")["migrations"] if app == "axes"] == ["0001_initial"]
    copy.out("migrate", "--check")
    assert copy.out("export") == before


def test_a_folder_gets_a_dated_file_and_another_file_is_never_overwritten(filled, place, tmp_path):
    original = filled()
    (folder := tmp_path / "backups").mkdir()
    original.out("backup", folder)
    assert [tarfile.is_tarfile(file) for file in folder.iterdir()] == [True]
    assert "Restored" in place(name="copy").out("restore", folder)
    database = original.home / "evalsite.sqlite3"
    assert "not a backup" in original.refusal("backup", database)
    with closing(sqlite3.connect(database)) as intact:
        assert intact.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_a_home_with_nothing_in_it_is_not_backed_up_by_mistake(place, tmp_path):
    assert "Nothing is stored here" in place().refusal("backup", tmp_path / "b")
