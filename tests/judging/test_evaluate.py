import io
import sys

import pytest

from evaluations.models import Run
from tests import processes, samples

SAME = ("judge", "name", "scores", "justifications", "overall", "band")


def essence(runs):
    return [{key: run[key] for key in SAME} for run in runs]


def test_a_session_is_written_and_read_back_under_the_same_judge(cli, kelp, tmp_path):
    before = samples.files_of(kelp)
    judged = cli("evaluate", "session", kelp, "--out", tmp_path / "out", "--json").json["runs"]
    assert (samples.files_of(kelp), sorted(samples.files_of(tmp_path / "out"))) == (
        before,
        ["reflection.json", "reflection.md"],
    )
    for path in (tmp_path / "out", tmp_path / "out" / "reflection.md"):
        read = cli("inspect", path, "--json").json["runs"]
        assert (essence(read), read[0]["judge"], read[0]["audit"]) == (essence(judged), "rules", [])


def test_skills_are_ranked_written_and_read_back(cli, repo, tmp_path):
    result = cli("evaluate", "skill", repo, "--out", tmp_path, "--json")
    read = cli("inspect", tmp_path / "eval-report.md", "--json").json["runs"]
    assert (result.status, essence(read), [run["audit"] for run in read]) == (1, essence(result.json["runs"]), [[], []])
    assert "| 1 | tidy |" in (tmp_path / "eval-report.md").read_text()


def test_a_partly_scored_skill_ranks_last(cli, client, repo, tmp_path):
    samples.write(repo, {"skills/zh/SKILL.md": samples.skill_md("zh", "读取表格，整理每一行，然后写入新的文件。" * 20)})
    cli("evaluate", "skill", repo, "--out", tmp_path, "--save")
    assert "| 3 | zh |" in (tmp_path / "eval-report.md").read_text()
    assert [skill.name for skill in client.get("/p/default/skills/").context["rows"]] == ["tidy", "bare", "zh"]


def test_nothing_is_overwritten_unasked(cli, kelp):
    before = samples.files_of(kelp)
    refused = cli("evaluate", "session", kelp, "--out", kelp)
    assert (refused.status, "--force" in refused.err, samples.files_of(kelp)) == (2, True, before)
    cli("evaluate", "session", kelp, "--out", kelp, "--force")
    assert [(run["judge"], run["audit"]) for run in cli("inspect", kelp, "--json").json["runs"]] == [("rules", [])]


def test_several_sessions_get_a_folder_each(cli, tmp_path):
    for key in "ab":
        samples.session(tmp_path / "in" / key / "kelp", key=key)
    cli("evaluate", "session", tmp_path / "in", "--out", tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["kelp", "kelp (2)"]


def test_what_cannot_be_judged_exits_3(cli, tmp_path):
    result = cli("evaluate", "session", samples.write(tmp_path / "s", {"report.md": samples.REPORT}), "--json")
    run = result.json["runs"][0]
    assert (result.status, run["band"], run["scores"]["search_strategy"]) == (3, "INCOMPLETE", None)
    assert "state.db" in run["justifications"]["search_strategy"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["session"], "Name a session"),
        (["session", "{repo}"], "No session was found"),
        (["skill", "{repo}/missing"], "no such file"),
        (["skill", "{repo}", "--label", "a=b"], "need --save"),
        (["session", "{repo}/README.md"], "Name the session's directory"),
        (["skill", "{repo}", "--samples", "3"], "Rules never vary"),
        (["skill", "{repo}", "--judge", "model"], "No model judge is configured"),
        (["skill", "{repo}", "--out", "{repo}/README.md"], "must be a directory"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, repo, arguments, cause):
    result = cli("evaluate", *(argument.format(repo=repo) for argument in arguments))
    assert (result.status, cause.lower() in result.err.lower()) == (2, True), result.err


def test_without_save_no_home_is_made(kelp, tmp_path):
    result = processes.run(tmp_path / "unused", "evaluate", "session", kelp)
    assert ("Search Strategy" in result.stdout, (tmp_path / "unused").exists()) == (True, False)


def test_saving_is_the_same_run_as_ingesting(cli, ingest, kelp):
    saved = cli("evaluate", "session", kelp, "--save", "--label", "commit=a", "--json").json["runs"][0]
    assert saved["labels"] == {"commit": "a", "rules_version": "3"}
    counts = ingest(kelp)
    assert (counts["created"], counts["unchanged"], Run.objects.get(judge="rules").pk) == (1, 1, saved["id"])


@pytest.fixture
def installed(tmp_path, monkeypatch):
    names = {".claude/skills/one": "one", ".claude/plugins/p/skills/two": "two", "work/.agents/skills/three": "three"}
    samples.write(tmp_path, {f"{folder}/SKILL.md": samples.skill_md(name) for folder, name in names.items()})
    (tmp_path / ".codex" / "skills").mkdir(parents=True)
    (tmp_path / ".codex/skills/one").symlink_to(tmp_path / ".claude/skills/one")
    (tmp_path / ".claude/skills/loop").symlink_to(tmp_path / ".claude/skills")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path / "work")


def test_with_no_path_every_installed_skill_is_taken_once(cli, installed):
    subjects = [run["subject"] for run in cli("evaluate", "skill", "--json").json["runs"]]
    assert subjects == ["~/.claude/skills/one", "~/.claude/plugins/p/skills/two", ".agents/skills/three"]


def test_a_terminal_is_offered_a_choice(cli, installed, monkeypatch):
    typed = io.StringIO("9\n2-3\n")
    typed.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", typed)
    result = cli("evaluate", "skill", "--json")
    assert ([run["name"] for run in result.json["runs"]], "numbers from 1 to 3" in result.err) == (
        ["two", "three"],
        True,
    )
