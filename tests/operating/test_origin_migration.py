"""A revision's `place` becomes columns, and SQLite loses the statistics that Evalsite once wrote for it."""

import json

import pytest

# A place and a narrative's digest as stored. Then origin, file, position, export key and narrative.
CASES = [
    (("ab12:0", ""), ["file", "ab12", 0, None, None]),
    (("ab12:12", "cd34"), ["file", "ab12", 12, None, "cd34"]),
    (("ab12:-1", ""), ["judged", "ab12", 0, None, None]),
    (("ef56-1:-2", ""), ["export", None, None, "ef56-1", None]),
]
SCRIPT = """
import json
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.timezone import now
from evaluations.models import Revision

released = MigrationExecutor(connection).migrate([("evaluations", "0005_fill_identity_and_receipts")]).apps
project = released.get_model("evaluations", "Project").objects.create(slug="p", name="p")
upload = project.uploads.create()
run = project.runs.create(rubric="reflect", judge="reported", occurred_at=now())
for place, narrative in {stored!r}:
    run.revisions.create(upload=upload, place=place, narrative_digest=narrative, content=dict(), occurred_at=now())

def statistics():
    if connection.vendor != "sqlite":
        return None
    return connection.cursor().execute("SELECT COUNT(*) FROM sqlite_stat1").fetchone()[0]

connection.cursor().execute("ANALYZE")
before = statistics()
call_command("migrate", "evaluations", "0007", verbosity=0, skip_checks=True)
columns = ("origin", "file_sha256", "position", "export_key", "narrative_digest")
print(json.dumps([list(Revision.objects.order_by("pk").values_list(*columns)), before, statistics()]))
"""


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_each_place_becomes_its_columns(place, database):
    output = place(database).python(SCRIPT.format(stored=[stored for stored, _ in CASES]))
    rows, statistics_before, statistics_after = json.loads(output)
    assert rows == [expected for _, expected in CASES]
    if database == "sqlite":
        assert (statistics_before > 0, statistics_after) == (True, 0)
