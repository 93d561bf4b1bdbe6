from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from dashboards.models import ShiftReview, Topic
from dashboards.topics import changes
from evaluations.models import Job, Upload
from evaluations.services import edits
from tests import samples
from tests.loop.helpers import day, runs, with_bugs
from tests.pipeline.helpers import FAILING_SKILL, PASSED


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], PASSED),
        (["--min-score", "7.2"], PASSED),
        (["--min-score", "7.3"], (1, ["score"])),
        (["--min-band", "good"], PASSED),
        (["--min-band", "Failed"], PASSED),
        (["--min-band", "Excellent,PASS"], (1, ["band"])),
        (["--fail-on", "shift, audit"], (1, ["audit"])),
        (["--audit-code", "overall_mismatch"], (1, ["audit"])),
        (["--audit-code", "weights_sum"], PASSED),
        (["--rubric", "skill"], (1, ["runs"])),
        (["--rubric", "skill", "--allow-empty"], PASSED),
    ],
)
def test_it_fails_on_what_is_chosen(ingest, gate, options, expected):
    ingest({"a.json": samples.reflection(overall_score=9)})
    assert gate(*options) == expected


@pytest.mark.parametrize(
    "options",
    [
        *(["--min-band", band] for band in ("Great", "PASS", "INCOMPLETE", "")),
        *(["--min-score", score] for score in ("70", "nan")),
        *(["--label", label] for label in ("commit", "commit=", "")),
        *(["--fail-on", "drift"], ["--audit-code", "typo"], ["--upload", "99"], ["--project", "nowhere"]),
        *(["--url", ""], ["--token", "secret"], ["--junit", "."]),
    ],
    ids=" ".join,
)
def test_bad_usage_is_not_a_failed_gate(ingest, gate, options):
    ingest({"a.json": samples.reflection()})
    assert gate(*options) == (2, [])


def test_no_runs_and_an_incomplete_one_fail(ingest, gate):
    assert gate() == (1, ["runs"])
    ingest({"a.json": samples.reflection((8, None, 8, 8, 8, 8))})
    assert gate("--min-score", "1") == (1, ["complete"])
    assert gate("--min-score", "1", "--min-band", "Good", "--allow-incomplete") == PASSED
    assert gate("--min-score", "9", "--allow-incomplete") == (1, ["score"])


def test_a_blocked_sprint_passes_nothing(ingest, gate):
    ingest({"a.log": 'EVALUATOR_BLOCKED: {"story": "S-1", "reason": "No server"}'})
    assert (gate(), gate("--min-score", "0", "--allow-incomplete")) == ((1, ["verdict"]), (1, ["score"]))


def test_one_failing_skill_among_many_fails_it_even_when_nothing_changed(ingest, gate, gated):
    files = {f"{n}.md": samples.skill_report(f"s{n}") for n in range(5)}
    files["0.md"] = samples.skill_report("s0", FAILING_SKILL, "2026-01-01")
    ingest(files, "--label", "commit=aaaaaaa")
    assert ingest(files, "--label", "commit=bbbbbbb")["unchanged"] == 5
    assert gate() == gate("--label", "commit=" + "b" * 40) == gate("--label", "commit=aaaaaaa") == (1, ["verdict"])
    assert (len(gated()), gate("--subject", "s1"), gate("--label", "commit=ccccccc")) == (5, PASSED, (1, ["runs"]))


def test_the_summary_says_why(ingest, cli):
    ingest({"a.md": samples.skill_report("tidy", FAILING_SKILL)})
    assert "- **Failed verdict.** `tidy`: Its band is FAIL. It fails Anti-Cheating.\n" in cli("gate").out


def test_the_latest_upload_counts_unless_told_otherwise(ingest, gated, project):
    ingest({"a.md": samples.skill_report("tidy")})
    ingest(runs([7, 7, 7]))
    edits.set_excluded(project, project.runs.filter(name="day-2"), True)
    assert (gated(), gated("--all-uploads")) == (["day-0", "day-1"], ["day-0", "day-1", "tidy"])
    assert gated("--rubric", "skill") == gated("--upload", Upload.objects.earliest("pk").pk) == ["tidy"]
    edits.undo(Upload.objects.latest("pk"))
    assert gated() == ["tidy"]


def test_an_upload_that_went_wrong_does_not_pass_on_an_earlier_one(ingest, gate):
    ingest(runs([8]))
    Upload.objects.update(finished_at=None)
    assert gate() == (1, ["upload"])
    ingest({"reflection.json": "{"})
    assert (gate(), gate("--allow-unread")) == ((1, ["unread", "runs"]), (1, ["runs"]))


def test_a_re_evaluation_stands_for_what_it_follows(ingest, gate):
    ingest({"critic.md": samples.critic_report() + "\n" + samples.re_evaluation()})
    assert (gate(), gate("--every-run")) == (PASSED, (1, ["verdict"]))


def test_a_reported_run_comes_before_the_rules(ingest, cli, tmp_path, settings):
    samples.session(tmp_path / "kelp")
    ingest(samples.write(tmp_path, {"tidy/SKILL.md": samples.skill_md()}))
    judges = [
        {(r["rubric"], r["judge"]) for r in cli("gate", "--json", *o).json["runs"]} for o in ([], ["--judge=rules"])
    ]
    assert judges == [{("reflect", "reported"), ("skill", "rules")}, {("reflect", "rules"), ("skill", "rules")}]


def test_a_downward_shift_fails_it_until_it_is_reviewed(ingest, gate, project):
    ingest(runs([9] * 12))
    ingest(runs([6.5] * 8, 12))
    assert (gate(), gate("--upload", Upload.objects.earliest("pk").pk)) == ((1, ["shift"]), PASSED)
    series = {"rubric": "reflect", "judge": "reported", "measure": "overall", "rose": False}
    ShiftReview.objects.create(project=project, at=day(12), state=ShiftReview.State.DISMISSED, **series)
    assert gate() == PASSED


def test_an_upward_shift_passes(ingest, gate):
    ingest(runs([6.5] * 12 + [9] * 8))
    assert gate("--fail-on", "shift") == PASSED


def test_a_bug_that_is_back_in_any_run_of_the_upload_fails_it(ingest, gate):
    ingest(with_bugs(0, "The index is stale"))
    changes.change(Topic.objects.get(), "a", status="resolved", fixed_at=day(5))
    assert gate() == PASSED
    ingest(with_bugs(6, "The index is stale") | runs([7], 7))
    assert (gate("--fail-on", "regression"), gate("--min-score", "5")) == ((1, ["regression"]), PASSED)


@pytest.mark.parametrize(
    "text",
    ["a`b` | <img src=x> @all #1 [x](http://e.example) **b** :x: \\", "x\n::error::no\r##[error]no\x1b[2J\ufffe]]>&"],
    ids=["markup", "commands"],
)
def test_a_reports_text_stays_text(ingest, cli, tmp_path, text):
    ingest(with_bugs(0, text))
    changes.change(Topic.objects.get(), "a", status="resolved", fixed_at=day(5))
    ingest(with_bugs(6, text), "--subject", text)
    options = ("gate", "--min-score", "9", "--fail-on", "regression", "--junit", tmp_path / "new" / "gate.xml")
    out = cli(*options).out
    inline = [t for block in MarkdownIt("commonmark").enable("table").parse(out) for t in block.children or ()]
    assert {token.type for token in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert not set("@#<\x1b") & set("".join(token.content for token in inline if token.type == "text"))
    assert [mark for mark in ("::", "##[", "@all", "\x1b", "<img") if mark in out] == []
    assert "##[" not in cli(*options, "--json").out
    suite = ElementTree.parse(tmp_path / "new" / "gate.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), len(suite.findall("testcase/failure"))) == ("2", "2", 2)


def test_the_summary_fits_a_comment(ingest, cli):
    ingest({"a.log": "".join(samples.sprint_verdict("REJECTED", f"{n}-{'x' * 90}") for n in range(400))})
    out = cli("gate").out
    assert (len(out) < 65_536, "400 failed" in out, out.count(" more.")) == (True, True, 2)


@pytest.mark.parametrize("status", ["queued", "running", "failed"])
def test_a_filter_does_not_pass_over_an_upload_that_was_not_read(ingest, gate, project, status):
    ingest(runs([8]))
    project.uploads.create(job=Job.objects.create(project=project, kind="upload", status=status))
    assert gate("--rubric", "reflect") == (1, ["upload"])
    ingest({"a.md": samples.skill_report("tidy")})
    assert gate("--rubric", "reflect") == (PASSED if status == "failed" else (1, ["upload"]))


@pytest.mark.parametrize(("status", "expected"), [("running", (1, ["upload"])), ("failed", PASSED)])
def test_a_label_waits_for_every_part_of_a_build(ingest, gate, project, status, expected):
    project.uploads.create(labels={"build": "7"}, job=Job.objects.create(project=project, kind="upload", status=status))
    ingest(runs([8]), "--label", "build=7")
    assert gate("--label", "build=7") == expected


def test_where_the_servers_own_address_is_set_it_says_how_to_gate_locally(ingest, cli, gate, monkeypatch):
    ingest(runs([8]))
    monkeypatch.setenv("EVALSITE_URL", "http://evals.invalid")
    monkeypatch.delenv("EVALSITE_TOKEN", raising=False)
    assert "EVALSITE_URL= evalsite gate" in cli("gate").err
    monkeypatch.setenv("EVALSITE_URL", "")
    assert gate() == PASSED
