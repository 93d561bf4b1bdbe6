import pytest

from dashboards.models import Baseline
from dashboards.topics import changes
from dashboards.topics.fixes import verdicts
from tests import samples
from tests.pages.helpers import figures, names, text
from tests.versions.helpers import GAINS, TOPICS, raised, version

SENTENCE = "Better on 5 of 5 cases, +0.9 (0.4 to 1.4), at twice the cost."


def get(client, path, **query):
    return client.get(f"/p/default/{path}", query)


def trace(figure, name):
    return next(each for each in figure["data"] if each.get("name") == name)


@pytest.mark.parametrize("path", ["", "versions/", "shifts/"])
def test_the_sentence_leads(two_versions, client, path):
    assert SENTENCE in text(get(client, path))


def test_groups_pair_and_say_so(two_versions, client):
    page = text(get(client, "compare/groups/", **{"a-label": "commit=aaa1111", "b-label": "commit=bbb2222"}))
    assert SENTENCE in page
    assert "Paired by case" in page
    assert "Not paired" in text(get(client, "compare/groups/", **{"a-case": "kelp", "b-case": "sleep"}))


def test_the_grid_shows_changes_costs_and_what_to_run_again(two_versions, ingest, client):
    ingest(version({"heat pumps": 4.0, "kelp": 8.8}, cost=3, commit="ccc3333"))
    response = get(client, "versions/")
    rows = {str(unit): cells for unit, cells in response.context["rows"]}
    assert [(cell.score, cell.change, cell.tone) for cell in rows["heat pumps"]] == [
        *((4.6, None, ""), (6.0, 1.4, "rose far"), (4.0, -2.0, "fell far"))
    ]
    assert [cell.is_needed for cell in rows["sleep"]] == [False, False, True]
    columns = response.context["grid"].columns
    assert [(round(c.mean, 2), c.cases, c.cost) for c in columns] == [(6.42, 5, 7), (7.32, 5, 14), (6.4, 2, 3)]
    assert "run on ccc3333: sleep tides yeast" in text(response)
    assert figures(response)[0]["data"][0]["x"] == [7, 14, 3]


def test_any_label_can_be_the_columns(ingest, client):
    ingest(version(TOPICS, prompt="terse") | version(raised(GAINS), prompt="full"))
    assert "they name no two commits" in text(get(client, "versions/"))
    assert "Better on 5 of 5" in text(get(client, "versions/", by="prompt"))


@pytest.mark.parametrize("query", [{"base": "nope"}, {"base": "aaa1111", "new": "aaa1111"}, {"new": "aaa1111"}])
def test_a_choice_that_cannot_be_compared_says_so(two_versions, client, query):
    assert "The usual two are compared instead" in text(get(client, "versions/", **query))


def test_a_baseline_is_pinned_and_unpinned(two_versions, ingest, client):
    ingest(version(TOPICS, commit="ccc3333"))
    for value, base in (("aaa1111", "aaa1111"), ("aaa1111", "aaa1111"), ("nope", "aaa1111"), ("", "bbb2222")):
        assert client.post("/p/default/versions/baseline/", {"value": value}, follow=True).context["base"].name == base
    assert not Baseline.objects.exists()


def test_trends_draw_versions_by_default_and_allow_for_missing_cases(two_versions, ingest, client):
    ingest(version({"heat pumps": 5.75, "tides": 6.25}, commit="ccc3333"))  # Only the hard topics, about as before.
    for path in ("", "trends/"):
        points = trace(figures(get(client, path))[0], "versions")
        assert points["y"] == pytest.approx([6.42, 7.32, 7.4], abs=0.15)
        assert points["error_y"]["array"][2] > points["error_y"]["array"][1] > 0
    by_case = figures(get(client, "trends/", view="cases"))[0]
    assert trace(by_case, "kelp")["y"] == [7.9, 8.4]


def test_no_line_joins_unrelated_topics(ingest, client):
    ingest(version({"kelp": [5, 6], "sleep": 9, "tides": 2}))
    assert figures(get(client, ""))[0]["data"][0]["y"] == [5, 6]


def test_previous_is_of_the_same_case_and_opens_both_reports(ingest, client, project, tmp_path):
    for number, case in enumerate(("kelp", "sleep", "kelp"), 1):
        folder = samples.session(tmp_path / f"s{number}", f"s{number}", f"2026-02-0{number}T10:00:00Z")
        ingest(samples.write(folder, {"report.md": f"# Report number {number}"}), "--case", case)
    first, other, last = project.runs.filter(judge="reported").order_by("occurred_at")
    assert get(client, f"runs/{last.pk}/").context["previous"] == get(client, "").context["previous"] == first.pk
    page = text(get(client, "compare/", run=[first.pk, last.pk]))
    assert ("Report number 1" in page, "Report number 3" in page, "different cases" in page) == (True, True, False)
    assert "different cases" in text(get(client, "compare/", run=[other.pk, last.pk]))


def test_cases_are_edited_joined_and_filtered(two_versions, client, project):
    run = project.runs.filter(case="kelp").first()
    client.post(f"/p/default/runs/{run.pk}/edit/", {"case": "Sea  weed", "initial-case": "kelp"})
    assert names(get(client, "runs/", case="sea weed")) == [run.name]
    for message in ("now counts as", "joined to another already"):
        assert message in text(client.post("/p/default/cases/", {"case": "sea weed", "into": "kelp"}, follow=True))
    assert len(names(get(client, "runs/", case="kelp"))) == get(client, "trends/", case="kelp").context["total"] == 2
    client.post("/p/default/cases/", {"part": project.joined_cases.get().pk})
    assert len(names(get(client, "runs/", case="kelp"))) == 1
    client.post("/p/default/runs/bulk/", {"action": "case", "case": "", "run": run.pk})
    assert len(names(get(client, "runs/", case="kelp"))) == 2


def test_bugs_are_filtered_by_case(ingest, client):
    ingest(version(TOPICS, more={case: {"bugs": [{"description": f"Lost {case}"}]} for case in ("kelp", "sleep")}))
    assert [bug.title for bug, _ in get(client, "bugs/", case="kelp").context["rows"]] == ["Lost kelp"]


def test_a_run_of_hard_topics_is_no_shift_but_new_topics_might_be(ingest, client, project):
    wobble = [0, 0.2, -0.2, 0.1, -0.1]
    levels = {"a": 8, "b": 8.2, "c": 4, "d": 4.2}
    ingest(version({case: [level + each for each in wobble] for case, level in levels.items()}))
    assert not get(client, "shifts/").context["shifts"]
    for run in project.runs.all():
        client.post("/p/default/runs/bulk/", {"action": "case", "case": run.name, "run": run.pk})
    assert "a change of topics could explain this shift" in text(get(client, "shifts/"))


def test_a_fix_is_judged_on_the_same_cases(ingest, client, project):
    advice = {"recommendations": [{"title": "Widen the search", "metric_to_watch": "coverage"}]}
    ingest(version(TOPICS | {"prompt": 2}, more={"prompt": advice}, commit="aaa1111"))
    shipped = project.runs.latest("occurred_at").occurred_at.replace(second=59)
    ingest(version(raised(GAINS) | {"brand new": 1}, commit="bbb2222"))
    topic = changes.change(project.topics.get(), "admin", status="shipped", fixed_at=shipped)
    watch = verdicts.watch(topic, topic.fixed_at)
    assert (watch.verdict, watch.unpaired, watch.means) == ("improved", 1, pytest.approx([6.42, 7.32]))
    assert "Paired: each of 5 cases" in text(client.get(topic.get_absolute_url()))


def test_a_fix_that_helps_two_cases_by_different_amounts_is_seen_with_repeats(ingest, project):
    advice = {"recommendations": [{"title": "Widen the search", "metric_to_watch": "coverage"}]}
    ingest(version({"kelp": [2, 2.2, 1.9, 2.1], "sleep": [7, 7.1, 6.8]}, more={"kelp": advice}))
    shipped = project.runs.latest("occurred_at").occurred_at.replace(second=59)
    ingest(version({"kelp": [8, 8.2, 7.9], "sleep": [8, 8.1, 7.8]}))
    assert changes.change(project.topics.get(), "admin", status="shipped", fixed_at=shipped).verdict == "improved"
