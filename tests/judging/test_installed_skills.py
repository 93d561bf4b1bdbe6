"""Which of the skills under the plugins folder count as installed."""

import json

import pytest

from evaluations.readers.skills.installed import discover_skills
from tests import samples

FOLDERS = {
    "current": "cache/shop/tidy/2.0",
    "stale": "cache/shop/tidy/1.0",
    "removed": "cache/shop/gone/1.0",
    "elsewhere": "cache/shop/other/1.0",
    "here": "cache/shop/local/1.0",
    "offered": "marketplaces/shop/plugins/tidy",
    "synced": "synced/notes",
    "binned": ".trash/notes",
}


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    top, project = tmp_path / ".claude/plugins", tmp_path / "project"
    samples.write(top, {f"{path}/skills/{name}/SKILL.md": samples.skill_md(name) for name, path in FOLDERS.items()})
    (top / FOLDERS["stale"] / ".orphaned_at").write_text("1")
    installs = {
        "tidy@shop": [{"scope": "user", "installPath": str(top / FOLDERS["current"])}],
        "other@shop": [{"scope": "project", "projectPath": "/other", "installPath": str(top / FOLDERS["elsewhere"])}],
        "local@shop": [{"scope": "local", "projectPath": str(project), "installPath": str(top / FOLDERS["here"])}],
    }
    (top / "installed_plugins.json").write_text(json.dumps({"version": 2, "plugins": installs}))
    project.mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(project)
    return top


def names():
    return {skill.path.name for skill in discover_skills().skills}


def test_only_installed_plugins_are_evaluated_and_the_rest_are_named(cli, plugins):
    result = cli("evaluate", "skill", "--json")
    assert {run["name"] for run in result.json["runs"]} == {"current", "here", "synced"}
    assert result.err.count("Passed over") == 5
    reasons = {problem.path: problem.message for problem in discover_skills().left_out}
    assert reasons[str(plugins / FOLDERS["stale"])] == "1 skill in a stale copy of a plugin."
    assert "not installed" in reasons[str(plugins / FOLDERS["removed"])]
    assert "another project" in reasons[str(plugins / FOLDERS["elsewhere"])]


def test_the_first_format_of_the_record(plugins):
    installs = {"tidy@shop": {"installPath": str(plugins / FOLDERS["offered"])}}
    (plugins / "installed_plugins.json").write_text(json.dumps({"version": 1, "plugins": installs}))
    assert names() == {"offered", "synced"}


@pytest.mark.parametrize("record", [None, "{", "[]", '{"plugins": {"a": [1]}}'])
def test_with_no_readable_record_the_markers_decide(plugins, record):
    path = plugins / "installed_plugins.json"
    path.write_text(record) if record else path.unlink()
    assert names() == {"current", "removed", "elsewhere", "here", "synced"}
    assert [note.path for note in discover_skills().notes] == ([str(path)] if record else [])


def test_a_catalogue_skill_that_another_agent_links_to_is_installed(plugins, tmp_path):
    (tmp_path / ".codex/skills").mkdir(parents=True)
    (tmp_path / ".codex/skills/offered").symlink_to(plugins / FOLDERS["offered"] / "skills/offered")
    assert "offered" in names()
