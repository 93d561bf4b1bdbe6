"""People's own bugs and changes, and the `work` command."""

import json

import pytest

from dashboards.models import Topic
from tests import processes, samples
from tests.loop.helpers import day
from tests.pages.helpers import text
from tests.problems.helpers import FOUR_WAYS, advice, bug, reports, titles, topic


def measured(value, first, count):
    return reports(*[[]] * count, first=first, metrics=lambda n: {"retry_errors": value + n % 2})


@pytest.mark.parametrize(("kind", "verb"), [("bug", "resolve"), ("recommendation", "ship")])
def test_an_item_of_ones_own_is_listed_and_gets_a_verdict(ingest, cli, client, kind, verb):
    ingest(measured(9, 0, 5))
    added = cli("work", "add", kind, "Back off", "--measure", "retry_errors", "--better", "lower", "--json").json
    (entry,) = cli("next", "--json").json
    assert (entry["id"], entry["why"], len(entry["trend"])) == (added["id"], "Someone on the team added it.", 5)
    assert "Back off" in text(client.get(f"/p/default/{kind}s/"))
    assert cli("work", verb, added["id"], "--at", day(4).isoformat(), "--json").json["verdict"] == "too_few_runs"
    ingest(measured(0, 5, 5))
    assert "Verdict: Improved" in cli("work", "show", added["id"]).out and titles(cli) == []
    assert "Did it work? Improved" in text(client.get(added["url"]))
    assert "Improved Back off" in text(client.get("/p/default/"))


def test_it_joins_the_problem_of_its_metric_and_reports_in_its_words_join_it(ingest, cli):
    cli("work", "add", "recommendation", "Keep files", "--file", "fetch.py", "--measure", "sources_orphaned")
    ingest(reports([bug(*FOUR_WAYS[0])], [advice("Keep files.")]))
    (entry,) = cli("next", "--json").json
    assert (entry["runs"], entry["recommendations"]) == (2, [topic("Keep").pk])


def test_the_form_warns_of_a_misspelt_measure_and_refuses_a_second_copy(ingest, client):
    ingest(measured(9, 0, 1))
    typed = {"kind": "bug", "title": "Hangs", "measure": "retry_erors", "priority": 3}
    assert "No recent run has a number for retry_erors" in text(
        client.post("/p/default/topics/new/", typed, follow=True)
    )
    again = client.post("/p/default/topics/new/", typed | {"title": " hangs. "})
    assert f"already there, as bug {Topic.objects.get().pk}" in text(again) and "retry_erors" in again.text


def test_a_reported_bug_gets_a_verdict_once_its_measure_is_confirmed(ingest, cli, client):
    ingest(reports([bug(*FOUR_WAYS[0])], metrics={"sources_orphaned": 5}))
    assert cli("work", "resolve", topic("Five").pk, "--json").json["verdict"] == ""
    assert "Watch that, to get a verdict" in text(client.get(topic("Five").get_absolute_url()))
    client.post(f"/p/default/topics/{topic('Five').pk}/set/", {"better": "lower", "seen": 1})
    assert topic("Five").verdict == "too_few_runs"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("add", "task", "A"), "Add a bug or a recommendation"),
        (("add", "bug", "Two", "words"), "Quote words with spaces"),
        (("add", "bug", " "), "A title must have"),
        (("add", "bug", "A", "--file", "a.py"), "Only a recommendation has a file"),
        (("add", "bug", "A", "--better", "lower"), "Name the measure too"),
        (("ship", "x"), "is no id"),
        (("ship", "999999"), "has no bug or recommendation 999999"),
        (("ship", "ID", "--owner", "Bo"), "work ship takes no --owner"),
        (("ship", "ID", "--at", "2999-01-01"), "2999"),
        (("ship", "ID", "--commit", "HEAD"), "needs a git repo"),
        (("merge", "ID", "ID"), "only with another bug"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(ingest, cli, monkeypatch, tmp_path, arguments, cause):
    ingest(reports([bug("Slow")]))
    monkeypatch.chdir(tmp_path)
    before = list(Topic.objects.values())
    done = cli("work", *(before[0]["id"] if argument == "ID" else argument for argument in arguments))
    assert done.status == 2 and cause in done.err and list(Topic.objects.values()) == before


def test_the_commands_give_the_same_on_a_server_and_need_no_home_there(tmp_path):
    home, elsewhere = tmp_path / "home", tmp_path / "elsewhere"
    said = ([bug(*FOUR_WAYS[0]), advice("Keep files", "sources_orphaned")], [bug(*FOUR_WAYS[1])])
    processes.run(home, "ingest", samples.write(tmp_path / "runs", reports(*said)))
    token = processes.run(home, "token", "create", "ann", "--role", "editor").stdout.strip()
    with processes.serve(home, "--workers", "0") as server:

        def remote(*arguments):
            return json.loads(
                processes.run(elsewhere, *arguments, "--json", "--url", server.url, "--token", token).stdout
            )

        def local(*arguments):
            return json.loads(processes.run(home, *arguments, "--json").stdout)

        (entry,) = remote("next")
        change, (one, other) = str(entry["id"]), map(str, entry["bugs"])
        assert remote("work", "assign", change, "Bo")["owner"] == "Bo"
        assert remote("work", "ship", change, "--commit", "4e1a9c2")["commit"] == "4e1a9c2"
        assert remote("work", "merge", one, other)["runs"] == 2
        assert remote("work", "add", "bug", "Hangs", "--priority", "urgent", "--due", "2030-01-01")["priority"] == 1
        assert "EVALSITE_JUDGE_MODEL" in remote("work", "group")["error"]
        for arguments in (("next",), ("work", "list"), ("work", "show", change), ("work", "show", one)):
            assert remote(*arguments) == local(*arguments)
    assert not elsewhere.exists()
