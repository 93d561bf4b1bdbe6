import pytest

from evaluations.models import Run
from tests.api.conftest import INVALID, NOT_FOUND, error
from tests.loop.helpers import runs


@pytest.fixture(autouse=True)
def ids(ingest):
    ingest(runs([8] * 7), "--label", "model=large")
    ingest(runs([5] * 7, 7, bugs=[{"description": "It hangs"}]), "--label", "model=small")
    return [Run.objects.get(name=name).pk for name in ("day-0", "day-7")]


def test_runs_compare_as_the_command_does(viewer, cli, ids):
    found = viewer.get("compare", run=ids, differences=True).json()
    assert found.items() >= cli("compare", *ids, "--json", "--differences").json.items()
    assert (found["scores"]["overall"]["changes"], found["bugs"][0]["change"]) == ([None, -3], "new")


def test_runs_that_cannot_be_compared(viewer, outsider, ids):
    assert error(viewer.get("compare", run=ids[0])) == error(viewer.get("compare", run=[ids[0]] * 2)) == INVALID
    assert error(viewer.get("compare", run=[ids[0], 999])) == error(outsider.get("compare", run=ids)) == NOT_FOUND


def test_groups(viewer):
    found = viewer.get("compare/groups", a_label="model=large", b_since="2026-01-08").json()
    overall = found["scores"][0]
    assert (found["sizes"], found["shared"], found["bugs"][0]["shares"]) == ([7, 7], 0, [0, 1])
    assert (overall["size"]["change"], overall["judgement"]) == (pytest.approx(-3), "worse")
    assert viewer.get("compare/groups", a_label="model=large", b_label="model=none").json()["scores"] == []
    assert error(viewer.get("compare/groups", a_label="model=large")) == INVALID
