"""Jobs that were stored with the counters `tries` and `spared` go on where they were."""

import json

import pytest

# Status, tries and spared as stored. Then the tries shown after the migration, and how many more the job gets.
CASES = [
    (("queued", 0, 0), (0, 5)),
    (("queued", 2, 0), (2, 3)),
    (("queued", 3, 3), (0, 5)),
    (("running", 1, 0), (1, 4)),
    (("running", 9, 7), (2, 3)),
    (("running", 5, 0), (5, 0)),
    (("done", 3, 2), (3, 0)),
    (("failed", 5, 0), (5, 0)),
]
SCRIPT = """
import json
from collections import Counter
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from evaluations.jobs import queue
from evaluations.models import Job

released = MigrationExecutor(connection).migrate([("evaluations", "0005_fill_identity_and_receipts")]).apps
project = released.get_model("evaluations", "Project").objects.create(slug="p", name="p")
for status, tries, spared in {stored!r}:
    project.jobs.create(kind="any", status=status, tries=tries, spared=spared)
call_command("migrate", verbosity=0)

jobs, calls = list(Job.objects.filter(kind="any").order_by("pk")), Counter()

def fail(job, claim):
    calls[job.pk] += 1
    raise queue.TryLater

for job in jobs * 7:
    queue.perform(job.pk, dict(any=fail))
print(json.dumps([(job.tries, calls[job.pk]) for job in jobs]))
"""


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_each_job_keeps_the_tries_that_it_had_left(place, database):
    output = place(database).out("shell", "-v0", "-c", SCRIPT.format(stored=[stored for stored, _ in CASES]))
    assert json.loads(output) == [list(expected) for _, expected in CASES]
