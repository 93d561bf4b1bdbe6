"""Files that talk about runs without being reports."""

import json

from evaluations.readers import read_reports
from tests import samples


def test_an_export_is_read_as_its_runs_and_not_as_reports(cli, ingest):
    ingest({"a.json": samples.reflection(), "b.json": samples.result_report(), "c.log": samples.sprint_verdict()})
    exported = cli("export").out
    assert (len(json.loads(exported)), read_reports(exported.encode())) == (3, [])
    assert ingest({"runs.json": exported}, "--project", "other")["created"] == 3


def test_a_summary_of_scores_is_no_reflection():
    summary = {"kelp": {"scores": {"search_strategy": 7, "coverage": 8}, "overall": 7.5, "bugs": 2}}
    assert read_reports(json.dumps(summary).encode()) == []


def test_a_count_of_bugs_is_no_bug():
    (report,) = read_reports(samples.reflection(bugs=2, recommendations=3).encode())
    assert (report.bugs, report.recommendations) == ((), ())
