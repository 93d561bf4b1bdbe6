"""The many ways in which real workspaces, jobs and outputs are laid out and named."""

import json

import pytest

from dashboards.models import Topic
from evaluations.models import Role, Run
from tests import samples as files
from tests.api.conftest import holder, items
from tests.ingest.helpers import counts
from tests.results import samples
from tests.results.helpers import audits, everything_stored, graded, messages

T, F = True, False
TOP = "tidy-workspace/iteration-3"
ROW = {"eval_id": 1, "pass_count": 1, "total": 2}
CHECKS = [{"expectation": "Sorts", "passed": T}, {"expectation": "Sums", "passed": F, "reason": "It is 3."}]


@pytest.mark.parametrize(
    "benchmark",
    [
        {"with_skill": {"evals": [ROW]}},
        {"configurations": [{"name": "with_skill", "evals": [ROW]}]},
        {"per_case": [{"id": 1, "variant": "with_skill", "assertion_details": CHECKS}]},
        {"by_case": [{"case_id": 1, "with_skill": ROW}], "runs": [{"case_id": 1, "condition": "with_skill", **ROW}]},
    ],
)
def test_a_benchmark_may_list_its_cases_by_arm_by_case_or_by_both(ingest, benchmark):
    assert ingest({f"{TOP}/benchmark.json": json.dumps(benchmark)})["problems"] == []
    assert graded(labels__value="with_skill") == graded() == [("eval-1", 5.0, "FAIL")]


def test_a_benchmark_in_an_unknown_layout_is_a_problem(ingest):
    [message] = messages(ingest({f"{TOP}/benchmark.json": '{"mean": 0.5}'} | samples.iteration(1, {"a": [(T,)]})))
    assert message.startswith("No case was found in it")


def test_a_gradings_name_may_hold_its_case_and_an_arms_name_its_model(ingest):
    sent = {f"{TOP}/benchmark.json": json.dumps({f"{model}_with_skill": {"evals": [ROW]} for model in ("a", "b", "c")})}
    for model in ("a", "b"):
        sent[f"{TOP}/{model}_with_skill/eval-1-grading.json"] = json.dumps({"assertions": CHECKS})
    ingest(sent)
    assert graded() == [(f"{model}/eval-1", 5.0, "FAIL") for model in "abc"]
    assert Topic.objects.first().title == "Case “a/eval-1” fails: Sums"


def test_a_case_that_was_copied_into_another_layout_counts_once(ingest):
    sent = {}
    for case, trial in (("eval-1", "with_skill/run-1"), ("dates", "with_skill")):
        sent[f"{TOP}/{case}/eval_metadata.json"] = json.dumps({"eval_id": 1, "eval_name": "dates"})
        sent[f"{TOP}/{case}/{trial}/grading.json"] = samples.grading(T, F)
    ingest(sent)
    assert graded() == [("dates", 5.0, "FAIL")]


def test_a_benchmark_sent_after_its_folder_takes_nothing_away(ingest):
    row = {"eval_id": 1, "configuration": "with_skill", "pass_rate": 0.5}
    summary = {f"{TOP}/benchmark.json": samples.benchmark(row)}
    ingest(samples.iteration(3, {"eval-1": [(T, F)]}) | summary)
    assert counts(ingest(summary)) == (0, 0, 1)
    assert counts(ingest({f"{TOP}/benchmark.json": samples.benchmark(row | {"pass_rate": 1})})) == (0, 1, 0)


@pytest.mark.parametrize(("stated", "findings"), [(0.3433, 0), (0.3444, 0), (0.36, 1)])
def test_a_mean_of_rounded_rates_is_no_mistake(ingest, stated, findings):
    cases = {"a": [(T, F, F)], "b": [(T, F)], "c": [(T, F, F, F, F)]}
    summary = samples.benchmark(run_summary={"with_skill": {"pass_rate": {"mean": stated}}})
    ingest(samples.iteration(3, cases) | {f"{TOP}/benchmark.json": summary})
    assert len(audits()) == findings


@pytest.mark.parametrize("named", [".deepeval/.latest_test_run.json", ".deepeval", "."])
def test_deepevals_suite_is_the_same_however_its_path_is_given(ingest, tmp_path, named):
    sent = {".deepeval/.latest_test_run.json": samples.deepeval(T)}
    sent[".deepeval/.temp_test_run_data.json"] = json.dumps({"testCases": [], "metricsScores": []})
    assert ingest(files.write(tmp_path / "shop", sent) / named)["problems"] == []
    assert Run.objects.get().subject == "shop"


def test_deepevals_link_says_how_to_get_the_results(ingest):
    [message] = messages(ingest({".deepeval/.latest_test_run.json": '{"testRunLink": "https://example.org"}'}))
    assert "DEEPEVAL_RESULTS_FOLDER" in message


def promptfoo(eval_id, **variables):
    grading = {"pass": F, "assertion": {"type": "is-json"}}
    headers = {"set-cookie": "visit=Gravel7Onion2; path=/"}
    result = {"success": F, "vars": variables, "gradingResult": grading, "response": {"headers": headers}}
    return json.dumps({"evalId": eval_id, "results": {"results": [result]}})


def test_unnamed_promptfoo_suites_are_not_pooled(ingest, cli):
    sent = {"a/output.json": promptfoo("1", city="Lima"), "b/output.json": promptfoo("2", about="long " * 99, word="x")}
    answer = ingest(sent | {"c/output.json": promptfoo("3", city="Oslo")})
    assert [run.subject for run in Run.objects.order_by("pk")] == [
        "output: city",
        "output: about, word",
        "output: city",
    ]
    assert "It names no suite" in messages(answer, "notes")[0]
    assert Run.objects.get(subject__contains="word").name.startswith("word=x, about=")
    assert sorted(bug["share"] for bug in cli("bugs", "--json").json) == [0.5, 0.5, 1]
    assert "Gravel7Onion2" not in everything_stored()


def test_harbors_agent_that_does_nothing_is_a_baseline(ingest, cli):
    sent = {}
    for hour, (agent, reward) in enumerate((("oracle", 1), ("nop", 0))):
        more = {"agent_info": {"name": agent}, "config": {"job_id": agent}, "started_at": f"2026-03-01T1{hour}:00:00Z"}
        sent[f"{agent}/count__1/result.json"] = samples.harbor_trial("count", reward, **more)
    ingest(sent)
    assert (graded(subject="count", is_baseline=False), Topic.objects.count()) == ([("count", 10.0, "PASS")], 0)
    assert cli("gate").status == 0


def test_a_trial_takes_the_figures_that_only_its_trajectory_has(ingest):
    sent = {}
    for name in ("sort__a", "sort__b"):
        sent[f"job/{name}/result.json"] = samples.harbor_trial(name=name, agent_result=None, agent_info={"name": "x"})
        sent[f"job/{name}/agent/trajectory.json"] = samples.atif()
    answer = ingest(sent)
    run = Run.objects.first()
    assert (run.numbers, run.label_map["model"]) == ({"total_tokens": 42, "cost_usd": 0.5}, "small")
    assert messages(answer, "skipped") == [
        "Not stored as sessions, since their cases' results were read: 2 transcripts."
    ]


def test_fix_first_lists_only_the_cases_that_still_fail(ingest, cli):
    ingest(samples.iteration(1, {"a": [(F,)], "b": [(F,)]}) | samples.iteration(2, {"a": [(T,)], "b": [(F,)]}))
    [problem] = cli("next", "--json").json
    assert problem["bugs"] == [Topic.objects.get(title__contains="“b”").pk]


def test_a_time_in_a_files_name_is_no_part_of_its_suite(ingest):
    ingest({"test_run_20260301_101500.json": samples.deepeval(T), "test_run_20260302_090000.json": samples.deepeval(F)})
    assert [run.subject for run in Run.objects.all()] == ["test_run", "test_run"]


def test_a_versions_mean_stays_on_its_scale(ingest, project):
    ingest(samples.iteration(1, {"a": [(T,)]}) | samples.iteration(2, {"a": [(F, T)], "b": [(T,)], "c": [(T,)]}))
    assert items(holder(project, Role.VIEWER).get("trend/versions"), "mean")[0] == 10
