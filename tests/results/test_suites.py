"""What pages, the gate and Fix first make of suites."""

from dashboards.models import Topic
from evaluations.models import Run
from evaluations.services import edits
from tests import samples as files
from tests.pages.helpers import text
from tests.results import samples

T, F = True, False
FIRST = samples.iteration(1, {"a": [(T, F), (F, F)], "b": [(T, F), (F, F)], "c": [(F, T), (F, F)]})
SECOND = samples.iteration(2, {"a": [(T, T)], "b": [(T, T)], "c": [(F, T)]})


def states():
    return {topic.title: topic.state for topic in Topic.objects.all()}


def test_only_the_latest_versions_failures_are_open(ingest, project, cli):
    ingest(FIRST)
    assert list(states().values()) == ["open"] * 3
    assert cli("next", "--json").json[0]["title"] == "2 cases of tidy fail: Check 2"
    ingest(SECOND)
    assert states() == {
        "Case “a” fails: Check 2": "past",
        "Case “b” fails: Check 2": "past",
        "Case “c” fails: Check 1": "open",
    }
    [problem] = cli("next", "--json").json
    assert (problem["why"], problem["group"]) == ("It fails in 1 of 3 cases in the latest version of tidy.", "first")
    edits.undo(project.uploads.last())
    assert list(states().values()) == ["open"] * 3


def test_cases_that_differ_only_in_a_number_are_different_bugs(ingest):
    ingest({"a.json": samples.inspect_log("I", "I"), "b.json": samples.inspect_log("I", task="other", eval_id="e2")})
    assert Topic.objects.count() == 3


def test_a_large_suite_leaves_room_for_other_work(ingest, cli):
    cases = {f"case {n}": [[check != n % 20 for check in range(20)]] for n in range(60)}
    ingest(samples.iteration(1, cases) | {"t.csv": "case,passed\nrefund,false\n"})
    titles = [problem["title"] for problem in cli("next", "--json").json]
    assert (len(titles), titles[-1]) == (6, "Case “refund” fails: Result")


def test_the_gate_checks_the_latest_version_and_no_baseline(ingest, cli):
    ingest(FIRST | SECOND)
    assert cli("gate").status == 1
    ingest(FIRST | SECOND | samples.iteration(3, {"c": [(T, T), (F, F)]}))
    result = cli("gate", "--json").json
    assert (result["passed"], len(result["runs"])) == (True, 1)
    assert sorted(group["count"] for group in result["left_out"]) == [4, 6]


def test_one_models_log_does_not_hide_anothers_failure(ingest, cli):
    later = samples.inspect_log("C", eval_id="e2", model="large", created="2026-03-02T10:00:00Z")
    ingest({"a.json": samples.inspect_log("I"), "b.json": later})
    assert cli("gate").status == 1


def test_suites_are_never_pooled(ingest, cli, client):
    ingest(FIRST | SECOND | {"log.json": samples.inspect_log("I", "I")})
    trend = cli("trend", "--json").json
    assert (trend["subject"], [point["overall"] for point in trend["points"]]) == ("tidy", [5, 5, 5, 10, 10, 5])
    assert [(change["before"], change["after"]) for change in trend["band_changes"]] == [("FAIL", "PASS")] * 2
    assert len(cli("trend", "--subject", "sums", "--json").json["points"]) == 2
    assert "Latest version 8.3 iteration-2" in text(client.get("/p/default/"))
    assert "Latest version 0.0 e1" in text(client.get("/p/default/?rubric=checks&subject=sums"))
    arms = ["--base", "arm=without_skill", "--new", "arm=with_skill", "--json"]
    assert len(cli("compare", *arms).json["cases"]) == len(cli("compare", "--json").json["cases"]) == 3


def test_the_order_of_a_suites_cases_is_no_shift(ingest, cli):
    ingest({"log.json": samples.inspect_log(*"C" * 30, *"I" * 30)})
    assert cli("trend", "--json").json["shifts"] == []


def test_a_version_is_one_row_until_it_is_opened(ingest, client, project):
    ingest({"log.json": samples.inspect_log(*"CCI" * 40)})
    for page in ("runs/", f"uploads/{project.uploads.get().pk}/"):
        listed = client.get(f"/p/default/{page}")
        assert listed.text.count("<tr>") == 2 and "sums · e1 120 runs" in text(listed), page
        assert "6.7 40 of 120 failed" in text(listed)
    batch = Run.objects.first().batch
    assert client.get(f"/p/default/runs/?batch={batch}").text.count('name="row" value') == 50
    client.post("/p/default/runs/bulk/", {"action": "exclude", "batch": [batch]})
    assert Run.objects.filter(excluded=True).count() == 120


def test_a_cases_page_shows_its_texts_as_text(ingest, client):
    ingest({"run.json": samples.deepeval(T, F, asked="<b>Why?</b>")})
    page = client.get(Run.objects.get().get_absolute_url())
    assert "<b>Why" not in page.text
    assert "M0 0.1 PASS (Threshold: 0.5.) M1 0.1 FAIL" in text(page) and "Output So." in text(page)


def test_a_skills_page_has_its_pass_rates_and_what_it_adds(ingest, client, project):
    ingest(FIRST | SECOND)
    ingest({"tidy/SKILL.md": files.skill_md()})
    page = text(client.get(project.artifacts.get().get_absolute_url()))
    assert "iteration-2 83% – 2 of 3 pass every check" in page and "iteration-1 50% 0%" in page
    assert "iteration-2, against no skill in iteration-1" in page and "8.3" in page
    assert "2k tokens against 1k tokens with no skill" in page


def test_versions_sort_by_their_means_and_two_open_side_by_side(ingest, client):
    ingest(samples.iteration(1, {"a": [(T, F)], "b": [(F, F)], "c": [(F, F)]}))
    ingest(samples.iteration(2, {"a": [(F, F)], "b": [(T, F)], "c": [(T, F)]}))
    lines = client.get("/p/default/runs/?sort=-overall").context["table"]["lines"]
    assert [row.version for row, _ in lines] == ["iteration-2", "iteration-1"]
    ticked = {"action": "compare", "batch": [row.lead.batch for row, _ in lines]}
    assert client.post("/p/default/runs/bulk/", ticked).url.endswith("base=iteration-1&new=iteration-2")
