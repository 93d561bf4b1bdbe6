import os
import shutil
import subprocess

import pytest

from dashboards.models import Topic
from evaluations.judges import rules
from evaluations.models import Run, Upload
from evaluations.services import edits
from tests import samples
from tests.judging.conftest import GUARDED


def counts(result):
    return result["created"], result["updated"], result["unchanged"]


def test_a_session_has_one_rules_run_however_it_grows(ingest, kelp):
    assert (counts(ingest(kelp)), counts(ingest(kelp))) == ((2, 0, 0), (0, 0, 2))
    (kelp / "sources" / "src-1.md").unlink()
    assert counts(ingest(kelp)) == (0, 2, 0)
    run = Run.objects.get(judge="rules")
    assert (run.numbers["sources_orphaned"], run.occurred_at.day, run.audit) == (1, 1, [])
    edits.undo(Upload.objects.latest("pk"))
    assert Run.objects.get(judge="rules").numbers["sources_orphaned"] == 0


def test_the_uploads_grader_is_not_credited_with_the_rules_run(ingest, kelp):
    ingest(kelp, "--label", "grader=g", "--label", "commit=c")
    assert [sorted(run.label_map) for run in Run.objects.order_by("judge")] == [
        ["commit", "grader"],
        ["commit", "rules_version"],
    ]


def test_a_rule_groups_its_bug_across_sessions(ingest, tmp_path):
    for key, lost in (("a", [1]), ("b", [1, 2])):
        session = samples.session(tmp_path / "many" / key, key=key, graded=False)
        for number in lost:
            (session / "sources" / f"src-{number}.md").unlink()
    ingest(tmp_path / "many")
    keyed = [
        t for t in Topic.objects.filter(kind="bug") if "orphan" in t.wordings.first().occurrences.first().said["key"]
    ]
    assert [topic.wordings.count() for topic in keyed] == [2]


def test_a_graders_own_bug_ids_group_nothing(ingest):
    ingest({f"{t}.json": samples.reflection(name=t, bugs=[{"description": t, "key": "B1"}]) for t in ("slow", "wrong")})
    assert Topic.objects.count() == 2


def test_each_version_of_a_skill_is_a_run(ingest, repo):
    ingest(repo)
    samples.write(repo, {"skills/bare/SKILL.md": samples.skill_md("bare", GUARDED)})
    assert counts(ingest(repo)) == (1, 0, 1)
    first, second = Run.objects.filter(subject="skills/bare").order_by("pk")
    assert first.scores["quality_gates"] == 0 < second.scores["quality_gates"]
    assert (first.artifact == second.artifact, first.snapshot == second.snapshot) == (True, False)


def test_reread_changes_nothing_until_the_rules_do(cli, ingest, kelp, repo, monkeypatch):
    ingest(kelp)
    ingest(repo)
    assert cli("reread", "--json").json == {"updated": 0, "unchanged": 4, "problems": []}
    monkeypatch.setattr(rules, "VERSION", 99)
    assert cli("reread", "--json").json["updated"] == 3
    assert {run.label_map["rules_version"] for run in Run.objects.filter(judge="rules")} == {"99"}
    assert counts(ingest(repo)) == (0, 0, 2)


@pytest.fixture
def git(repo):
    if not shutil.which("git"):
        pytest.skip("making a repo to read takes git")

    def run(*arguments, date="2026-01-01"):
        who = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
        env = {**os.environ, **who, "GIT_AUTHOR_DATE": f"{date}T10:00:00+02:00", "GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.run(["git", *arguments], cwd=repo, env=env, check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture
def commits(git, repo):
    """bare is written, improved, left alone, and put back."""
    git("init", "-q")
    bare = "skills/bare/SKILL.md"
    steps = ({}, {bare: samples.skill_md("bare", GUARDED)}, {"README.md": "More."}, {bare: samples.skill_md("bare")})
    for number, files in enumerate(steps, 1):
        samples.write(repo, files)
        git("add", "-A")
        git("commit", "-qm", "step", date=f"2026-01-0{number}")
    return git("log", "--reverse", "--format=%h", "--abbrev=7").split()


def test_history_scores_each_commit_that_changed_a_skill(cli, ingest, repo, commits):
    assert counts(ingest(repo, "--history")) == (4, 0, 0)
    runs = [run for run in cli("export").json if run["subject"] == "skills/bare"]
    assert [(run["occurred_at"], run["labels"]["commit"]) for run in runs] == [
        (f"2026-01-0{number}T08:00:00Z", commits[number - 1]) for number in (1, 2, 4)
    ]
    assert runs[0]["overall"] == runs[2]["overall"] < runs[1]["overall"]
    assert (counts(ingest(repo, "--history")), counts(ingest(repo))) == ((0, 0, 4), (0, 0, 2))


def test_history_adds_uncommitted_changes_and_keeps_to_the_folder_given(ingest, repo, commits):
    samples.write(repo, {"skills/tidy/SKILL.md": samples.skill_md(body="Changed.")})
    ingest(repo / "skills" / "tidy", "--history")
    assert list(Run.objects.values_list("subject", "time_source")) == [
        ("skills/tidy", "commit"),
        ("skills/tidy", "file"),
    ]


@pytest.mark.parametrize(("how", "runs"), [("--bare", 4), ("--depth=1", 2)])
def test_history_of_a_bare_or_shallow_clone(ingest, git, repo, commits, tmp_path, how, runs):
    git("clone", "-q", how, f"file://{repo}", tmp_path / "clone")
    result = ingest(tmp_path / "clone", "--history")
    assert (result["created"], result["problems"]) == (runs, [])


def test_history_runs_nothing_that_the_repo_configures(ingest, git, repo, commits, tmp_path):
    samples.write(repo, {".gitattributes": "* filter=x diff=x"})
    for setting in (
        "core.fsmonitor",
        "core.pager",
        "filter.x.smudge",
        "filter.x.clean",
        "diff.x.textconv",
        "gpg.program",
    ):
        git("config", setting, f"touch {tmp_path / 'ran'}")
    assert (ingest(repo, "--history")["created"], (tmp_path / "ran").exists()) == (4, False)


def test_history_needs_a_repo(ingest, repo):
    assert "needs a git repo" in ingest(repo, "--history")["problems"][0]["message"]


def commit(git, repo, body, date):
    samples.write(repo, {"skills/bare/SKILL.md": samples.skill_md("bare", body)})
    git("commit", "-qam", "step", date=date)


def test_head_is_current_whatever_the_dates(client, ingest, git, repo, commits):
    commit(git, repo, "Write the table out again.", "2036-01-01")
    commit(git, repo, GUARDED + " Then stop.", "2025-01-01")
    ingest(repo, "--history")
    ranked = {skill.name: run for skill, run, _ in client.get("/p/default/skills/").context["ranking"]}
    assert (ranked["bare"].occurred_at.year, ranked["bare"].snapshot) == (2025, ranked["bare"].artifact.snapshot)


def test_history_dates_what_was_stored_before_it(ingest, repo, commits):
    ingest(repo)
    ingest(repo, "--history")
    assert list(Run.objects.values_list("time_source", flat=True)) == ["commit"] * 4


def test_a_deleted_skill_leaves_the_ranking(client, ingest, git, repo, commits):
    git("rm", "-qr", "skills/tidy")
    git("commit", "-qm", "gone")
    ingest(repo, "--history")
    assert [(s.name, bool(run)) for s, run, _ in client.get("/p/default/skills/").context["ranking"]] == [
        ("bare", True),
        ("tidy", False),
    ]


def test_a_repo_of_an_unknown_kind_is_a_problem(ingest, git, repo, commits):
    git("config", "core.repositoryformatversion", "1")
    git("config", "extensions.partialClone", "origin")
    assert "Use a full clone" in ingest(repo, "--history")["problems"][0]["message"]


@pytest.mark.parametrize("save", [[], ["--save"]])
def test_its_own_output_adds_no_second_run(cli, ingest, repo, kelp, tmp_path, save):
    cli("evaluate", "skill", repo, "--out", repo, *save)
    cli("evaluate", "session", kelp, "--out", tmp_path / "out", *save)
    for path in (repo, tmp_path / "out", kelp, repo, tmp_path / "out"):
        ingest(path)
    assert sorted(Run.objects.filter(judge="rules").values_list("artifact__name", flat=True)) == [
        "bare",
        "kelp",
        "tidy",
    ]


def test_a_rules_reflection_in_a_session_does_not_freeze_its_score(cli, ingest, kelp):
    cli("evaluate", "session", kelp, "--out", kelp, "--force")
    (kelp / "sources" / "src-1.md").unlink()
    ingest(kelp)
    assert "1 of 2 downloads had no file" in Run.objects.get().report.scores["infrastructure"].evidence


def test_saving_an_older_copy_prints_its_own_verdict(cli, ingest, kelp, tmp_path):
    ingest(kelp)
    later = samples.session(tmp_path / "later" / "kelp")
    (later / "report.md").write_text("# Nothing")
    ingest(later)
    alone = cli("evaluate", "session", kelp, "--json").json["runs"][0]
    saved = cli("evaluate", "session", kelp, "--save", "--json").json["runs"][0]
    assert (saved["justifications"], saved["stored"]) == (alone["justifications"], "superseded")
