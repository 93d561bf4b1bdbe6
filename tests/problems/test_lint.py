"""The skill rules' advice, and what a repo's history adds."""

import os
import subprocess

import pytest

from dashboards.models import Topic
from dashboards.queries.lists import pins
from dashboards.topics import changes
from evaluations.services import edits
from tests import samples
from tests.loop.helpers import day
from tests.pages.helpers import text
from tests.problems.helpers import advice, reports, titles

BROKEN = "---\nname: mop\n---\n\nRun `scripts/mop.py` on the table.\n"


def commit(root, date):
    dated = os.environ | dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{date}T12:00:00Z")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "step"]):
        subprocess.run([*git, *arguments], cwd=root, env=dated, check=True)


@pytest.fixture
def repo(tmp_path, ingest):
    root = tmp_path / "repo"
    skills = {f"skills/{name}/SKILL.md": samples.skill_md(name) for name in ("tidy", "mop", "old")}
    samples.write(root, skills | {"agents/reader.md": "Read.", ".claude/commands/go.md": "Go.", "docs/a.md": "A."})
    commit(root, "2026-01-01")
    samples.write(root, {"skills/mop/SKILL.md": BROKEN, "agents/reader.md": "Read well.", "docs/a.md": "B."})
    commit(root, "2026-01-03")
    for path in ("skills/old/SKILL.md", ".claude/commands/go.md"):
        (root / path).unlink()
    samples.write(root, {"skills/tidy/SKILL.md": samples.skill_md(body="Never invent a value. Read the table.")})
    commit(root, "2026-01-05")
    assert ingest(root, "--history")["problems"] == []
    return root


def test_one_entry_for_a_kind_from_current_versions_with_what_is_certain_first(repo, cli):
    listed = cli("next", "--all", "--json").json
    assert [entry["title"] for entry in listed[:2]] == ["Mend the frontmatter", "Add the missing referenced files"]
    assert len({entry["title"] for entry in listed}) == len(listed) and {e["of"] for e in listed} == {2}
    assert {entry["group"] for entry in listed[2:]} == {"hint"} and max(entry["runs"] for entry in listed) == 2
    assert Topic.objects.filter(file__contains="/old/").exists()
    assert not [item for item in cli("work", "list", "--json").json if "/old/" in item["file"]]
    assert not [file for entry in listed for file in entry["files"] if "/old/" in file]


def test_it_stays_off_the_board_until_accepted(repo, cli, client):
    def cards():
        return text(client.get("/p/default/recommendations/?view=table")).count("skills/mop/SKILL.md")

    assert cards() == 0 and "stays off the board" in text(client.get("/p/default/recommendations/"))
    client.post(f"/p/default/topics/{cli('next', '--json').json[0]['id']}/set/", {"status": "accepted"})
    assert cards() == 1


def test_the_plan_gives_no_wording_to_paste(repo, cli, project):
    plan = cli("plan").out
    hinted = [m for run in project.runs.all() for m in run.report.recommendations if m.title not in titles(cli)[:2]]
    assert hinted and not [item for item in hinted if item.desired_behavior in plan]
    assert "never to raise its score" in plan and "Weakest" not in plan and "Add each missing file" in plan


def test_the_ranking_and_a_skills_page_lead_with_what_is_certain_and_what_changed(repo, client, project):
    ranking = text(client.get("/p/default/skills/"))
    assert "mop skills/mop Description missing 1 missing file" in ranking and "FAIL" not in ranking
    assert ranking.index("skills/mop") < ranking.index("skills/tidy") < ranking.index("skills/old")
    page = text(client.get(project.artifacts.get(name="mop").get_absolute_url()))
    places = ("What is certain", "New fault: description missing", "1 more missing file", "Practices that the text")
    assert sorted(places, key=page.index) == list(places)


def test_a_mean_is_of_each_skills_current_version(repo, client, project):
    current = [skill.snapshot.runs.get().overall for skill in project.artifacts.filter(is_gone=False)]
    page = client.get("/p/default/")
    assert (page.context["level"].runs, page.context["level"].mean) == (2, pytest.approx(sum(current) / 2))
    assert "help? Practices stated went from" in text(page)
    assert "Nothing to compare: the two hold different skills" in text(client.get("/p/default/versions/"))


def test_changes_to_agents_and_commands_are_pinned_once_and_go_with_their_upload(repo, ingest, client, project):
    assert ingest(repo, "--history")["changes"] == {"created": 0, "updated": 0, "unchanged": 4}
    stored = project.file_changes.order_by("occurred_at", "path").values_list("path", "action")
    go, reader = ".claude/commands/go.md", "agents/reader.md"
    assert list(stored) == [(go, "added"), (reader, "added"), (reader, "changed"), (go, "removed")]
    ingest(reports([], [], []))
    marks = client.get("/p/default/trends/").context["overall"].figure["layout"]["annotations"]
    assert any("2026-01-03: reader.md changed in" in mark.get("hovertext", "") for mark in marks)
    edits.undo(project.uploads.earliest("pk"))
    assert pins(project) == []


def test_a_repo_of_agents_alone_has_a_history(tmp_path, ingest):
    commit(samples.write(tmp_path / "repo", {"agents/reader.md": "Read."}), "2026-01-01")
    result = ingest(tmp_path / "repo", "--history")
    assert (result["changes"]["created"], result["problems"]) == (1, [])


def test_advice_about_a_skill_or_a_file_that_is_gone_is_folded_away(repo, ingest, cli):
    samples.write(repo, {"skills/tidy/a.py": "print()"})
    commit(repo, "2026-01-06")
    (repo / "skills/tidy/a.py").unlink()
    commit(repo, "2026-01-07")
    ingest(repo, "--history")
    gone = ("skills/old/SKILL.md", ".claude/commands/go.md:12", "skills/tidy/a.py")
    kept = ("agents/reader.md", "skills/tidy/new.py")
    ingest(reports([advice(f"Mend {file}", file=file) for file in gone + kept]))
    groups = {entry["title"]: entry["group"] for entry in cli("next", "--all", "--json").json}
    assert [groups[f"Mend {file}"] for file in gone + kept] == ["folded"] * 3 + ["one_off"] * 2


@pytest.mark.parametrize(("status", "broken"), [("shipped", "mop"), ("accepted", "tidy")])
def test_an_entry_is_of_the_skill_that_is_broken_now_whatever_was_done_before(repo, ingest, cli, status, broken):
    fix = {"fixed_at": day(5)} if status == "shipped" else {}
    changes.change(Topic.objects.get(title="Mend the frontmatter"), "ann", status=status, **fix)
    commit(samples.write(repo, {"skills/mop/SKILL.md": samples.skill_md("mop", "Mop up.")}), "2026-01-07")
    commit(samples.write(repo, {f"skills/{broken}/SKILL.md": f"---\nname: {broken}\n---\n\nRead.\n"}), "2026-01-09")
    ingest(repo, "--history")
    entry = cli("next", "--json").json[0]
    assert (entry["title"], entry["files"]) == ("Mend the frontmatter", [f"skills/{broken}/SKILL.md"])
    assert Topic.objects.get(pk=entry["id"]).file == entry["files"][0]


def test_a_button_never_sends_more_than_a_form_may_hold(ingest, client):
    ingest({f"skills/s{n}/SKILL.md": f"---\nname: s{n}\n---\n\nRead.\n" for n in range(201)})
    forms = client.get("/p/default/problems/").text.split("</form>")
    assert max(form.count('name="topic"') for form in forms) == 200
    assert any("Accept 200 of 201" in form for form in forms)
