from dashboards.models import Decision, Topic
from dashboards.topics.lists.clusters import clusters
from tests.pages.helpers import text
from tests.problems.helpers import bug, reports, session_losing_files, topic

THROTTLED = (
    "The scholarly index rate-limited searches and the client did not back off.",
    "Searches were rate-limited by the scholarly index; the client has no back-off.",
    "No back-off when the scholarly index rate-limits the client's searches.",
    "The client is rate-limited by the scholarly index on parallel searches.",
)
PAIR = ("The summary table is misaligned in print.", "In print, a misaligned table ruins things.")


def test_a_whole_cluster_is_merged_less_what_is_unticked_and_undone_as_one(ingest, cli, client):
    ingest(reports(*([bug(words)] for words in PAIR + THROTTLED)))
    cli("rebuild")
    page = client.get("/p/default/bugs/triage/")
    seed, offered = page.context["current"]["topic"], [card["topic"] for card, _ in page.context["candidates"]]
    assert {one.title for one in (seed, *offered)} == set(THROTTLED) and page.text.count(" checked>") == 3
    address, ids = f"/p/default/topics/{seed.pk}/decide/", [one.pk for one in offered]
    assert "Nothing was merged" in text(client.post(address, {"offered": ids}, follow=True))
    client.post(address, {"offered": ids, "merge": ids[:2], "done": "yes"})
    assert cli("next", "--json").json[0]["runs"] == 3
    assert Decision.objects.get(action="reject").others.get() == offered[2]
    last = client.get("/p/default/bugs/triage/").context["last"]
    client.post(address, {"undo": ",".join(str(decision.pk) for decision in last)})
    assert not Decision.objects.exists() and Topic.objects.filter(merged_into=None, triaged=False).count() == 6


def test_none_of_these_wins_over_the_ticks(ingest, client):
    ingest(reports([bug(PAIR[0])], [bug(PAIR[1])]))
    other = topic("ruins").pk
    client.post(f"/p/default/topics/{topic('summary').pk}/decide/", {"offered": other, "merge": other, "reject": other})
    assert [decision.action for decision in Decision.objects.all()] == ["reject"]


def test_no_cluster_holds_two_findings_of_the_rules(ingest, cli, project, tmp_path):
    reported = bug("A source marked as downloaded failed to download, so got no note, and no content file is on disk.")
    ingest(session_losing_files(tmp_path / "s", 0, bugs=[reported]))
    cli("rebuild")
    by_rules = set(Topic.objects.filter(kind="bug", series__judge="rules").values_list("pk", flat=True))
    offered = [{seed, *(one.topic for one in cluster)} for seed, cluster in clusters(project, "bug")]
    assert len(by_rules) > 2 and offered and all(len(ids & by_rules) == 1 for ids in offered)
