import pytest

from dashboards.models import ShiftReview
from evaluations.models import Run
from tests.api.conftest import FORBIDDEN, INVALID, NOT_FOUND, error, items
from tests.loop.helpers import runs


@pytest.fixture
def start(ingest):
    ingest(runs([8] * 10), "--label", "model=large")
    ingest(runs([4] * 10, 10), "--label", "model=small")
    return Run.objects.get(name="day-10").pk


def test_a_shift_and_what_changed_with_it(viewer, start):
    for measure in ("overall", "coverage"):
        found = items(viewer.get("shifts", measure=measure), "run", "index", "judgement", "measure")
        assert found == [(start, 10, "worse", measure)]
    assert viewer.get(f"shifts/{start}").json()["labels"] == [{"key": "model", "before": "large", "after": "small"}]
    assert (error(viewer.get(f"shifts/{start + 1}")), error(viewer.get("shifts", measure="x"))) == (NOT_FOUND, INVALID)


def test_a_review_replaces_the_last_and_can_be_taken_back(editor, start):
    for state in ("acknowledged", "dismissed"):
        assert editor.put(f"shifts/{start}/review", {"state": state}).json()["review"]["state"] == state
    assert ShiftReview.objects.get().author == "editor"
    assert editor.put(f"shifts/{start}/review", {"state": None}).json()["review"] is None


def test_who_may_review_and_how(viewer, outsider, editor, start):
    path, body = f"shifts/{start}/review", {"state": "dismissed"}
    assert (error(viewer.put(path, body)), error(outsider.put(path, body))) == (FORBIDDEN, NOT_FOUND)
    assert error(editor.put(path, {"state": "odd"})) == INVALID


@pytest.mark.parametrize(
    ("later", "values", "refusal"),
    [(1, {}, NOT_FOUND), (0, {"measure": "sources_total"}, INVALID), (0, {"state": "odd"}, INVALID)],
)
def test_the_page_refuses_the_reviews_that_the_api_does(client, editor, start, later, values, refusal):
    values = {"state": "dismissed", "measure": "overall"} | values
    assert error(editor.put(f"shifts/{start + later}/review", values)) == refusal
    page = client.post(f"/p/default/shifts/{start + later}/review/", values, follow=True)
    assert [message.level_tag for message in page.context["messages"]] == ["error"]
    assert not ShiftReview.objects.exists()


def test_a_second_review_on_the_page_replaces_the_first(client, start):
    for state in ("acknowledged", "dismissed"):
        client.post(f"/p/default/shifts/{start}/review/", {"state": state, "measure": "overall", "rose": "True"})
    assert list(ShiftReview.objects.values_list("state", "rose")) == [("dismissed", False)]
