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
