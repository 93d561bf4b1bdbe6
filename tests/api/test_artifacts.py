import pytest

from tests import samples
from tests.api.conftest import FORBIDDEN, INVALID, NOT_FOUND, error, items


@pytest.fixture(autouse=True)
def _stored(ingest, settings, tmp_path):
    samples.session(tmp_path / "in" / "kelp")
    samples.session(tmp_path / "in" / "moss", "s-2", "2026-02-02T10:00:00Z", graded=False)
    ingest(tmp_path / "in")
    guarded = samples.skill_md(body="Run the tests. Do not continue until they pass.\n\nNever invent a result.")
    ingest({"skills/tidy/SKILL.md": guarded, "skills/bare/SKILL.md": samples.skill_md("bare")})


def test_sessions_with_their_metrics_runs_and_files(viewer):
    moss, kelp = viewer.get("sessions").json()["items"]
    assert (moss["run"]["judge"], kelp["version"]["metrics"]["sources_total"]) == ("rules", 3)
    assert items(viewer.get("sessions", unreported=True), "name") == items(viewer.get("sessions", q="MOSS"), "name")
    assert viewer.get(f"artifacts/{kelp['id']}").json() == kelp
    runs = dict(items(viewer.get(f"artifacts/{kelp['id']}/runs"), "id", "overall"))
    assert (runs.pop(kelp["run"]["id"]), list(runs.values())) == (kelp["run"]["overall"], [7.2])
    files = dict(items(viewer.get(f"versions/{kelp['version']['id']}/files"), "path", "original"))
    assert files["sources/src-1.md"] is None
    assert viewer.get(f"originals/{files['report.md']['id']}").getvalue().decode() == samples.REPORT


def test_skills_are_ranked_by_one_judge(viewer):
    best, worst = items(viewer.get("skills"), "run")
    assert best["overall"] > worst["overall"] and best["judge"] == "rules"
    assert items(viewer.get("skills", judge="manual"), "name", "run") == [("bare", None), ("tidy", None)]
    assert error(viewer.get("skills", q="x" * 1001)) == INVALID


def test_only_an_editor_deletes(viewer, editor, outsider):
    path = f"artifacts/{items(viewer.get('sessions', q='kelp'), 'id')[-1]}"
    assert (error(viewer.delete(path)), error(outsider.delete(path))) == (FORBIDDEN, NOT_FOUND)
    assert editor.delete(path).status_code == 204 and items(viewer.get("runs", rubric="reflect"), "name") == ["moss"]
