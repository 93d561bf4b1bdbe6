"""Twins of the tests on the reference corpus, on the demo's synthetic files."""

from random import Random

import pytest

from dashboards.demo import others, sessions
from evaluations.models import Run
from tests import samples
from tests.ingest.helpers import counts
from tests.loop.helpers import START


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root, chance = tmp_path_factory.mktemp("synthetic"), Random(2)
    written = [*list(sessions.write(root, START, chance))[::6], *others.write(root, START, chance)]
    return [folder for folder, _ in written]


def test_sessions_and_reports_are_stable_once_stored(cli, project, folders):
    created = cli("ingest", *folders, "--json").json["created"]
    assert set(Run.objects.values_list("rubric", flat=True)) == set(project.rubrics) - {"checks"}
    assert cli("reread", "--json").json == {"updated": 0, "unchanged": created, "problems": []}
    assert counts(cli("ingest", *folders, "--json").json) == (0, 0, created)


def test_reading_changes_no_file(cli, folders):
    for folder in folders:
        before = samples.files_of(folder)
        answer = cli("inspect", folder, "--json").json
        assert (bool(answer["runs"]), answer["problems"]) == (True, []), folder.name
        assert samples.files_of(folder) == before


def test_a_skill_collection_is_listed_whole_and_gives_no_runs(inspect, tmp_path):
    files = {f"repo/{place}/s{n}/SKILL.md": samples.skill_md(f"s{n}") for n in range(4) for place in ("a", "b/skills")}
    files["repo/odd/SKILL.md"] = "It has no frontmatter."
    answer = inspect(samples.write(tmp_path, {"repo.zip": samples.zipped(files)}) / "repo.zip")
    assert (len(answer["skills"]), answer["runs"], answer["problems"]) == (9, [], [])
