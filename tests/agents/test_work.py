"""The agent as the one who works on the list, and who groups it."""

import json

import pytest

from dashboards.models import Decision, Topic
from dashboards.topics import changes, merging
from tests.ingest.helpers import counts
from tests.loop.helpers import runs, with_bugs


@pytest.fixture
def bugs(ingest):
    ingest(with_bugs(0, "The report lost its tables") | with_bugs(1, "Grids vanish from the write-up"))
    return list(Topic.objects.order_by("pk"))


def test_a_long_list_comes_in_short_pages(agent, ingest):
    ingest(with_bugs(0, *(f"{'a' * n} broke. {'word ' * 2000}" for n in range(1, 26))))
    first = agent("list_work")
    second = agent("list_work", offset=first["next_offset"])
    assert (len(first["items"]), len(second["items"]), second["next_offset"]) == (20, 5, None)
    assert len({item["id"] for item in first["items"] + second["items"]}) == 25
    run = agent("get_run", id=agent("list_runs")["items"][0]["id"])
    assert run["quoted"]["raised"][-1] == "… and 15 more"
    assert max(len(json.dumps(answer)) for answer in (first, run, agent("next_problems"))) < 20_000


def test_errors_say_what_to_do(agent, bugs):
    pk = bugs[0].pk
    assert "list_work give the ids" in agent.refusal("get_work", id=99999)
    assert "The tool takes id, status, owner" in agent.refusal("update_work", id=pk, assignee="me")
    assert "git rev-parse HEAD" in agent.refusal("update_work", id=pk, status="shipped", commit="main")
    assert "one of open, resolved, ignored" in agent.refusal("update_work", id=pk, status="in_progress")
    assert "'reflect'" in agent.refusal("list_runs", rubric="reflection")
    assert "Write KEY=VALUE" in agent.refusal("compare_versions", base="abc", new="def")


def test_a_refused_change_stores_no_comment_and_either_word_records_a_fix(agent, bugs):
    agent.refusal("update_work", id=bugs[0].pk, comment="Done.", status="shipped", fixed_at="2999-01-01")
    assert not bugs[0].events.exists()
    fixed = agent("update_work", id=bugs[0].pk, comment="Done.", status="shipped", commit="abc1234")
    assert (fixed["status"], agent("get_work", id=bugs[0].pk)["quoted"]["latest_events"][0]) == (
        "resolved",
        "editor: Done.",
    )
    assert "as bug" in agent.refusal("add_work", kind="bug", title=bugs[1].title)


def test_a_merge_is_recorded_and_can_be_undone_and_made_again(agent, bugs):
    ruling = {"id": bugs[1].pk, "match": bugs[0].pk, "reason": "Both lose tables."}
    merged = agent("merge_work", **ruling)
    assert (merged["outcome"], agent("next_problems")["items"][0]["runs"]) == ("merged", 2)
    assert list(Decision.objects.values_list("author", "reason")) == [("agent:editor", "Both lose tables.")]
    assert agent("merge_work", **ruling)["outcome"] == "unchanged"
    assert "merged_into" not in agent("undo_decision", decision=merged["decisions"][0]["id"])
    assert agent("list_work")["count"] == 2
    assert agent("merge_work", **ruling, is_repeat=False)["outcome"] == "moved"
    assert (agent("list_work")["count"], agent("next_problems")["count"]) == (2, 1)


def test_what_has_been_ruled_on_is_no_longer_ungrouped(agent, bugs):
    agent("merge_work", id=bugs[0].pk, match=None, reason="It is the first.")
    assert [item["id"] for item in agent("list_work", ungrouped=True)["items"]] == [bugs[1].pk]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("ruling", ["rejected", "undone"])
def test_an_agent_never_overrides_a_person(agent, bugs, ruling, order):
    if ruling == "rejected":
        merging.reject(bugs[0], [bugs[1]], "ann")
        assert "A person made" in agent.refusal("undo_decision", decision=Decision.objects.get().pk)
    else:
        agent("merge_work", id=bugs[1].pk, match=bugs[0].pk, reason="Alike.")
        merging.undo(Decision.objects.get(), "ann")
    one, other = bugs[::order]
    assert agent("merge_work", id=one.pk, match=other.pk, reason="Alike.")["outcome"] == "held_back"
    assert agent("next_problems")["count"] == 2


def test_a_bug_that_gives_a_known_id_joins_it_and_can_regress_it(ingest, bugs):
    changes.change(bugs[0], "ann", status="resolved", fixed_at=bugs[0].project.runs.latest("occurred_at").occurred_at)
    report = runs([7], 5, bugs=[{"description": "No tabular data survives", "known_id": f"#{bugs[0].pk}"}])
    assert (counts(ingest(report)), counts(ingest(report))) == ((1, 0, 0), (0, 0, 1))
    assert (Topic.objects.count(), Topic.objects.get(pk=bugs[0].pk).state) == (2, "regressed")
    assert "gives this bug's id" in bugs[0].events.get(field="known_id").text
    assert merging.split(bugs[0].wordings.latest("pk"), "ann").title == "No tabular data survives"


def test_a_reports_own_numbering_and_another_projects_ids_join_nothing(ingest, bugs):
    ingest(runs([7], 5, bugs=[{"description": "Searches time out", "id": bugs[0].pk}]))
    ingest(runs([7], 6, bugs=[{"description": "It is slow", "known_id": bugs[0].pk}]), "--project", "other")
    assert (Topic.objects.count(), bugs[0].wordings.count()) == (4, 1)
    assert "found no bug" in Topic.objects.get(title="It is slow").events.get().text


def test_an_exports_known_ids_are_not_followed(ingest, cli, bugs):
    ingest(runs([7], 6, bugs=[{"description": "It is slow", "known_id": bugs[0].pk}]), "--project", "other")
    assert ingest({"runs.json": cli("export", "--project", "other").out})["created"] == 1
    assert bugs[0].wordings.count() == 1


def test_a_comparison_says_when_another_suite_got_worse(agent, ingest):
    def table(*scores):
        return "case,score\n" + "".join(f"c{number},{score}\n" for number, score in enumerate(scores))

    ingest({"billing.csv": table(1, 1, 1, 1), "support.csv": table(0.9, 0.8, 0.9, 1)}, "--label", "commit=a")
    ingest({"billing.csv": table(1, 1, 1, 1), "support.csv": table(0.1, 0.2, 0.2, 0.3)}, "--label", "commit=b")
    series = agent("next_problems")["items"][0]["quoted"]["series"]
    assert agent("compare_versions", base="commit=a", new="commit=b", **series)["verdict"] == "worse"
    other = agent("compare_versions", base="commit=a", new="commit=b", subject="billing")
    assert (other["verdict"], other["quoted"]["other_series"]) == ("unclear", [series | {"verdict": "worse"}])
    assert "Do not record it" in other["next"]
