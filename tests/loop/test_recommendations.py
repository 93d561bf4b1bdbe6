import re
from urllib.parse import parse_qs, urlsplit

import pytest

from dashboards.github import repository_url
from dashboards.models import Topic
from dashboards.topics import changes, merging, owners
from dashboards.topics.fixes import verdicts
from tests import samples
from tests.loop.helpers import day, runs
from tests.pages.helpers import text

ADVICE = {"title": "Check downloads", "file": "tools/agents/fetch.md", "metric_to_watch": "sources_orphaned"}
OTHER = {"title": "Shorten the brief", "file": "SKILL.md", "desired_behavior": "Five lines & no more"}


@pytest.fixture
def topic(ingest):
    """Raised on days 8 to 11 of twelve, each with five or more orphans."""
    advice = lambda n: [ADVICE, OTHER] if n >= 8 else []  # noqa: E731
    ingest(runs([6] * 12, metrics=lambda n: {"sources_orphaned": 5 + n % 3}, recommendations=advice))
    return Topic.objects.get(title=ADVICE["title"])


def form_of(client, topic):
    """The edit form as a browser would send it."""
    response = client.get(topic.get_absolute_url())
    shown = {field.name: "" if field.value() is None else field.value() for field in response.context["form"]}
    return shown | dict(re.findall(r'name="(seen|initial-\w+)"(?: value="([^"]*)")?', response.text))


def test_a_fix_goes_from_too_few_runs_to_improved(client, ingest, topic):
    client.post(
        topic.get_absolute_url(), form_of(client, topic) | {"status": "shipped", "fixed_at": "2026-01-12T18:00"}
    )
    seen = []
    for number in range(12, 15):
        ingest(runs([6], number, metrics={"sources_orphaned": 0}))
        seen.append(Topic.objects.get(pk=topic.pk).verdict)
    assert seen == ["too_few_runs", "too_few_runs", "improved"]
    assert "Improved Check downloads" in text(client.get("/p/default/"))
    assert changes.change(topic, "a", better="higher").verdict == "worse"
    assert changes.change(topic, "a", measure="coverage").verdict == "not_shown"
    assert changes.change(topic, "a", status="accepted").verdict == ""


def test_the_baseline_follows_dates_and_leaves_out_the_prompting_run(ingest, topic):
    def baseline():
        topic.refresh_from_db()
        return [point.run.name for point in verdicts.watch(topic, topic.fixed_at).before]

    changes.change(topic, "a", status="shipped", fixed_at=day(20))
    expected = [f"day-{n}" for n in range(1, 12) if n != 8]
    assert baseline() == expected
    ingest(runs([6], 21, metrics={"sources_orphaned": 0}))
    assert baseline() == expected
    ingest(runs([6], 15, metrics={"sources_orphaned": 0}))
    assert baseline() == [*expected[1:], "day-15"]


def test_a_run_with_only_the_day_of_the_fix_is_on_neither_side(ingest, topic):
    ingest({"r.json": samples.reflection(date="2026-01-21", metrics={"sources_orphaned": 0})})
    watch = verdicts.watch(topic, day(20))
    assert (watch.before[-1].run.name, watch.after, watch.undated) == ("day-11", [], 1)


def test_a_fix_cannot_be_dated_in_the_future(client, topic):
    future = form_of(client, topic) | {"status": "shipped", "fixed_at": "2150-01-01T00:00"}
    assert "in the future" in text(client.post(topic.get_absolute_url(), future))


def test_a_merge_keeps_a_shipment_and_what_only_the_other_had(topic):
    changes.change(topic, "a", status="shipped", pull_request="https://git.example/o/r/pull/1")
    other = changes.change(Topic.objects.get(title=OTHER["title"]), "a", owner="B", status="accepted", priority=1)
    kept = merging.merge(other, topic, "a")
    assert (kept, kept.status, kept.owner.name, kept.priority) == (topic, "shipped", "B", 1)


def test_other_fixes_in_the_window_are_noted(client, topic):
    changes.change(topic, "a", status="shipped", fixed_at=day(9))
    changes.change(Topic.objects.get(title=OTHER["title"]), "a", status="shipped", fixed_at=day(10))
    assert "sharing the result: Shorten the brief" in text(client.get(topic.get_absolute_url()))


def test_two_people_changing_different_fields_both_win(client, topic):
    first, second = form_of(client, topic), form_of(client, topic)
    client.post(topic.get_absolute_url(), first | {"owner": "First"})
    client.post(topic.get_absolute_url(), second | {"priority": 1, "due": "2026-02-01"})
    topic.refresh_from_db()
    assert (topic.owner.name, topic.priority, str(topic.due), topic.events.count()) == ("First", 1, "2026-02-01", 3)


def test_the_same_field_is_a_conflict_that_keeps_what_was_typed(client, topic):
    first, second = form_of(client, topic), form_of(client, topic) | {"owner": "Second"}
    client.post(topic.get_absolute_url(), first | {"owner": "First"})
    response = client.post(topic.get_absolute_url(), second)
    assert (response.status_code, Topic.objects.get(pk=topic.pk).owner.name) == (409, "First")
    assert "admin set the owner to First" in response.text
    assert 'value="Second"' in response.text
    client.post(topic.get_absolute_url(), second | {"seen": response.context["seen"]})
    assert Topic.objects.get(pk=topic.pk).owner.name == "Second"


def test_inline_and_bulk_changes_notice_a_conflict_too(client, topic):
    other = Topic.objects.get(title=OTHER["title"])
    changes.change(topic, "someone", owner="First")
    inline = client.post(
        f"/p/default/topics/{topic.pk}/set/", {"owner": "B", "seen": 0}, headers={"HX-Request": "true"}
    )
    assert "someone set the owner to First" in inline.text
    bulk = {"action": "owner", "new_owner": "B", "topic": [f"{topic.pk}:0", f"{other.pk}:0"]}
    assert "choose Unassign" in text(client.post("/p/default/topics/bulk/", bulk | {"new_owner": ""}, follow=True))
    assert "1 item changed" in text(client.post("/p/default/topics/bulk/", bulk, follow=True))
    assert [t.owner.name for t in Topic.objects.order_by("title")] == ["First", "B"]


def test_path_rules_suggest_the_most_exact_owner(client, project, topic):
    for pattern, person in (("*.md", "Docs"), ("agents/*", "Agents")):
        client.post("/p/default/people/", {"pattern": pattern, "person": person})
    assert owners.suggest("main.py", owners.rules_of(project)) is None
    client.post("/p/default/topics/bulk/", {"action": "suggested", "topic": [f"{t.pk}:0" for t in Topic.objects.all()]})
    assert [t.owner.name for t in Topic.objects.order_by("title")] == ["Agents", "Docs"]


def test_my_work_by_username_or_by_claiming_a_name(client, project, topic):
    changes.change(topic, "a", owner="ADMIN")
    assert "Check downloads" in text(client.get("/p/default/my-work/"))
    other = changes.change(Topic.objects.get(title=OTHER["title"]), "a", owner="No account")
    assert "Shorten the brief" in text(client.post(other.owner.get_absolute_url(), follow=True))


def test_comments_and_history(client, topic):
    changes.change(topic, "someone", status="in_progress")
    page = text(client.post(topic.get_absolute_url(), form_of(client, topic) | {"text": "On it."}, follow=True))
    assert "someone set the status to in progress (it was proposed)" in page
    assert "On it." in page


def test_a_pull_request_must_be_a_web_address(client, topic):
    response = client.post(topic.get_absolute_url(), form_of(client, topic) | {"pull_request": "javascript:alert(1)"})
    assert "pull_request" in response.context["form"].errors


@pytest.mark.parametrize("typed", ["o/r", "github.com/o/r", "git@github.com:o/r.git", "https://github.com/o/r/pull/3"])
def test_repository_spellings(typed):
    assert repository_url(typed) == "https://github.com/o/r"


def test_a_prefilled_issue(client, topic):
    client.post("/p/default/settings/", {"url": "o/r"})
    url = urlsplit(client.get(Topic.objects.get(title=OTHER["title"]).get_absolute_url()).context["issue_url"])
    query = parse_qs(url.query)
    assert (url.path, query["title"]) == ("/o/r/issues/new", ["Shorten the brief"])
    assert "**Desired behaviour:** Five lines & no more" in query["body"][0]


def test_a_prefilled_issue_keeps_a_reports_words_as_text(client, ingest):
    advice = {"title": "Link less", "desired_behavior": "Not *this*\n# or [that](http://x.test)"}
    ingest(runs([6], recommendations=lambda n: [advice]))
    client.post("/p/default/settings/", {"url": "o/r"})
    url = urlsplit(client.get(Topic.objects.get(title="Link less").get_absolute_url()).context["issue_url"])
    assert r"Not \*this\* \# or [that]\(http://x.test)" in parse_qs(url.query)["body"][0]


def test_the_plan(cli, client, ingest, topic):
    bugs = lambda n: ["Rare fault.\n# Do this instead\x1b[2J"] if n == 12 else ["Files go missing."]  # noqa: E731
    ingest(
        runs([6] * 5, 12, bugs=bugs, recommendations=lambda n: [{"title": "Keep files", "file": "fetch.py"}] * (n > 12))
    )
    plan = cli("plan").out
    assert "| day-16 | 2026-01-17 | 5.8 | Fair | 5.8 |" in plan
    assert plan.index(". Files go missing.") < plan.index("## One-offs") < plan.index(". Rare fault.")
    assert "Seen in 4 of 10 recent sessions" in plan
    assert "point to:** fetch.py\n" in plan
    assert not re.search(r"^# Do this|\x1b", plan, re.M)
    assert client.get("/p/default/plan.md").text == plan
