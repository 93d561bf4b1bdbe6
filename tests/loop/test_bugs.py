import pytest

from dashboards.analysis.text.masking import masked
from dashboards.models import Decision, Topic, Wording
from dashboards.topics import changes, merging
from evaluations.core.errors import Refusal
from evaluations.services import edits
from tests.loop.helpers import day, runs, with_bugs
from tests.pages.helpers import finish_jobs, text

LOST, REWORDED, OTHER = (
    "4 downloaded files are missing.",
    "Downloads left 9 files missing from disk.",
    "Search timed out.",
)


@pytest.fixture
def bugs(cli):
    return lambda: {bug["title"]: len(bug["occurrences"]) for bug in cli("bugs", "--json").json}


@pytest.fixture
def three(ingest):
    ingest(with_bugs(0, LOST, OTHER) | with_bugs(1, "12 downloaded files are missing") | with_bugs(2, REWORDED))
    return [Topic.objects.get(title=title) for title in (LOST, REWORDED, OTHER)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5 sources lack `content_file`.", "1,204 Sources lack content_file"),
        ("src-014 and src-022 are empty", "src-7, src-19 and src-101 are empty"),
        ("Cannot open /tmp/run-1/a.md", r"Cannot open C:\work\b.md"),
        ("notes/src-001.md is cut at 4000 chars", "notes/src-090.md is cut at 512 chars"),
        ("Commit 1a2b3c4d broke 12.5% after 30s", "Commit 99ffe01 broke three% after 5s"),
        ("The index returned 404 results", "The index returned 17 results"),
    ],
)
def test_numbers_ids_and_paths_are_masked(one, other):
    assert masked(one) == masked(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The API returned HTTP 429.", "The API returned HTTP 403."),
        ("Search got 500 on retry", "Search got 404 on retry"),
        ("read/write fails", "upload/download fails"),
        ("https://a.example/x timed out", "https://b.example/x timed out"),
        ("Sources are missing", "Sources are not missing"),
        ("下载失败", "搜索失败"),
    ],
)
def test_different_faults_stay_apart(one, other):
    assert masked(one) != masked(other)


def test_ranked_by_share_with_the_likeliest_repeat_first(cli, three):
    top, *rest = cli("bugs", "--json").json
    assert (top["title"], top["share"], top["status"], top["similar"][0]) == (LOST, 0.6667, "open", three[1].pk)
    assert (top["first_seen"], top["last_seen"], len(rest)) == ("2026-01-01T12:00:00Z", "2026-01-02T12:00:00Z", 2)


def test_likely_repeats_are_not_counted_as_confirmed(client, three):
    finish_jobs()
    assert "67% 2 confirmed likely 1 more" in text(client.get("/p/default/bugs/"))


def test_a_merge_is_remembered_and_undone_with_what_came_since(client, ingest, bugs, three):
    lost, reworded, _ = three
    client.post(f"/p/default/topics/{reworded.pk}/decide/", {"merge": lost.pk})
    ingest(with_bugs(3, REWORDED.replace("9", "2")))
    assert bugs() == {LOST: 4, OTHER: 1}
    assert client.get(reworded.get_absolute_url()).url == lost.get_absolute_url()
    client.post(f"/p/default/topics/{lost.pk}/decide/", {"undo": Decision.objects.get().pk})
    assert bugs() == {LOST: 2, REWORDED: 2, OTHER: 1}


def test_an_early_merge_can_be_undone_after_a_later_one(bugs, three):
    lost, reworded, other = three
    merging.merge(reworded, lost, "a")
    merging.merge(lost, changes.change(other, "a", owner="Owner"), "a")
    assert bugs() == {OTHER: 4}
    merging.undo(Decision.objects.earliest("pk"), "a")
    assert bugs() == {OTHER: 3, REWORDED: 1}
    merging.undo(Decision.objects.get(), "a")
    assert bugs() == {LOST: 2, REWORDED: 1, OTHER: 1}


def test_an_ignored_bug_does_not_swallow_a_live_one_and_comments_survive(client, three):
    lost, reworded, other = three
    changes.comment(changes.change(other, "a", status="ignored"), "a", "Only once.")
    kept = merging.merge(merging.merge(other, reworded, "a"), lost, "a")
    assert (kept, kept.status) == (lost, "open")
    assert "Only once." in text(client.get(kept.get_absolute_url()))


def test_a_merge_that_was_split_again_cannot_be_undone_into_nothing(three):
    merging.merge(three[1], three[0], "a")
    merging.split(Wording.objects.get(text=REWORDED), "a")
    with pytest.raises(Refusal, match="Undo that split first"):
        merging.undo(Decision.objects.earliest("pk"), "a")


def test_merging_both_ways_at_once_makes_no_loop(three):
    merging.merge(three[0], three[1], "a")
    with pytest.raises(Refusal, match="already been merged"):
        merging.merge(three[1], three[0], "b")


def test_a_split_is_remembered_and_undone(ingest, bugs, three):
    twelve = "12 downloaded files are missing"
    merging.split(Wording.objects.get(text=twelve), "a", exact=True)
    ingest(with_bugs(3, twelve) | with_bugs(4, "7 downloaded files are missing."))
    assert (bugs()[twelve], bugs()[LOST]) == (2, 2)
    merging.undo(Decision.objects.get(), "a")
    assert bugs() == {LOST: 4, REWORDED: 1, OTHER: 1}


def test_a_rejected_pair_leaves_triage_until_undone(client, cli, three):
    def queue():
        return client.get("/p/default/bugs/triage/").context.get("current")

    finish_jobs()
    assert queue()["topic"] == three[1]
    client.post(f"/p/default/topics/{three[1].pk}/decide/", {"reject": f"{three[0].pk},{three[2].pk},", "done": "yes"})
    assert three[1].pk not in cli("bugs", "--json").json[0]["similar"]
    merging.undo(Decision.objects.get(), "a")
    assert queue()["topic"] == three[1]


def test_only_a_run_dated_after_the_fix_regresses_a_bug(cli, ingest, project):
    def status():
        return cli("bugs", "--json").json[0]["status"]

    ingest(with_bugs(0, LOST))
    changes.change(Topic.objects.get(), "a", status="resolved", fixed_at=day(5))
    ingest(with_bugs(3, LOST))
    assert status() == "resolved"
    ingest(with_bugs(6, LOST))
    assert status() == "regressed"
    edits.set_time(project.runs.get(name="day-6"), day(4))
    assert status() == "resolved"
    changes.change(Topic.objects.get(), "a", fixed_at=day(1))
    assert status() == "regressed"
    assert changes.change(Topic.objects.get(), "a", status="resolved").state == "resolved"
    assert changes.change(Topic.objects.get(), "a", status="ignored").fixed_at is None


def test_a_topic_goes_with_its_runs_unless_someone_worked_on_it(project, three):
    changes.comment(three[2], "a", "Seen on the big index.")
    edits.delete_runs(project, project.runs.all())
    assert list(Topic.objects.all()) == [three[2]]


def test_the_same_advice_for_another_file_is_other_work(ingest):
    advice = [{"title": f"Retry {n} times", "file": file} for n, file in ((2, "a.py"), (3, "a.py"), (3, "b.py"))]
    ingest(runs([7, 7, 7], recommendations=lambda n: [advice[n]]))
    assert sorted(Topic.objects.values_list("file", flat=True)) == ["a.py", "b.py"]


def test_the_command_compares_the_texts_only_once(ingest, cli, monkeypatch):
    ingest(with_bugs(0, "The download of a paper times out", "A download of a paper times out at once"))
    first = cli("bugs", "--json").json
    monkeypatch.delattr("dashboards.analysis.text.similarity.neighbours")
    assert (cli("bugs", "--json").json, first[0]["likely"]) == (first, [first[1]["id"]])
