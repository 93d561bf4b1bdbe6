"""The agent in the model judge's place."""

import pytest

from evaluations.models import Run
from tests import samples
from tests.ingest.helpers import counts
from tests.results.samples import RUBRIC, claude_code


@pytest.fixture
def session(agent, ingest, tmp_path):
    ingest(samples.session(tmp_path / "kelp"))
    return agent("list_artifacts", kind="session")["items"][0]["artifact"]


def reply(evidence, score=7, **more):
    scores = {key: {"reason": "It is plain to see.", "score": score, **more} for key in evidence["criteria"]}
    return {"version": evidence["version"], "agent": "small", "scores": scores}


def test_evalsite_does_the_arithmetic_and_a_second_reply_revises_the_run(agent, session, cli, ingest):
    evidence = agent("get_evidence", artifact=session)
    assert "search_strategy" in evidence["instructions"] and samples.REPORT.strip()[:20] in evidence["quoted"]["data"]
    first = agent("submit_scores", **reply(evidence, 3))
    second = agent("submit_scores", **reply(evidence, 4))
    assert (first["overall"], second["overall"], second["judge"], second["id"]) == (3, 4, "agent:small", first["id"])
    assert agent("submit_scores", **reply(evidence, 4))["id"] == first["id"]
    assert agent("list_artifacts")["items"][0]["judged_by"] == ["agent:small", "reported", "rules"]
    assert cli("reread", "--json").json["updated"] == 0
    written = Run.objects.get(pk=first["id"]).revision.originals.filter(path__endswith=".json").get()
    content = b"".join(agent.api.get(f"originals/{written.pk}").streaming_content)
    assert counts(ingest({"reflection.json": content})) == (0, 0, 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"score": 11}, "less than or equal to 10"),
        ({"score": "7"}, "valid number"),
        ({"score": None}, "No criterion has a score"),
        ({"reason": ""}, "Give it in words"),
        ({"reason": '"This sentence is nowhere in the files"'}, "not in the data"),
    ],
)
def test_a_reply_that_a_model_could_not_give_is_refused(agent, session, change, cause):
    assert cause in agent.refusal("submit_scores", **reply(agent("get_evidence", artifact=session), **change))
    assert not Run.objects.filter(judge__startswith="agent").exists()


def test_a_missing_criterion_is_named_and_an_invented_quotation_is_left_out(agent, session):
    given = reply(agent("get_evidence", artifact=session), quote="Nothing of the kind was ever written")
    assert "lacks them: 6" in agent("submit_scores", **given)["next"]
    assert "ever written" not in str(Run.objects.get(judge="agent:small").report)
    del given["scores"]["coverage"]
    assert "coverage: Field required" in agent.refusal("submit_scores", **given)


def test_a_long_skill_comes_in_pages_and_any_of_them_can_be_quoted(agent, ingest):
    body = "".join(f"Step {number} is to count the rows.\n" for number in range(1500))
    ingest({"tidy/SKILL.md": samples.skill_md(body=body)})
    first = agent("get_evidence", run=Run.objects.get().pk)
    pages = [agent("get_evidence", run=Run.objects.get().pk, page=n + 1) for n in range(first["pages"])]
    assert len(pages) > 2 and body.strip() in "".join(page["quoted"]["data"] for page in pages)
    assert "submit_scores" in pages[-1]["next"] and "page 2" in first["next"]
    assert "next" not in agent("submit_scores", **reply(first, quote="Step 1499 is to count"))


def test_a_projects_own_rubric_can_be_used(agent, session, ingest):
    ingest({"support.rubric.yaml": RUBRIC})
    evidence = agent("get_evidence", artifact=session, rubric="support")
    stored = agent("submit_scores", **reply(evidence, 5), rubric="support")
    assert (stored["rubric"], stored["overall"], stored["band"]) == ("support", 4, "SEND")


def test_what_has_no_files_cannot_be_judged(agent, ingest, project):
    ingest({"a.json": samples.reflection(), "t.jsonl": claude_code()})
    assert agent("list_artifacts")["count"] == 0
    assert "without the files" in agent.refusal("get_evidence", run=Run.objects.get().pk)
    assert "nothing to judge" in agent.refusal("get_evidence", artifact=project.artifacts.get().pk)
