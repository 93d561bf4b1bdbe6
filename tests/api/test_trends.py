import pytest

from tests.api.conftest import FORBIDDEN, INVALID, NOT_FOUND, error, items
from tests.loop.helpers import runs


@pytest.mark.parametrize("query", [{}, {"rubric": "skill"}, {"judge": "rules"}, {"subject": "kelp"}])
def test_the_trend_is_the_commands(viewer, ingest, cli, query):
    ingest(runs([8] * 10 + [4] * 10))
    ingest(runs([6], 20), "--subject", "kelp")
    options = [f"--{name}={value}" for name, value in query.items()]
    assert viewer.get("trend", **query).json() == cli("trend", "--json", *options).json


def test_the_overview_the_series_and_the_plan(viewer, ingest, cli):
    assert error(viewer.get("plan")) == NOT_FOUND and viewer.get("overview").json()["level"] is None
    ingest(runs([8] * 10 + [4] * 10, recommendations=[{"title": "Mend it"}]))
    overview = viewer.get("overview").json()
    assert (round(overview["level"]["change"]), overview["new_shifts"][0]["index"], overview["unowned"]) == (-4, 10, 1)
    assert items(viewer.get("series"), "rubric", "judge", "count") == [("reflect", "reported", 20)]
    assert viewer.get("plan", last=3).json() == cli("plan", "--json", "--last", 3).json
    assert error(viewer.get("plan", last=0)) == error(viewer.get("trend", rubric="x")) == INVALID


def test_notes(editor, viewer, outsider):
    note = {"day": "2026-01-05", "text": "New model"}
    assert (error(viewer.post("notes", note)), error(outsider.post("notes", note))) == (FORBIDDEN, NOT_FOUND)
    assert error(editor.post("notes", note | {"text": " "})) == INVALID
    pk = editor.post("notes", note).json()["id"]
    assert items(viewer.get("notes"), "day", "text", "author") == [("2026-01-05", "New model", "editor")]
    assert editor.delete(f"notes/{pk}").status_code == 204 and items(viewer.get("notes"), "id") == []
