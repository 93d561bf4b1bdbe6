import pytest

from tests.ingest.helpers import counts


@pytest.mark.parametrize(("name", "number"), [("superpowers", 14), ("fth-skills", 52), ("oddities", 15)])
def test_skill_collections_are_listed_whole_and_give_no_runs(inspect, corpus, name, number):
    answer = inspect(corpus / "skills" / f"{name}.zip")
    assert (len(answer["skills"]), answer["runs"], answer["problems"]) == (number, [], [])


def test_sessions_and_reports_are_stable_once_stored(cli, project, corpus):
    paths = (corpus / "sessions", corpus / "reports")
    created = cli("ingest", *paths, "--json").json["created"]
    assert cli("reread", "--json").json == {"updated": 0, "unchanged": created, "problems": []}
    assert counts(cli("ingest", *paths, "--json").json) == (0, 0, created)
    assert created > 0
