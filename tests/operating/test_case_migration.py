"""Runs that were stored before there were cases get theirs."""

import json

import pytest

SCRIPT = """
import json
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.timezone import now
from evaluations.models import Run

before = MigrationExecutor(connection).migrate([("evaluations", "0007_origins_and_sparse_indexes")]).apps
project = before.get_model("evaluations", "Project").objects.create(slug="p", name="p")
upload = project.uploads.create()
for number, (details, session) in enumerate({stored!r}):
    run = project.runs.create(rubric="reflect", judge="reported", occurred_at=now())
    run.revision = run.revisions.create(upload=upload, content=dict(details=details), occurred_at=now())
    if session is not None:
        artifact = project.artifacts.create(kind="session", key=number)
        about = dict(name="tides_2026-01-02", details=session, occurred_at=now())
        run.snapshot = artifact.snapshots.create(upload=upload, **about)
    run.save()

call_command("migrate", "evaluations", "0009", verbosity=0, skip_checks=True)
print(json.dumps(list(Run.objects.order_by("pk").values_list("case", "case_key"))))
"""
# A report's details, its session's, and the case.
CASES = [
    (({"directory": "/work/kelp-2026-03-01/"}, None), "kelp"),
    (({"directory": "x", "other": {"case": "KELP"}}, {"query": "Why?"}), "KELP"),
    (({"directory": "x"}, {"query": "Why  so?"}), "Why so?"),
    (({}, {}), "tides"),
    (({}, None), ""),
]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_each_stored_run_gets_its_case(place, database):
    rows = json.loads(place(database).python(SCRIPT.format(stored=[stored for stored, _ in CASES])))
    assert [case for case, _ in rows] == [case for _, case in CASES]
    assert rows[0][1] == rows[1][1] != rows[2][1]
