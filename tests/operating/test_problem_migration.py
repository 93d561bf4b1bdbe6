"""Bugs and recommendations that were stored before there were problems take their places in them."""

import json

import pytest

from tests import samples
from tests.problems.helpers import FOUR_WAYS, advice, bug, reports, session_losing_files

# Leaves the rows as they were then: no measure on a bug, and a recommendation for each title.
GO_BACK = """
from django.core.management import call_command
from django.db.migrations.executor import MigrationExecutor
from django.db import connection
from dashboards.models import Event, Topic, Wording

Topic.objects.filter(kind="bug").update(measure="", better="", guessed="", series={})
for wording in Wording.objects.filter(text__in=["Write first", "Mark last"]):
    wording.topic.pk, wording.topic.title = None, wording.text
    wording.topic.save()
    Wording.objects.filter(pk=wording.pk).update(topic=wording.topic)
Event.objects.create(topic=Topic.objects.get(title="Mark last"), author="ann", text="Mine.", version=0)
MigrationExecutor(connection).migrate([("dashboards", "0005_baselines")])
"""


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_stored_topics_are_gathered_and_peoples_work_is_left_alone(place, database, tmp_path):
    instance, change = place(database), {"file": "a.py", "now": "It marks first.", "wanted": "Mark last."}
    asked = [[advice(title, **change)] for title in ("Check downloads", "Write first", "Mark last")]
    samples.write(tmp_path / "in", reports([bug(*FOUR_WAYS[0])], *asked) | {"tidy/SKILL.md": samples.skill_md()})
    session_losing_files(tmp_path / "in" / "s", 5, bugs=[bug(*FOUR_WAYS[1])])
    instance.out("ingest", tmp_path / "in")
    instance.python(GO_BACK)
    listed = {entry["title"]: entry for entry in json.loads(instance.out("next", "--all", "--json"))}
    lost = listed[FOUR_WAYS[0][0]]
    assert (lost["runs"], len(lost["bugs"]), lost["measure"]) == (2, 3, "sources_orphaned")
    assert (listed["Check downloads"]["runs"], listed["Mark last"]["runs"], "Write first" in listed) == (2, 1, False)
    assert {entry["group"] for entry in listed.values() if "tidy/SKILL.md" in str(entry["files"])} == {"hint"}
