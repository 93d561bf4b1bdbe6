"""What a release stored opens whole: its backup, its home and its export."""

import gzip
import json
import shutil
import tarfile
from collections import Counter

import pytest

from tests import processes
from tests.operating.stored import RELEASES, VERSIONS
from tests.pipeline.helpers import comparable

DRAIN = """
from evalsite.tasks import run_job
from evaluations.models import Job
for job in Job.objects.filter(status="queued"): run_job(job.pk)
"""
# The columns that a migration rewrites on purpose, as "table.column", each with the test of that migration.
MIGRATED = {
    "evaluations_job.tries": "test_job_migration.py",
    "evaluations_job.spared": "test_job_migration.py",
    "evaluations_revision.place": "test_origin_migration.py",
    "evaluations_revision.narrative_digest": "test_origin_migration.py",
}
FILLED_FOR_BUGS = ("measure", "better", "guessed", "series")  # They were empty. See test_problem_migration.py.


def each(folders):
    return pytest.mark.parametrize("version", folders, ids=lambda path: path.name)


def as_it_was(now, then):
    """Return `now` without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_it_was(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_it_was, now, then))
    return now


def exported(version):
    return json.loads(gzip.decompress((version / "export.json.gz").read_bytes()))


def contents(backup):
    """Return a backup's values by table, id and column, and its files by name."""
    tables, files = {}, {}
    with tarfile.open(backup) as archive:
        for member in archive:
            content = archive.extractfile(member).read()
            if member.name.startswith("files/"):
                files[member.name] = content
            elif member.name.startswith(("rows/evaluations_", "rows/dashboards_", "rows/auth_user/")):
                table = member.name.split("/")[1]
                columns, *rows = map(json.loads, content.splitlines())
                for row in rows:
                    values = {c: v for c, v in zip(columns, row, strict=True) if f"{table}.{c}" not in MIGRATED}
                    if (table, values.get("kind")) != ("evaluations_job", "refresh"):  # An upgrade queues these.
                        tables.setdefault(table, {})[values["id"]] = values
    return tables, files


def check_whole(instance, version, has_files=True):
    then = exported(version)
    assert as_it_was(json.loads(instance.out("export")), then) == then
    instance.out("backup", copy := instance.home.parent / "again.tar.gz")
    old_tables, old_files = contents(version / "backup.tar.gz")
    new_tables, new_files = contents(copy)
    assert len(old_tables) >= 30
    for table, old_rows in old_tables.items():
        assert new_tables[table].keys() == old_rows.keys(), table
        for pk, old_row in old_rows.items():
            if (table, old_row.get("kind")) == ("dashboards_topic", "bug"):
                old_row = {column: v for column, v in old_row.items() if v or column not in FILLED_FOR_BUGS}
            assert as_it_was(new_tables[table][pk], old_row) == old_row, table
    assert old_files
    assert new_files == (old_files if has_files else {})
    check_tallies(new_tables)


def check_tallies(tables):
    tallied = Counter()
    for pk, upload in tables["evaluations_upload"].items():
        for kind, outcomes in upload["tally"].items():
            tallied.update({(pk, kind, outcome): number for outcome, number in outcomes.items()})
    lines = tables["evaluations_receiptline"].values()
    assert tallied == Counter((line["upload_id"], line["kind"], line["outcome"]) for line in lines)


def check_it_goes_on_working(instance, version):
    assert json.loads(instance.out("reread", "--json"))["problems"] == []
    instance.python(DRAIN)
    old_ids = {run["id"] for run in exported(version)}
    assert [run["name"] for run in json.loads(instance.out("export")) if run["id"] not in old_ids] == ["waiting.md"]


@each(VERSIONS)
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_its_backup_is_restored_whole_and_goes_on_working(place, version, database):
    instance = place(database)
    instance.out("restore", version / "backup.tar.gz")
    check_whole(instance, version)
    check_it_goes_on_working(instance, version)


@each(RELEASES)
def test_its_home_is_opened_where_it_lies(place, version):
    instance = place()
    shutil.unpack_archive(version / "home.tar.gz", instance.home)
    check_whole(instance, version)
    check_it_goes_on_working(instance, version)
    with processes.serve(instance.home, "--workers", "0") as server:
        assert server.welcome


def test_a_database_from_before_the_last_released_migration_is_opened(place):
    instance, version = place(), VERSIONS[0]
    instance.home.mkdir()
    (instance.home / "evalsite.sqlite3").write_bytes(gzip.decompress((version / "evalsite.sqlite3.gz").read_bytes()))
    check_whole(instance, version, has_files=False)


@each(VERSIONS)
def test_its_export_is_ingested_as_the_same_runs(place, version, tmp_path):
    instance, then = place(), exported(version)
    (tmp_path / "export.json").write_text(json.dumps(then))
    result = json.loads(instance.out("ingest", tmp_path / "export.json", "--json"))
    assert (result["created"], result["problems"]) == (len(then), [])
    now = json.loads(instance.out("export"))
    assert as_it_was(comparable(now), comparable(then)) == comparable(then)
