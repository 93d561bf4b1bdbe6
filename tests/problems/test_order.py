"""The order of Fix first, what a fix does to it, and the plan that is made from it."""

from datetime import date
from itertools import product

from dashboards.models import Topic
from dashboards.topics import changes, merging
from evaluations.services import edits
from tests import samples
from tests.loop.helpers import day
from tests.pages.helpers import text
from tests.problems.helpers import FOUR_WAYS, advice, bug, reports, titles, topic

WORDS = ["".join(letters) for letters in product("bdfgk", "aeiou", "lmnr")]


def entries(cli, *options):
    return {entry["title"]: entry for entry in cli("next", "--json", *options).json}


def test_priority_then_due_dates_then_regressions_then_runs_then_points(ingest, cli):
    always = [bug("Wide"), bug("Minor")]
    twice = [advice("Cheap", "sources_orphaned"), advice("Costly", "gaps_open"), bug("Back")]
    ingest(reports([*always, bug("Once"), bug("Urgent"), bug("Due")], always + twice, always + twice))
    changes.change(topic("Back"), "a", status="resolved", fixed_at=day(1))
    changes.change(topic("Urgent"), "a", priority=1)
    changes.change(topic("Minor"), "a", priority=4)
    changes.change(topic("Due"), "a", due=date(2026, 2, 1))
    listed = entries(cli)
    assert list(listed) == ["Urgent", "Due", "Back", "Wide", "Costly", "Cheap", "Minor", "Once"]
    assert listed["Due"]["why"] == "It is overdue since 2026-02-01. Seen in 1 of 3 recent sessions."
    assert listed["Back"]["why"].startswith("It is back after the fix of 2026-01-02.")
    assert listed["Costly"]["why"] == "Seen in 2 of 3 recent sessions, with up to 0.7 points at stake in Coverage."
    assert (listed["Once"]["group"], listed["Once"]["recurring"]) == ("one_off", False)


def test_what_the_last_ten_runs_lack_is_folded_away_unless_it_is_urgent(ingest, cli, client):
    ingest(reports([bug("Old"), bug("Vital"), bug("Rare")], *[[bug("Now")]] * 9, [bug("Rare")]))
    changes.change(topic("Vital"), "a", priority=1)
    listed = entries(cli)
    assert list(listed) == ["Vital", "Now", "Rare"] and listed["Vital"]["evidence"][0]["name"] == "day-0"
    assert (listed["Rare"]["runs"], listed["Rare"]["of"], listed["Rare"]["recurring"]) == (1, 10, True)
    assert "1 folded away" in cli("next").err and "1 folded away" in text(client.get("/p/default/"))
    assert entries(cli, "--all")["Old"]["group"] == "folded"
    assert "Not seen in the last 10 runs" in text(client.get("/p/default/problems/?folded=yes"))


def test_each_subject_has_its_own_last_ten_and_excluded_runs_count_for_nothing(ingest, cli, project):
    ingest(reports([bug("Of the writer")]), "--subject", "writer")
    ingest(reports([bug("Mistaken")], *[[]] * 9, first=1), "--subject", "reader")
    edits.set_excluded(project, project.runs.filter(name="day-1"), True)
    assert [(title, entry["of"]) for title, entry in entries(cli).items()] == [("Of the writer", 1)]


def test_next_gives_twenty_and_the_plan_all_that_is_urgent(ingest, cli):
    ingest(reports([bug(f"It chokes on {word}") for word in WORDS[:40]]))
    Topic.objects.filter(pk__in=Topic.objects.order_by("-pk").values("pk")[:30]).update(priority=1)
    assert [len(titles(cli, *options)) for options in ((), ("--limit", 3), ("--all",))] == [20, 3, 40]
    plan = cli("plan", "--json").json
    assert (len(plan["problems"]), plan["left_out"]) == (30, 10)
    assert plan["markdown"].count("**Priority:** urgent") == 30 and "10 problems further down" in plan["markdown"]
    assert cli("next", "--limit", 0).status == 2


def test_shipping_one_change_moves_the_others_down_until_the_problem_recurs(ingest, cli, client):
    changes_asked = [advice("Check downloads", "sources_orphaned"), advice("Write first", "sources_orphaned")]
    ingest(reports([bug(*FOUR_WAYS[0])], [*changes_asked, bug("Slow")], [bug(*FOUR_WAYS[1]), bug("Slow")]))
    lost = FOUR_WAYS[0][0]
    assert titles(cli) == [lost, "Slow"]
    cli("work", "assign", topic("Write first").pk, "Bo")
    cli("work", "ship", topic("Check").pk, "--at", day(2).isoformat())
    assert titles(cli) == ["Slow", lost] and entries(cli)[lost]["may_be_covered"]
    assert (topic("Write first").status, topic("Check").owner) == ("proposed", None)
    assert "May be covered" in text(client.get("/p/default/recommendations/"))
    plan = cli("plan").out
    assert plan.index("### 1. Slow") < plan.index("## May be covered") < plan.index("may be covered): Write first")
    ingest(reports([], [bug(*FOUR_WAYS[2])], first=3))
    assert titles(cli) == [lost, "Slow"] and entries(cli)[lost]["regressed"]
    assert "May be covered" not in text(client.get("/p/default/recommendations/"))


def test_a_resolved_bug_that_returns_in_other_words_may_be_back(ingest, cli, client):
    old = "The scholarly index rate-limited searches and the client did not back off."
    new = "Searches were rate-limited by the scholarly index; the client has no back-off."
    ingest(reports([bug(old), bug("Slow")], [bug("Slow"), bug("A table is misaligned.")]))
    changes.change(topic("did not back"), "a", status="resolved", fixed_at=day(5))
    ingest(reports([bug(new)], first=3))
    assert not entries(cli)[new]["may_be_back"]
    ingest(reports([bug(new)], first=6))
    assert titles(cli)[0] == new and entries(cli)[new]["may_be_back"]
    cli("rebuild")
    assert text(client.get("/p/default/bugs/")).count("May be back") == 2
    assert "May be back" in text(client.get(topic("did not back").get_absolute_url()))
    merging.reject(topic("did not back"), [topic("no back-off")], "a")
    assert not entries(cli)[new]["may_be_back"]


def test_a_resolved_bug_whose_metric_is_named_again_is_a_regression(ingest, cli):
    ingest(reports([bug(*FOUR_WAYS[0]), bug("Slow")], [bug("Slow")]))
    changes.change(topic("Five"), "a", status="resolved", fixed_at=day(1))
    assert titles(cli) == ["Slow"]
    ingest(reports([bug(*FOUR_WAYS[2])], first=2))
    assert [entry["regressed"] for entry in entries(cli).values()] == [True, False]
    assert cli("work", "show", topic("Five").pk, "--json").json["mark"]["name"] == "may_be_back"


def test_the_plan_covers_every_judge_and_rubric_and_says_how_to_record_a_fix(ingest, cli, tmp_path, settings):
    settings.PUBLIC_URL = "https://evalsite.example.org"
    ingest(samples.session(tmp_path / "kelp", graded=samples.reflection(bugs=[bug("Reported")])))
    ingest({"verdict.log": samples.sprint_verdict("REJECTED")})
    plan = cli("plan", "--json").json
    assert plan["problems"] == cli("next", "--json").json
    pk = topic("Reported").pk
    expected = ("The menu covers", "Refuse a draft", f"**Bug {pk}**", f"example.org/p/default/problems/{pk}/")
    assert all(words in plan["markdown"] for words in (*expected, "evalsite work ship ID --commit HEAD"))
    narrowed = cli("plan", "--rubric", "reflect", "--judge", "reported").out
    assert "Refuse a draft" in narrowed and "The menu covers" not in narrowed


def test_the_weakest_criterion_is_the_one_that_costs_most_points(ingest, cli, client):
    ingest({"a.json": samples.reflection((9, 9, 6, 9, 9, 1))})
    assert "Weakest criterion: Coverage. Its mean of 6.0 costs 1.00 points" in text(client.get("/p/default/"))
    assert "criteria\n\n- **Coverage**, mean 6.0, which costs 1.00 points" in cli("plan").out
    ingest({"b.json": samples.reflection((9, 9, 6, 9, 9, 1), (0.1, 0.1, 0.1, 0.1, 0.1, 0.5), name="b")})
    assert "Weakest criterion: Infrastructure" in text(client.get("/p/default/"))


def test_a_reworded_bug_is_neither_new_nor_gone_in_a_version(ingest, client):
    ingest(reports([bug(*FOUR_WAYS[0]), bug("Slow")]), "--label", "commit=a")
    ingest(reports([bug(*FOUR_WAYS[1])], first=1), "--label", "commit=b")
    page = text(client.get("/p/default/versions/"))
    assert "Slow" in page and "Five papers" not in page and "rows point" not in page


def test_a_shipped_change_that_reports_ask_for_again_is_back(ingest, cli, client):
    ingest(reports([advice("Retry searches")]))
    changes.change(topic("Retry"), "a", status="shipped", fixed_at=day(1))
    assert titles(cli) == []
    ingest(reports([advice("Retry searches")], first=2))
    assert entries(cli)["Retry searches"]["regressed"] and "Reopen" in text(client.get("/p/default/"))


def test_nothing_is_covered_that_an_undated_report_has_since_or_that_was_added_after_the_fix(ingest, cli):
    ingest(reports([bug(*FOUR_WAYS[0]), advice("Check downloads", "sources_orphaned")]))
    changes.change(topic("Check"), "a", status="shipped", fixed_at=day(1))
    added = cli("work", "add", "bug", "Lost again", "--measure", "sources_orphaned", "--json").json
    assert (added["mark"], [entry["group"] for entry in entries(cli).values()]) == (None, ["first"])
    changes.change(topic("Lost again"), "a", status="ignored")
    assert [entry["group"] for entry in entries(cli).values()] == ["covered"]
    ingest({"undated.json": samples.reflection(bugs=[bug(*FOUR_WAYS[1])])})
    assert [(entry["group"], entry["regressed"]) for entry in entries(cli).values()] == [("first", False)]


def test_one_low_member_does_not_lower_its_problem(ingest, cli):
    ingest(reports([bug(*FOUR_WAYS[0]), advice("Tidy", "sources_orphaned")]))
    changes.change(topic("Tidy"), "a", priority=4)
    assert [entry["priority"] for entry in entries(cli).values()] == [3]


def test_urgent_work_is_planned_before_there_is_any_run(project, cli):
    cli("work", "add", "bug", "Hangs", "--priority", "urgent")
    assert "### 1. Hangs" in cli("plan").out
