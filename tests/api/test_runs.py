import csv
import json

import pytest

from dashboards.api.common import selection, shapes
from dashboards.queries.filters import RunFilter
from evaluations.models import Run
from tests import samples
from tests.api.conftest import FORBIDDEN, INVALID, NOT_FOUND, error, items
from tests.loop.helpers import runs


@pytest.fixture(autouse=True)
def first(ingest):
    ingest(runs([8, 4]), "--label", "model=small", "--label", "commit=a")
    ingest(runs([6], 2, overall_score=9), "--label", "model=large", "--label", "commit=a", "--subject", "kelp")
    ingest({"tidy.md": samples.skill_report()})
    return Run.objects.get(name="day-0").pk


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({}, "tidy day-2 day-1 day-0"),
        ({"rubric": "", "judge": "reported", "limit": 2, "offset": 1}, "day-2 day-1"),
        ({"rubric": "reflect", "sort": "overall"}, "day-1 day-2 day-0"),
        ({"subject": "kelp"}, "day-2"),
        ({"label": ["commit=a", "model=small"], "sort": "name"}, "day-0 day-1"),
        ({"q": "LARGE"}, "day-2"),
        ({"audit": "overall_mismatch"}, "day-2"),
        ({"band": "PASS"}, "tidy"),
        ({"since": "2026-01-02", "until": "2026-01-02"}, "day-1"),
        ({"state": "excluded"}, ""),
        ({"judge": "rules"}, ""),
    ],
)
def test_filters_and_sorting(viewer, query, names):
    assert items(viewer.get("runs", **query), "name") == names.split()


def test_every_filter_of_the_page_is_offered():
    assert set(selection.Filters.model_fields) == set(RunFilter.base_fields)


@pytest.mark.parametrize("query", ["rubric=x", "since=soon", "since=0001-01-01", "sort=id", "label=x", "upload=-1"])
def test_a_bad_filter_is_refused_not_ignored(viewer, query):
    assert error(viewer.get(f"runs?{query}")) == INVALID


def test_lists_and_exports_have_the_commands_runs(viewer, cli):
    printed = cli("export", "--format", "json").json
    exported = viewer.get("runs/export")
    assert exported.streaming and json.loads(exported.getvalue()) == printed
    listed = viewer.get("runs", sort="time").json()["items"]
    assert all(run.items() <= whole.items() for run, whole in zip(listed, printed, strict=True))
    assert set(listed[0]) == set(shapes.Run.model_fields)
    table = viewer.get("runs/export", format="csv", label="model=small").getvalue().decode()
    assert [row["name"] for row in csv.DictReader(table.splitlines())] == ["day-0", "day-1"]


def test_a_change_touches_only_what_is_sent(editor, first):
    run = editor.patch(f"runs/{first}", {"labels": {"commit": None, "a": "b"}, "occurred_at": "2026-03-01"}).json()
    assert (run["labels"], run["occurred_at"]) == ({"a": "b", "model": "small"}, "2026-03-01T00:00:00Z")
    run = editor.patch(f"runs/{first}", {"excluded": True}).json()
    assert (run["excluded"], run["time_source"]) == (True, "edited")
    assert editor.patch(f"runs/{first}", {"occurred_at": None}).json()["occurred_at"] == "2026-01-01T12:00:00Z"


@pytest.mark.parametrize("more", [{"occurred_at": "soon"}, {"labels": {"a=b": "c"}}, {"labels": {"a": "x" * 201}}])
def test_a_refused_change_leaves_nothing(editor, first, more):
    assert error(editor.patch(f"runs/{first}", {"excluded": True, **more})) == INVALID
    assert not Run.objects.filter(excluded=True).exists()


def test_many_at_once_even_by_the_label_that_changes(editor, first):
    change = {"matching": {"label": ["model=small"]}, "labels": {"model": "tiny"}, "excluded": True}
    assert editor.patch("runs", change).json() == {"count": 2}
    assert editor.patch("runs", {"ids": [first], "excluded": False}).json() == {"count": 1}
    assert items(editor.get("runs", state="excluded", label="model=tiny"), "name") == ["day-1"]
    for vague in ({}, {"matching": {"rubic": "reflect"}}):
        assert error(editor.patch("runs", {"excluded": True, **vague})) == INVALID


def test_originals_come_back_as_they_went_in(viewer, first):
    (original,) = items(viewer.get(f"runs/{first}/originals"), "id")
    response = viewer.get(f"originals/{original}")
    assert response.getvalue().decode() == runs([8])["000.json"] and "attachment" in response["Content-Disposition"]
    assert items(viewer.get(f"runs/{first}/revisions"), "overall") == [8]


def test_only_an_editor_deletes(editor, viewer, outsider, first):
    path = f"runs/{first}"
    assert (error(viewer.delete(path)), error(outsider.delete(path))) == (FORBIDDEN, NOT_FOUND)
    assert editor.delete(path).status_code == 204
    assert error(editor.get(path)) == NOT_FOUND


def test_a_list_leaves_out_justifications_on_request(viewer, first):
    whole, short = (viewer.get("runs", **query).json()["items"] for query in ({}, {"justifications": "false"}))
    assert all(run["justifications"] for run in whole)
    assert short == [run | {"justifications": {}} for run in whole]
