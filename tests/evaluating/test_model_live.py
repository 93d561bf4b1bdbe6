"""Against a real OpenAI-compatible server, when one is given. docs/model-judge.md says how to start one."""

import os
import re
from dataclasses import replace

import pytest

from evaluations.judges.model import Config, JudgeFailed, judge
from tests.evaluating.test_model import SESSION, SKILL, audit

URL = os.environ.get("TEST_MODEL_URL", "").rstrip("/")

pytestmark = pytest.mark.skipif(not URL, reason="TEST_MODEL_URL names no model server")


@pytest.mark.parametrize("evidence", [SKILL, SESSION], ids=["skill", "session"])
def test_a_real_server_completes(evidence, tmp_path):
    config = Config("local", "openai", URL, budget=8000, reply_tokens=3000, timeout=600)
    report = judge(evidence, config, cache=tmp_path)
    provenance = report.details["provenance"]
    print(report.overall, report.band, provenance, *report.scores.items(), sep="\n")
    assert report.overall is not None and not audit(report, evidence)
    assert provenance["input_tokens"] > 500 and provenance["output_tokens"] > 50
    for score in report.scores.values():
        for text, file in re.findall(r"“([^“]*)” \((\S+):\d+\)", score.evidence):
            assert text in " ".join(evidence.documents[file].split())
    again = judge(evidence, config, cache=tmp_path)
    assert (again.scores, again.details["provenance"]["cached"]) == (report.scores, "yes")


def test_a_prompt_longer_than_the_servers_context_gives_no_score():
    evidence = replace(SKILL, documents={"SKILL.md": "Sort each row by its date, then count them all.\n" * 2000})
    with pytest.raises(JudgeFailed, match="larger context"):
        judge(evidence, Config("local", "openai", URL, reply_tokens=300, timeout=600))
