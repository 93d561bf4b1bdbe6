import csv
import io
import json

import pytest

from evaluations.models import Upload
from tests import samples
from tests.ingest.helpers import column, file

RUN_KEYS = {
    *("rubric", "judge", "name", "subject", "occurred_at", "labels", "scores", "justifications", "overall", "band"),
    *("severity", "reported", "audit", "metrics", "bugs", "recommendations"),
}
ESCAPES = "\x1b]0;title\x07\x9b2J[red]\u202e"


def is_plain(text):
    return not set(text) & set("\x1b\x07\x9b\u202e\r")


def test_inspect_and_export_give_the_same_run(inspect, ingest, exported, tmp_path):
    session = samples.session(tmp_path / "kelp", graded=samples.reflection(overall_score=8.1))
    ingest(session)
    (found,), (stored,) = inspect(session)["runs"], exported("reported")
    assert {key: found[key] for key in RUN_KEYS} == {key: stored[key] for key in RUN_KEYS}
    assert ("id" in found, "id" in stored) == (False, True)
    assert (found["reported"]["overall"], column(found["audit"], "code")) == (8.1, ["overall_mismatch"])


def test_inspect_keeps_the_order_of_its_arguments(inspect, tmp_path):
    paths = [file(tmp_path, "z.md", samples.critic_report()), file(tmp_path, "a.json", samples.result_report())]
    assert column(inspect(*paths)["runs"], "rubric") == ["critic", "result"]


def test_a_file_that_is_no_report_is_a_problem_only_when_named(cli, tmp_path):
    samples.write(tmp_path, {"review.md": samples.critic_report(), "todo.md": "# Shopping"})
    assert (cli("inspect", tmp_path).status, cli("inspect", tmp_path / "todo.md").status) == (0, 2)


def test_finding_nothing_is_a_problem(cli, tmp_path):
    outcome = cli("inspect", tmp_path, "--json")
    assert (outcome.status, column(outcome.json["problems"], "path")) == (2, [str(tmp_path)])


def test_inspect_prints_runs_sessions_and_skills(cli, tmp_path):
    samples.session(tmp_path / "kelp")
    samples.session(tmp_path / "moss", graded=False)
    out = cli("inspect", samples.write(tmp_path, {"skills/tidy/SKILL.md": samples.skill_md()})).out
    rows = [" ".join(line.split()) for line in out.splitlines()]
    assert {"kelp reflect 2026-02-01 10:00 7.2 Good", "Runs: 1, sessions: 2, skills: 1, problems: 0."} <= set(rows)
    assert any(row.startswith("moss 1 3 1") for row in rows)
    assert any(row.startswith("tidy skills/tidy 1") for row in rows)


@pytest.mark.parametrize("option", [("--at", "03/04/2026"), ("--label", "no-value"), ("--project", "!!")])
def test_a_bad_option_stores_nothing(cli, project, tmp_path, option):
    outcome = cli("ingest", file(tmp_path, "review.md", samples.critic_report()), *option)
    assert (outcome.status, Upload.objects.count()) == (2, 0)
    assert option[1] in outcome.err


def test_export_filters_and_puts_the_oldest_first(ingest, cli):
    ingest({"a.md": samples.critic_report()}, "--at", "2026-02-02")
    ingest({"b.json": samples.result_report()}, "--at", "2026-01-01")
    filters = ([], ["--rubric", "critic"], ["--judge", "rules"])
    assert [column(cli("export", *more).json, "name") for more in filters] == [["b.json", "a.md"], ["a.md"], []]


def test_export_of_a_new_home_is_empty_but_an_unknown_project_is_an_error(cli, db):
    assert (cli("export").json, cli("export", "--project", "typo").status) == ([], 2)


def test_csv_has_a_column_for_each_score_label_and_metric(ingest, cli, tmp_path):
    ingest(samples.session(tmp_path / "kelp"), "--label", "commit=abc")
    (row,) = csv.DictReader(io.StringIO(cli("export", "--format", "csv", "--judge", "reported").out))
    assert [row[key] for key in ("overall", "coverage", "label:commit", "metric:sources_total")] == [
        "7.2",
        "6",
        "abc",
        "3",
    ]


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "＝1"])
def test_formulas_stay_text_in_csv(ingest, cli, formula):
    ingest({formula: samples.critic_report()}, "--subject", formula, "--label", f"note={formula}")
    (row,) = csv.DictReader(io.StringIO(cli("export", "--format", "csv").out))
    assert {row["name"], row["subject"], row["label:note"]} == {f"'{formula}"}


def test_escapes_stay_text_in_every_commands_output(cli, project, tmp_path):
    top = tmp_path / f"top{ESCAPES}"
    samples.session(top / f"kelp{ESCAPES}")
    file(samples.session(top / f"moss{ESCAPES}", key="s-2", graded=False), "state.db", "Broken.")
    skill = f"---\nname: {json.dumps(ESCAPES)}\n{json.dumps(ESCAPES)}: x\n---\n"  # Its findings fill several lines.
    samples.write(top, {f"skills/{ESCAPES}/SKILL.md": skill})
    calls = [("inspect", top), ("inspect", top, "--json"), ("ingest", top, "--label", f"note={ESCAPES}")]
    calls += [("export", "--format", "csv"), ("export",), ("metrics", top), ("export", "--project", f"x{ESCAPES}")]
    for call in calls:
        outcome = cli(*call)
        assert is_plain(outcome.out + outcome.err), call
        assert "[red]" in outcome.out + outcome.err, call


def test_a_line_break_in_a_name_cannot_pass_for_another_message(cli, tmp_path):
    assert len(cli("inspect", tmp_path / "a\nProblem: made up").err.splitlines()) == 1


def test_metrics_of_a_whole_session(cli, tmp_path):
    outcome = cli("metrics", samples.session(tmp_path))
    assert (outcome.status, outcome.json["status"], outcome.json["errors"]) == (0, "ok", [])
    assert outcome.json["metrics"]["sources_total"] == 3


def test_metrics_with_a_corrupt_database_are_partial(cli, tmp_path):
    file(samples.session(tmp_path), "state.db", "Broken. " * 100)
    outcome = cli("metrics", tmp_path)
    assert (outcome.status, outcome.json["status"], outcome.json["metrics"]["sources_total"]) == (0, "partial", None)
    assert outcome.json["metrics"]["report_section_count"] == 2


def test_metrics_of_no_directory_are_an_error(cli, tmp_path):
    outcome = cli("metrics", tmp_path / "gone")
    assert (outcome.status, outcome.json["status"], outcome.json["metrics"]) == (2, "error", {})


def test_screenshots_beside_a_verdict_are_kept_with_it(ingest, project):
    ingest({"run.log": samples.sprint_verdict(), "shots/one.png": samples.PNG, "shots/other.png": samples.PNG})
    assert [original.path for original in project.originals.filter(role="screenshot")] == ["shots/one.png"]
