"""Run by test_example.py, in a copy of the code that has the sixth rubric."""

import json

import pytest

from evaluations.models import Project, Role
from tests import samples
from tests.api.conftest import holder, items, part, work
from tests.pages.helpers import figures, names, points, text
from tests.sixth_rubric.example import REPORT

FLAGS = ["overall_mismatch", "unsourced"]


def reply(ticket, date, score, verdict):
    stated = {"overall": score, "verdict": verdict, "sources": ["The refund policy"]}
    return json.dumps({"ticket": ticket, "date": date, "reply_scores": {"Correctness": score, "Tone": score}, **stated})


def codes(run):
    return [finding["code"] for finding in run["audit"]]


@pytest.fixture
def runs(ingest, project):
    """T-17 has 8.0 and two findings. T-18 has 4.0 and none. A reflection stands beside them."""
    files = {"a.json": REPORT, "b.json": reply("T-18", "2026-03-10", 4, "REWRITE"), "c.json": samples.reflection()}
    assert ingest(files)["created"] == 3
    return list(project.runs.filter(rubric="support").order_by("name"))


def test_inspect_audits_it_even_inside_a_log(cli, tmp_path):
    samples.write(tmp_path, {"T-17.json": REPORT, "agent.log": f"Done.\n```json\n{REPORT}```\n"})
    found = cli("inspect", tmp_path, "--json").json["runs"]
    assert [(run["name"], run["overall"], run["band"], codes(run)) for run in found] == [("T-17", 8, "SEND", FLAGS)] * 2
    assert "8.0" in cli("inspect", tmp_path / "T-17.json").out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (REPORT.replace(": 9", ": 12"), "Line 4: Correctness is “12”"),
        (REPORT[:90], "cut off"),
        ('{"tests": 4}', "sprint or support report"),
    ],
)
def test_a_bad_report_is_refused_with_its_cause(cli, tmp_path, content, cause):
    samples.write(tmp_path, {"bad.json": content})
    [problem] = cli("inspect", tmp_path / "bad.json", "--json").json["problems"]
    assert cause in problem["message"]


def test_commands(runs, cli, ingest):
    assert ingest({"again.json": REPORT})["unchanged"] == 1
    assert cli("reread").status == 0
    trend = cli("trend", "--rubric", "support", "--json").json
    assert [(point["overall"], point["band"]) for point in trend["points"]] == [(8, "SEND"), (4, "REWRITE")]
    assert "Correctness" in cli("compare", *(run.pk for run in runs)).out
    assert "correctness,tone" in cli("export", "--rubric", "support", "--format", "csv").out
    assert "From 2 support runs" in cli("plan", "--rubric", "support").out


@pytest.mark.parametrize(
    ("ticket", "rule", "status"),
    [
        ("T-17", ("--min-band", "SEND"), 0),
        ("T-18", ("--min-band", "SEND"), 1),
        ("T-17", ("--audit-code", "unsourced"), 1),
        ("T-18", ("--audit-code", "unsourced"), 0),
    ],
)
def test_the_gate_knows_its_bands_and_codes(runs, cli, ticket, rule, status):
    outcome = cli("gate", "--rubric", "support", "--subject", ticket, *rule)
    assert outcome.status == status, outcome.out + outcome.err


def test_an_export_reads_back(runs, cli, ingest):
    ingest({"runs.json": cli("export", "--rubric", "support", "--format", "json").out}, "--project", "copy")
    copied = Project.named("copy").runs.order_by("name")
    assert [(run.overall, run.audit) for run in copied] == [(run.overall, run.audit) for run in runs]


def test_pages(runs, client):
    def get(path, **query):
        return client.get(f"/p/default/{path}", query)

    assert names(get("runs/", rubric="support")) == ["T-18", "T-17"]
    assert names(get("runs/", audit="unsourced")) == ["T-17"]
    assert "the reply cites no source" in text(get(f"runs/{runs[0].pk}/"))
    assert "Sources cited The refund policy" in text(get(f"runs/{runs[1].pk}/"))
    assert "Sent with no source" in text(get("audit/"))
    assert "Correctness" in text(get("compare/", run=[run.pk for run in runs]))
    assert points(figures(get("trends/", rubric="support"))[0])["y"] == [8, 4]
    for path in ("", "trends/", "shifts/", "compare/groups/"):
        assert "Support reply" in text(get(path, rubric="support")), path


def test_api(project):
    api = holder(project, Role.EDITOR)
    assert api.post("uploads", form={"file": part("T-17.json", REPORT)}).status_code == 202
    work()
    [run] = api.get("runs", rubric="support", audit="unsourced").json()["items"]
    assert (run["scores"], run["overall"], codes(run)) == ({"correctness": 9, "tone": 5}, 8, FLAGS)
    assert [point["band"] for point in api.get("trend", rubric="support").json()["points"]] == ["SEND"]
    assert items(api.get("series"), "rubric") == ["support"]
    assert items(api.get("audit"), "name") == ["T-17"]
    assert '"support"' in api.get("/openapi.json").text
