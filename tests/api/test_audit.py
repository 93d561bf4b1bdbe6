from tests import samples
from tests.api.conftest import INVALID, NOT_FOUND, error, items
from tests.loop.helpers import runs


def test_flagged_runs_and_each_graders_rate(viewer, outsider, ingest):
    assert items(viewer.get("audit/graders"), "name") == []
    ingest(runs([6], overall_score=9) | runs([7], 7), "--label", "grader=hasty")
    ingest(runs([7], 14))
    assert items(viewer.get("audit"), "name") == ["day-0"] and items(viewer.get("audit", grader="reported"), "id") == []
    hasty, _ = viewer.get("audit/graders").json()["items"]
    assert (hasty["any"], hasty["gaps"][0]["mean"]) == ({"wrong": 1, "of": 2, "share": 0.5}, 3)
    assert (error(outsider.get("audit")), error(viewer.get("audit", audit="x"))) == (NOT_FOUND, INVALID)


def test_two_judges_of_one_session(viewer, ingest, settings, tmp_path):
    ingest(samples.session(tmp_path / "kelp"))
    assert items(viewer.get("judges"), "rubric", "judges", "artifacts") == [("reflect", ["reported", "rules"], 1)]
