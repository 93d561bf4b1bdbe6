import pytest

from dashboards.models import Topic
from tests.api.conftest import CONFLICT, FORBIDDEN, INVALID, NOT_FOUND, error, items
from tests.loop.helpers import day, runs, with_bugs


@pytest.fixture
def bug(ingest):
    ingest(with_bugs(0, "The search hangs") | with_bugs(1, "The search hangs", "Searching hangs for ever"))
    return f"bugs/{Topic.objects.get(title='The search hangs').pk}"


@pytest.fixture
def advice(ingest):
    ingest(runs([4] * 8 + [8] * 8, recommendations=lambda n: [{"title": "Search wider"}] * (n == 0)))
    return f"recommendations/{Topic.objects.get().pk}"


def test_bugs_are_the_commands(viewer, cli, bug):
    for listed, printed in zip(viewer.get("bugs").json()["items"], cli("bugs", "--json").json, strict=True):
        assert set(printed.pop("likely")) <= set(listed["similar"])
        assert len(printed.pop("occurrences")) == listed["runs"] and listed.items() >= printed.items()
    assert (
        items(viewer.get("bugs", q="ever"), "share") == [0.5] and items(viewer.get("bugs", judge="rules"), "id") == []
    )


def test_a_change_and_the_filters_that_see_it(editor, bug):
    changed = editor.patch(bug, {"owner": "editor", "status": "resolved", "fixed_at": "2026-01-01T18:00Z"}).json()
    assert (changed["owner"], changed["status"], changed["version"]) == ("editor", "regressed", 1)
    for query in ({"owner": "me"}, {"status": "regressed"}, {"owner": items(editor.get("people"), "id")[0]}):
        assert items(editor.get("bugs", **query), "id") == [changed["id"]]
    assert editor.patch(bug, {"status": "resolved", "owner": None}).json()["status"] == "resolved"
    assert editor.get("bugs", owner="none").json()["count"] == 2


def test_a_stale_version_conflicts_only_on_the_same_field(editor, admin, bug):
    admin.patch(bug, {"version": 0, "owner": "Ann"})
    assert error(editor.patch(bug, {"version": 0, "owner": "Bo", "commit": "a"})) == CONFLICT
    changed = editor.patch(bug, {"version": 0, "title": "Hangs"}).json()
    assert (changed["owner"], changed["title"], changed["commit"]) == ("Ann", "Hangs", "")


@pytest.mark.parametrize(
    "body", [{"status": "shipped"}, {"status": None}, {"title": ""}, {"file": "a"}, {"fixed_at": "2026-01-01"}]
)
def test_a_bad_change(editor, bug, body):
    assert error(editor.patch(bug, body)) == INVALID and editor.get(bug).json()["version"] == 0


def test_who_may_change_it(viewer, outsider, bug):
    assert (error(viewer.patch(bug, {})), error(outsider.patch(bug, {}))) == (FORBIDDEN, NOT_FOUND)
    assert error(viewer.get(bug.replace("bugs", "recommendations"))) == NOT_FOUND


def test_a_shipped_recommendation_gets_its_verdict(editor, advice):
    assert error(editor.get(f"{advice}/verdict")) == CONFLICT
    shipped = {"status": "shipped", "fixed_at": day(7.5).isoformat(), "priority": 1, "due": "2026-02-01"}
    assert editor.patch(advice, shipped).json()["verdict"] == "improved"
    verdict = editor.get(f"{advice}/verdict").json()
    assert (verdict["verdict"], len(verdict["before"]), len(verdict["after"])) == ("improved", 7, 8)
    assert items(editor.get("recommendations", status="shipped"), "priority", "due") == [(1, "2026-02-01")]


def test_a_new_measure_brings_its_direction_unless_one_is_given(editor, advice):
    assert editor.patch(advice, {"measure": "sources_orphaned"}).json()["better"] == "lower"
    assert editor.patch(advice, {"measure": "coverage", "better": "lower"}).json()["better"] == "lower"
    assert editor.patch(advice, {"measure": "coverage"}).json()["better"] == "lower"
    assert error(editor.patch(advice, {"pull_request": "javascript:alert(1)"})) == INVALID
