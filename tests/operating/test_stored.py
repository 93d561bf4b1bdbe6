import gzip
import json
from collections import Counter

import pytest

from evalsite.backup import archive
from tests import processes
from tests.operating.stored import VERSIONS

pytestmark = pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
DRAIN = """
from evalsite.tasks import run_job
from evaluations.models import Job
for job in Job.objects.filter(status="queued"): run_job(job.pk)
"""


def as_it_was(now, then):
    """Without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_it_was(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_it_was, now, then))
    return now


def check_whole(instance, version):
    then = json.loads(gzip.decompress((version / "export.json.gz").read_bytes()))
    assert as_it_was(json.loads(instance.out("export")), then) == then
    rows = json.loads(instance.out("dumpdata", "evaluations", "dashboards"))
    counts = Counter(row["model"].replace(".", "_") for row in rows)
    lines = [row["fields"] for row in rows if row["model"] == "evaluations.receiptline"]
    tallied = {
        (row["pk"], kind, outcome): number
        for row in rows
        if row["model"] == "evaluations.upload"
        for kind, outcomes in row["fields"]["tally"].items()
        for outcome, number in outcomes.items()
    }
    assert tallied == Counter((line["upload"], line["kind"], line["outcome"]) for line in lines)
    had = archive.verify(version / "backup.tar.gz")["rows"]
    assert len(counts) >= 26
    assert {table: had[table] for table in counts if table in had} == {t: n for t, n in counts.items() if t in had}
    return then


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_its_backup_is_restored_whole_and_goes_on_working(place, version, database):
    instance = place(database)
    instance.out("restore", version / "backup.tar.gz")
    then = check_whole(instance, version)
    assert json.loads(instance.out("reread", "--json"))["problems"] == []
    instance.python(DRAIN)
    added = [run for run in json.loads(instance.out("export")) if run["id"] > max(old["id"] for old in then)]
    assert [run["name"] for run in added] == ["waiting.md"]


def test_its_home_is_opened_where_it_lies(place, version):
    instance = place()
    instance.home.mkdir()
    (instance.home / "evalsite.sqlite3").write_bytes(gzip.decompress((version / "evalsite.sqlite3.gz").read_bytes()))
    check_whole(instance, version)
    with processes.serve(instance.home, "--workers", "0") as server:
        assert server.welcome
