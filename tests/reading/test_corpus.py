"""The reference corpus, through the commands."""

import json
import shutil
import zipfile

import pytest

from tests import samples


def cases(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8")).items()


def comparable(key, value):
    if key == "audit":
        return sorted(item["code"] if isinstance(item, dict) else item for item in value)
    if key in ("bugs", "recommendations") and isinstance(value, list):
        return len(value)
    return sorted(value) if isinstance(value, list) else value


def assert_includes(found, expected, case):
    wanted = {key: comparable(key, value) for key, value in expected.items()}
    assert {key: comparable(key, found[key]) for key in expected} == wanted, case


def test_reports(cli, corpus):
    folder = corpus / "reports"
    before = samples.files_of(folder)
    for name, expected in cases(folder):
        outcome = cli("inspect", folder / name, "--json")
        assert len(outcome.json["runs"]) == len(expected), name
        assert (outcome.status, bool(outcome.json["problems"])) == ((0, False) if expected else (2, True)), name
        for run, wanted in zip(outcome.json["runs"], expected, strict=True):
            assert_includes(run, wanted, name)
    assert samples.files_of(folder) == before


def test_sessions(cli, corpus, tmp_path):
    for name, expected in cases(corpus / "sessions"):
        with zipfile.ZipFile(corpus / "sessions" / name) as archive:
            archive.extractall(tmp_path / name)
        directory = next((tmp_path / name).rglob("state.db")).parent
        before = samples.files_of(directory)
        assert_includes(cli("metrics", directory).json["metrics"], expected["metrics"], name)
        runs = cli("inspect", directory, "--json").json["runs"]
        assert len(runs) == bool(expected.get("run")), name
        for run in runs:
            assert_includes(run, expected["run"], name)
        assert samples.files_of(directory) == before, name


def test_research_reports(cli, corpus, tmp_path):
    for name, expected in cases(corpus / "research-reports"):
        shutil.copyfile(corpus / "research-reports" / name, tmp_path / "report.md")
        before = samples.files_of(tmp_path)
        assert_includes(cli("metrics", tmp_path).json["metrics"], expected, name)
        assert samples.files_of(tmp_path) == before


@pytest.mark.parametrize(("name", "count"), [("superpowers", 14), ("fth-skills", 52), ("oddities", 15)])
def test_skill_archives(cli, corpus, name, count):
    found = cli("inspect", corpus / "skills" / f"{name}.zip", "--json").json
    assert (len(found["skills"]), found["runs"], found["problems"]) == (count, [], [])
