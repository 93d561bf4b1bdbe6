import pytest

from tests.versions.helpers import TOPICS, raised, version

AGAINST = ("gate", "--against", "commit=aaa1111")


@pytest.mark.parametrize(
    ("gains", "status", "opening"),
    [
        ((1, 1.2, 0.8, 1, 1), 0, "Better on 5 of 5"),
        ((0.5, -0.5, 0.2, -0.1, 0), 0, "No clear change"),
        ((-1, -1.2, -0.8, -1, -1), 1, "Worse on 5 of 5"),
        ((1,), 1, "Too few runs"),
    ],
)
def test_it_fails_on_worse_and_on_too_few(ingest, cli, gains, status, opening):
    ingest(version(TOPICS, commit="aaa1111"))
    ingest(version(raised(gains), commit="bbb2222"))
    outcome = cli(*AGAINST)
    assert (outcome.status, outcome.out.split("\n\n")[2].startswith(f"**{opening}")) == (status, True), outcome.out
    # It replaces the usual checks, which a Poor run would fail.
    assert [check["name"] for check in cli(*AGAINST, "--json").json["checks"]] == ["against"]


def test_the_comment_lists_the_cases_that_got_worse_as_text(ingest, cli):
    topics = {"a | b `@team`": 7, "kelp": 7, "sleep": 7}
    ingest(version(topics, commit="aaa1111"))
    ingest(version(raised((-2, -0.5, 1), topics), commit="bbb2222"))
    rows = cli(*AGAINST).out.split("| Case that got worse")[1].split("\n\n")[0].splitlines()[2:]
    assert rows == ["| `a ¦ b '@\u200bteam'` | 7.0 | 5.0 | -2.0 |", "| `kelp` | 7.0 | 6.5 | -0.5 |"]


def test_of_an_upload_with_several_versions_the_latest_is_judged(ingest, cli):
    files = version(TOPICS, commit="aaa1111") | version(raised([1] * 5), commit="bbb2222")
    ingest(files | version(raised([-1] * 5), commit="ccc3333"))
    result = cli(*AGAINST, "--json").json
    assert (result["passed"], result["comparisons"][0]["new"]) == (False, "commit=ccc3333")
    assert cli(*AGAINST, "--label", "commit=bbb2222").status == 0


def test_a_base_with_no_runs_fails_and_says_why(two_versions, cli):
    outcome = cli("gate", "--against", "commit=ccc3333")
    assert (outcome.status, "No run has commit=ccc3333" in outcome.out) == (1, True)


def test_a_version_is_not_gated_against_itself(two_versions, cli):
    outcome = cli("gate", "--against", "commit=bbb2222")
    assert (outcome.status, "Upload the new version first" in outcome.out) == (1, True)


def test_a_model_can_be_gated_against_another(ingest, cli):
    ingest(version(TOPICS, model="large"))
    ingest(version(raised([-1] * 5), model="small"))
    assert "Worse on 5 of 5" in cli("gate", "--against", "model=large").out


def test_one_case_can_be_gated(two_versions, cli):
    assert [cli("gate", "--min-score", 8, "--case", case).status for case in ("KELP", "sleep")] == [0, 1]
