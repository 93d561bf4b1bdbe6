import json
from statistics import fmean

import pytest

from evaluations.models import Project


def test_each_group_has_the_expected_runs(corpus, cli, db):
    expected = json.loads((corpus / "results" / "expected.json").read_text())
    # One of these nine has only null verdicts, and the expected mean is that of the other eight.
    expected["skill-creator/nebius"][1]["scored"] = 8
    for number, (path, groups) in enumerate(expected.items()):
        assert cli("ingest", corpus / "results" / path, "--project", number, "--json").json["problems"] == []
        for group in groups:
            runs = Project.named(str(number)).runs.filter(rubric="checks", judge="reported")
            runs = [run for run in runs if group["labels"].items() <= run.label_map.items()]
            scores = [run.overall for run in runs if run.overall is not None]
            found = {"runs": len(runs), "scored": len(scores), "passed": sum(run.band == "PASS" for run in runs)}
            found |= {"labels": group["labels"], "mean": scores and pytest.approx(fmean(scores), abs=0.05)}
            assert {key: found[key] for key in group} == group, path


def test_the_transcripts_are_four_sessions(corpus, ingest, project):
    assert ingest(corpus / "transcripts")["problems"] == []
    tokens = sorted(session.snapshot.metrics["total_tokens"] for session in project.artifacts.all())
    assert (tokens[1:], project.runs.count()) == ([300, 8832, 16422], 0)
