"""Each tool's files, from a path to stored runs."""

import json
import shutil

import pytest

from evaluations.models import Run
from tests import samples as files
from tests.ingest.helpers import counts
from tests.results import samples
from tests.results.helpers import audits, everything_stored, graded, messages
from tests.results.samples import KEY, WRITTEN

T, F = True, False


def test_promptfoo_keeps_unchecked_apart_from_failed(ingest):
    ingest(WRITTEN / "promptfoo.json")
    assert sorted(graded(labels__value="echo: formal"), key=str) == [
        ("greets by name", 2.5, "FAIL"),
        ("name=Writer", 5.0, "FAIL"),
        ("nothing is checked", None, "INCOMPLETE"),
    ]
    run = Run.objects.get(name="name=Writer", band="FAIL")
    checks = [(check["name"], check["passed"]) for check in run.report.details["checks"]]
    assert checks == [("Names the person: icontains writer", T), ("not-contains Dear", F)]
    assert (run.subject, run.label_map["tool"], run.label_map["model"]) == ("Synthetic greetings", "promptfoo", "echo")
    assert audits() == ["Its tool calls it a pass, but nothing was checked."] * 2


@pytest.mark.parametrize("order", [("json", "jsonl"), ("jsonl", "json")])
def test_one_promptfoo_evaluation_in_both_formats_counts_once(ingest, order):
    for suffix in order:
        ingest(WRITTEN / f"promptfoo.{suffix}")
    assert [run.subject for run in Run.objects.all()] == ["Synthetic greetings"] * 6
    assert len({run.label_map["version"] for run in Run.objects.all()} | {run.batch for run in Run.objects.all()}) == 2


def test_promptfoo_tests_that_share_a_description_are_told_apart_and_an_error_is_no_failure(ingest):
    def result(city, **more):
        grading = {"pass": T, "assertion": {"type": "is-json"}}
        plain = {"success": T, "vars": {"city": city}, "testCase": {"description": "capital"}, "gradingResult": grading}
        return plain | more

    results = [result("Lima"), result("Oslo", success=F, failureReason=2, error="Timed out"), "not one"]
    stats = {"successes": 9}
    answer = ingest({"o.json": json.dumps({"evalId": "e", "results": {"results": results, "stats": stats}})})
    assert graded() == [("capital (city=Lima)", 10.0, "PASS"), ("capital (city=Oslo)", None, "INCOMPLETE")]
    assert Run.objects.last().report.details["error"] == "Timed out"
    assert messages(answer) == ["Result 3 was left out. Input should be an object."]


@pytest.mark.parametrize("name", ["inspect.eval", "inspect.json"])
def test_inspect_has_a_run_for_each_epoch(ingest, name):
    assert ingest(WRITTEN / name)["problems"] == []
    expected = [("capital", 0.0, "FAIL"), ("default", 5.0, "FAIL"), ("model", 10.0, "PASS")]
    assert (sorted(graded()), audits()) == (sorted(expected * 2), [])
    details = Run.objects.filter(name="capital").first().report.details
    assert (details["input"], details["expected"]) == ("What is the capital of Peru?", "Lima")
    assert details["output"] == "Default output from mockllm/model"


def test_inspects_values_and_its_stated_accuracy(ingest):
    stated = {"total_samples": 7, "scores": [{"name": "match", "metrics": {"accuracy": {"value": 0.9}}}]}
    ingest({"log.json": samples.inspect_log("C", "P", "N", T, float("nan"), [42], {"a": 1, "b": 0}, results=stated)})
    assert [overall for _, overall, _ in graded()] == [10.0, 5.0, 0.0, 10.0, None, None, 5.0]
    assert audits() == ["The accuracy of match is stated as 0.9, but comes to 0.625."]


def test_deepeval_goes_by_success_and_names_a_case_by_its_input(ingest):
    ingest({"shop/.deepeval/.latest_test_run.json": samples.deepeval(T, F, passed=1)})
    ingest({"shop/.deepeval/.latest_test_run.json": samples.deepeval(T, T)})
    assert graded(subject="shop") == [("Why?", 5.0, "FAIL"), ("Why?", 10.0, "PASS")]
    assert audits() == ["The number of tests passed is stated as 1, but comes to 0."]


def test_a_harbor_job_counts_its_trials_and_not_their_transcripts(ingest, project):
    job = {
        "job/result.json": samples.harbor_job(2, mean=0.75),
        "job/sort__a1/result.json": samples.harbor_trial(),
        "job/sort__a1/agent/trajectory.json": samples.atif(),
        "job/sort__b2/result.json": samples.harbor_trial(reward=None, name="sort__b2"),
    }
    assert ingest(job)["problems"] == []
    assert graded(subject="suite") == [("suite/sort", 10.0, "PASS"), ("suite/sort", None, "INCOMPLETE")]
    assert (Run.objects.first().numbers, project.artifacts.count()) == ({"total_tokens": 100, "cost_usd": 0.25}, 0)
    assert audits() == ["The job's mean reward is stated as 0.75, but comes to 0.5."]
    assert counts(ingest({"result.json": samples.harbor_trial(reward=None, name="sort__b2")})) == (0, 0, 1)


def test_plugin_eval_leaves_out_an_unscored_grader(ingest):
    ingest({"aggregate-result.json": samples.plugin_eval(score=0.5)})
    assert graded(labels__value="with_skill") == [("greet", 5.0, "PASS")]
    assert graded(is_baseline=True) == [("greet", 0.0, "FAIL")]
    assert audits() == ["The trial's score is stated as 0.5, but comes to 1."]


def test_a_workspace_counts_each_case_once(ingest):
    workspace = samples.iteration(1, {"eval-0-dates": [(T, F), (F, F)]})
    rows = [
        {"eval_id": 0, "configuration": "with_skill", "run_number": 2, "result": {"pass_rate": 1.0}},
        {"eval_name": "sums", "configuration": "with_skill (again)", "result": {"passed": 3, "total": 4}},
    ]
    assert counts(ingest(workspace)) == (2, 0, 0)
    workspace["tidy-workspace/iteration-1/benchmark.json"] = samples.benchmark(*rows)
    assert counts(ingest(workspace)) == (1, 2, 0)
    assert counts(ingest(workspace)) == (0, 0, 3)
    assert graded(subject="tidy", is_baseline=False) == [("eval-0-dates", 5.0, "FAIL"), ("sums", 7.5, "FAIL")]
    assert audits() == ["The pass rate is stated as 1, but comes to 0.5."]
    assert Run.objects.first().numbers == {"total_tokens": 2000, "duration_seconds": 4.0}


@pytest.mark.parametrize(
    "path",
    ["dates/with_skill", "dates/with_skill/run-1", "with_skill/dates", "dates-with-skill", "dates/with_skill/outputs"],
)
def test_the_folders_name_the_case_and_the_arm(ingest, path):
    ingest({f"tidy-workspace/iteration-2/{path}/grading.json": samples.grading(T, None)})
    run = Run.objects.get()
    assert run.label_map == {"arm": "with_skill", "tool": "skill-creator", "version": "iteration-2"}
    assert (run.case, run.subject, run.overall, run.band, run.partial) == ("dates", "tidy", 10.0, "INCOMPLETE", True)


def test_a_corrected_grading_revises_its_run_and_iterations_keep_their_order(ingest, cli):
    ingest(samples.iteration(10, {"a": [(F,)]}) | samples.iteration(9, {"a": [(F,)]}))
    assert counts(ingest(samples.iteration(10, {"a": [(T,)]}))) == (0, 1, 0)
    assert [point["overall"] for point in cli("trend", "--json").json["points"]] == [0.0, 10.0]


def test_results_inside_a_skill_are_its_suite_and_no_part_of_it(ingest, project):
    skill = {"folder/SKILL.md": files.skill_md("tidy")}
    ingest(skill | samples.iteration(1, {"a": [(T,)]}, top="folder/evals"))
    ingest(skill | samples.iteration(2, {"a": [(T,)]}, top="folder/evals"))
    assert [run.subject for run in Run.objects.filter(rubric="checks")] == ["tidy", "tidy"]
    assert [list(version.manifest) for version in project.artifacts.get().snapshots.all()] == [["SKILL.md"]]


EACH = {
    "out.json": (WRITTEN / "promptfoo.json").read_text(),
    "log.json": (WRITTEN / "inspect.json").read_text(),
    "run.json": samples.deepeval(T),
    "aggregate-result.json": samples.plugin_eval(),
    "job/a__1/result.json": samples.harbor_trial(),
    "w/iteration-1/a/with_skill/grading.json": samples.grading(T),
    "table.csv": "case,passed\na,true\n",
}


@pytest.mark.parametrize("name", EACH)
def test_the_same_file_again_adds_nothing_however_it_is_saved(ingest, cli, name):
    created = ingest({name: EACH[name]})["created"]
    assert counts(ingest({name: EACH[name].replace("\n", "\r\n").encode("utf-16")})) == (0, 0, created)
    assert counts(ingest({"all.zip": files.zipped({name: EACH[name]})})) == (0, 0, created)
    assert created and cli("reread", "--json").json["problems"] == []


@pytest.mark.parametrize("name", list(EACH)[:-1])
def test_a_file_that_is_cut_off_is_a_problem_that_fails_the_gate(ingest, cli, name):
    [message] = messages(ingest({name: EACH[name][:-12]}))
    assert ("cut off" in message, Run.objects.count(), cli("gate", "--allow-empty").status) == (True, 0, 1)


def test_a_log_that_is_cut_off_or_too_large_says_so(ingest, monkeypatch):
    assert "damaged or cut off" in messages(ingest({"a.eval": (WRITTEN / "inspect.eval").read_bytes()[:9000]}))[0]
    monkeypatch.setenv("EVALSITE_MAX_REPORT_BYTES", "1000")
    assert ingest(WRITTEN / "inspect.json")["created"] == 6
    monkeypatch.setenv("EVALSITE_MAX_RESULT_BYTES", "20000")  # The log is smaller, until it is unpacked.
    assert "EVALSITE_MAX_RESULT_BYTES" in messages(ingest(WRITTEN / "inspect.eval"))[0]


def test_secrets_are_masked_in_the_rows_and_in_the_kept_files(ingest, tmp_path):
    word = "Plum7-Gravel-Onion"
    promptfoo = json.loads(EACH["out.json"])
    promptfoo["results"]["results"][0]["response"]["output"] = f"It is {word}"
    promptfoo["config"]["providers"] = [{"id": "echo", "config": {"apiKey": word}}]
    log = json.loads(samples.inspect_log("C"))
    log["samples"][0]["input"] = f"Use {KEY}"
    sent = {
        "tidy/SKILL.md": files.skill_md(),
        "tidy/out.json": json.dumps(promptfoo),
        "log.eval": files.zipped({"header.json": json.dumps(log), "samples/1.json": json.dumps(log["samples"][0])}),
        "run.json": samples.deepeval(F, asked=KEY),
        "table.csv": f"case,passed,output\na,false,{KEY}\n",
        "job/a__1/result.json": samples.harbor_trial(exception_info={"exception_message": KEY}),
        "w/iteration-1/a/with_skill/grading.json": samples.grading(F).replace("Seen", KEY),
    }
    answer = ingest(sent)
    stored = everything_stored()
    masked = [note for note in messages(answer, "notes") if note.startswith("Masked")]
    assert (answer["problems"], len(masked), "It is REDACTED" in stored) == ([], 6, True)
    assert word not in stored and KEY[10:] not in stored


def test_an_export_carries_everything(ingest, cli, tmp_path):
    shutil.copytree(WRITTEN, files.write(tmp_path / "all", EACH), dirs_exist_ok=True)
    ingest(tmp_path / "all")
    ingest({"table.csv": "case,passed\na,true\nb,true\n"}, "--label", "commit=2")
    exported = cli("export", "--format", "json").out
    assert ingest({"export.json": exported}, "--project", "copy")["problems"] == []
    assert counts(ingest({"export.json": exported}))[:2] == (0, 0)

    def rows(project):
        runs = json.loads(cli("export", "--format", "json", "--project", project).out)
        return sorted(json.dumps([run[key] for key in ("subject", "labels", "band", "details")]) for run in runs)

    assert rows("copy") == rows("default")
