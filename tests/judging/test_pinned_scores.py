"""Scores from different rules are not comparable, so a change that moves one must raise the rules' version.

After raising `rules.VERSION`, copy the scores that this test prints to a new file. Never edit an earlier one.
"""

import json
from pathlib import Path
from random import Random

from dashboards.demo import examined, others, sessions
from evaluations.judges import rules
from evaluations.models import Run
from tests.loop.helpers import START

PINNED = Path(__file__).parent / "pinned" / f"{rules.VERSION}.json"


def test_the_rules_give_the_scores_that_are_pinned_to_their_version(project, ingest, tmp_path):
    chance = Random(1)
    for folder, _ in [*list(sessions.write(tmp_path, START, chance))[::3], *others.write(tmp_path, START, chance)]:
        ingest(folder)
    examined.add(project, START)
    judged = Run.objects.filter(judge=rules.NAME).order_by("rubric", "occurred_at", "name")
    scores = [f"{run.rubric} {run.name}: {' '.join(map(str, run.scores.values()))}" for run in judged]
    assert {run.rubric for run in judged} == {"reflect", "skill", "result", "critic"}
    print(json.dumps(scores, indent=1))
    assert scores == json.loads(PINNED.read_text())
