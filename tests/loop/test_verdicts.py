"""A fix's verdict is about what was asked, and says what it could not settle."""

import pytest

from dashboards.models import Topic
from dashboards.topics import changes
from dashboards.topics.fixes import cautions, verdicts
from evaluations.models import Role
from evaluations.readers.fields.dates import parse_date
from tests.api.conftest import holder
from tests.loop.helpers import day, runs
from tests.loop.test_recommendations import form_of
from tests.pages.helpers import text

TITLE = "Check downloads"
MILESTONES = "journal_milestones_found"


@pytest.fixture
def advised(ingest):
    """Store a run for each set of metrics, all making one recommendation, and return that."""

    def store(watched, *metrics):
        advice = [{"title": TITLE, "metric_to_watch": watched}]
        ingest(runs([6] * len(metrics), metrics=lambda n: metrics[n], recommendations=advice))
        return Topic.objects.get()

    return store


@pytest.fixture
def editor(project):
    return holder(project, Role.EDITOR)


def orphans(*counts):
    return [{"sources_orphaned": count} for count in counts]


def ship(topic, number=19.75, **more):
    return changes.change(topic, "a", status="shipped", fixed_at=day(number), **more)


def verdict():
    return Topic.objects.get().verdict


def page(client, topic):
    return text(client.get(topic.get_absolute_url()))


def move(client, topic, status):
    sent = {"status": status, "seen": Topic.objects.get(pk=topic.pk).version, "next": "/p/default/recommendations/"}
    return text(client.post(f"/p/default/topics/{topic.pk}/set/", sent, follow=True))


def test_a_ratio_that_falls_is_worse_though_its_top_rose(advised, ingest):
    ship(advised("sources_downloaded / sources_total", *[{"sources_downloaded": 20, "sources_total": 50}] * 5))
    ingest(runs([6] * 4, 20, metrics={"sources_downloaded": 30, "sources_total": 400}))
    assert verdict() == "worse"


def test_a_key_of_a_map_is_followed_through_its_renaming_and_down_to_none(advised, ingest):
    topic = ship(advised("sources_by_quality.mismatched", *[{"sources_by_quality": {"ok": 9, "mismatched": 6}}] * 5))
    ingest(runs([6] * 2, 20, metrics={"sources_by_quality": {"ok": 9, "title_content_mismatch": 1}}))
    ingest(runs([6] * 2, 22, metrics={"sources_by_quality": {"ok": 9}}) | runs([6], 24))
    watch = verdicts.watch(topic, topic.fixed_at)
    assert ([point.value for point in watch.after], watch.verdict) == ([1, 1, 0, 0], "improved")
    assert cautions.notes(topic, topic.fixed_at, watch) == [
        "Left out: 1 run since the fix with no number for sources_by_quality.mismatched."
    ]


def test_three_runs_before_are_enough_in_the_end(advised, client, editor, ingest):
    topic = ship(advised("sources_orphaned", *orphans(10, 11, 12)))
    ingest(runs([6] * 10, 20, metrics={"sources_orphaned": 0}))
    assert "it takes at least 11 after" in page(client, topic)
    ingest(runs([6] * 2, 30, metrics={"sources_orphaned": 0}))
    assert verdict() == "improved"
    assert "seen in 3 of 3 runs before, 0 of 12 since" in page(client, topic)
    answer = editor.get(f"recommendations/{topic.pk}/verdict").json()
    assert answer["above_zero"] == {"before": 3, "of_before": 3, "since": 0, "of_since": 12}
    assert (answer["is_final"], answer["most_after"], answer["warnings"]) == (False, 20, [])


def test_the_plain_count_sees_a_fault_that_reports_have_stopped_naming(advised, ingest):
    topic = ship(advised("sources_orphaned", *orphans(10, 11, 12)))
    ingest(runs([6] * 2, 20, metrics={"sources_orphaned": 9}))
    assert cautions.plain_count(topic, topic.fixed_at) == (
        "The fault (sources_orphaned above 0) was seen in 3 of 3 runs before, 2 of 2 since. "
        "This recommendation was seen in 3 of 3 runs before, 0 of 2 since."
    )


@pytest.mark.parametrize(
    ("watched", "metrics", "warning"),
    [
        ("sources_orphaned", orphans(4, 5), "No verdict can ever come: it takes 2 runs before the fix besides"),
        ("gaps_open", orphans(4, 5, 6), "No verdict can ever come: no run before the fix has a number for gaps_open"),
        ("sources_orphaned", orphans(4, 0, 0, 2), "can never come: sources_orphaned was already 0 in 2 of the 3 runs"),
        (MILESTONES, [{MILESTONES: n} for n in (2, 5, 5, 3)], f"never come: {MILESTONES} was already 5 in 2 of the 3"),
        ("gaps_resolved / gaps_total", [{"gaps_resolved": 3, "gaps_total": 3}] * 4, "gaps_total was already 1 in 3"),
        ("success_rate", [{"success_rate": 1.0}] * 4, "never come unless the measure can go above 1:"),
        ("sources_by_type", [{"sources_by_type": {"web": 2}}] * 3, "such as sources_by_type.web"),
        ("report_word_count", [{"report_word_count": 9}] * 3, "Is report_word_count better higher or lower?"),
        ("How it reads", orphans(1, 2, 3), "watching overall is a guess"),
    ],
)
def test_shipping_warns_on_the_board_the_page_and_the_api(advised, client, editor, watched, metrics, warning):
    topic = advised(watched, *metrics)
    assert warning in move(client, topic, "shipped")
    assert warning in page(client, topic)
    assert warning in " ".join(editor.patch(f"recommendations/{topic.pk}", {"status": "shipped"}).json()["warnings"])


@pytest.mark.parametrize(("name", "values"), [(MILESTONES, (2, 4, 4, 3)), ("sources_downloaded", (5, 5, 5, 5))])
def test_a_measure_with_room_to_rise_gets_no_warning(advised, name, values):
    assert cautions.at_shipping(ship(advised(name, *({name: value} for value in values)))) == []


def test_a_guess_is_marked_until_someone_settles_it(advised, client, ingest):
    topic = ship(advised("", *orphans(1, 2, 3, 4, 5)))
    ingest(runs([9] * 4, 20))
    assert "Improved Guessed measure" in text(client.get("/p/default/recommendations/"))
    assert "On a guess: overall" in text(client.get("/p/default/"))
    client.post(topic.get_absolute_url(), form_of(client, topic) | {"owner": "B"})
    assert Topic.objects.get().guessed == "measure"
    client.post(f"/p/default/topics/{topic.pk}/set/", {"better": "higher", "seen": Topic.objects.get().version})
    assert Topic.objects.get().guessed == ""
    assert "admin confirmed the measure overall (higher is better)" in page(client, topic)


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ({"measure": r"gaps\_resolved/gaps_total"}, ("gaps_resolved / gaps_total", "higher", "")),
        ({"measure": "report_word_count"}, ("report_word_count", "", "direction")),
        ({"measure": "report_word_count", "better": "lower"}, ("report_word_count", "lower", "")),
        ({"measure": "fetch_errors"}, ("fetch_errors", "lower", "direction")),
        ({"better": "higher"}, ("sources_orphaned", "higher", "")),
    ],
)
def test_a_new_measure_does_not_keep_the_old_direction(advised, editor, sent, expected):
    answer = editor.patch(f"recommendations/{advised('sources_orphaned', {}).pk}", sent).json()
    assert (answer["measure"], answer["better"], answer["guessed"]) == expected


def test_the_series_is_shown_and_can_be_changed(advised, client, editor, ingest):
    topic = ship(advised("sources_orphaned", *orphans(5, 6, 7, 8, 9)))
    ingest(runs([6] * 4, 20, metrics={"sources_orphaned": 0}), "--subject", "fork")
    address, series = f"recommendations/{topic.pk}", {"rubric": "reflect", "judge": "reported"}
    assert editor.patch(address, {"series": series | {"judge": "nobody"}}).status_code in (400, 422)
    assert editor.get(address).json()["series"] == series | {"subject": None}
    ingest(runs([6], 10), "--subject", "main")
    assert editor.patch(address, {"series": series | {"subject": "main"}}).json()["verdict"] == "too_few_runs"
    assert "outside the watched series, and so not counted: 4 runs of Reflect · Reported, fork" in page(client, topic)
    client.post(topic.get_absolute_url(), form_of(client, topic) | {"series": "judge=reported&rubric=reflect"})
    assert verdict() == "improved"
    assert "The watched series is Reflect · Reported" in page(client, topic)


@pytest.mark.parametrize(
    ("label", "typed", "after"),
    [("1a2b3c4", "1A2B3C4D5E6F", 4), ("1a2b3c4d5e6f", "1a2b3c4", 4), ("v1.2", "v1.2", 4), ("v1.20", "v1.2", 0)],
)
def test_runs_of_the_fixs_commit_are_after_it_whenever_it_shipped(advised, ingest, label, typed, after):
    topic = advised("sources_orphaned", *orphans(5, 6, 7, 8, 9))
    ingest(runs([6] * 4, 10, metrics={"sources_orphaned": 0}), "--label", f"commit={label}")
    topic = ship(topic, commit=typed)
    watch = verdicts.watch(topic, topic.fixed_at)
    assert (len(watch.before), len(watch.after)) == (8 - after, after)
    assert topic.verdict == ("improved" if after else "too_few_runs")


def test_runs_between_the_fixs_commit_and_its_date_are_pointed_out(advised, client, ingest):
    topic = advised("sources_orphaned", *orphans(5, 6, 7))
    ingest(runs([6], 10, metrics={"sources_orphaned": 0}), "--label", "commit=1a2b3c4")
    ingest(runs([6] * 2, 11, metrics={"sources_orphaned": 0}), "--label", "commit=99ffe01")
    assert "later than the first run of commit 1a2b3c4: 2 runs" in page(client, ship(topic, commit="1a2b3c4"))


def test_a_card_moved_off_shipped_and_back_keeps_its_date(advised, client):
    topic = ship(advised("sources_orphaned", *orphans(5, 6, 7)), commit="1a2b3c4")
    move(client, topic, "in_progress")
    move(client, topic, "accepted")
    assert "keeps the date of its last fix, 2026-01-21 06:00" in move(client, topic, "shipped")
    assert Topic.objects.get().fixed_at == day(19.75)
    for same_commit in ("1A2B3C4D5E6F", "1a2b3c"):
        changes.change(topic, "a", status="accepted")
        assert changes.change(topic, "a", status="shipped", commit=same_commit).fixed_at == day(19.75)
    changes.change(topic, "a", status="accepted")
    assert changes.change(topic, "a", status="shipped", commit="99ffe01").fixed_at > day(20)


def test_trends_charts_a_ratio_and_a_key(client, ingest):
    tally = {"sources_by_quality": {"ok": 6, "mismatched": 2}, "findings_by_question": {"Why?": 3}}
    renamed = {"sources_by_quality": {"title_content_mismatch": 4}}
    ingest(runs([6], metrics=tally | {"sources_total": 8}) | runs([6], 1, metrics=renamed | {"sources_total": 0}))

    def charted(**query):
        return [cells[-1] for _, cells in client.get("/p/default/trends/", query).context["metric"].rows]

    assert charted(metric="sources_by_quality.mismatched") == [4, 2]
    assert charted(metric="sources_by_quality.ok") == [0, 6]
    assert charted(metric="sources_by_quality.ok/sources_total") == [0.75]
    assert charted(metric="sources_by_quality.ok", per="sources_total") == [0.75]
    offered = client.get("/p/default/trends/").context
    assert offered["metrics"] == ["sources_total"]
    assert offered["breakdowns"] == ["sources_by_quality.ok", "sources_by_quality.title_content_mismatch"]


def test_keys_of_maps_stay_out_of_comparisons_and_the_csv(cli, ingest, project):
    ingest(runs([6, 7], metrics={"sources_by_year": {"2020": 1, "2021": 2}, "recall_at_0.5": 1, "sources_total": 3}))
    heading = cli("export", "--format", "csv").out.splitlines()[0]
    assert heading.endswith("infrastructure,metric:recall_at_0.5,metric:sources_total")
    compared = cli("compare", *project.runs.values_list("pk", flat=True), "--json").json
    assert list(compared["metrics"]) == ["recall_at_0.5", "sources_total"]


@pytest.mark.parametrize(("folder", "expected"), [("ratio-falls", "worse"), ("three-runs-before", "improved")])
def test_the_corpus_verdicts(corpus, ingest, folder, expected):
    ingest(corpus / "faults" / folder)
    topic = changes.change(Topic.objects.get(), "a", status="shipped", fixed_at=parse_date("2026-11-15"))
    assert (topic.verdict, topic.guessed) == (expected, "")


def test_the_corpus_narrative_with_escaped_underscores(corpus, cli, ingest):
    ingest(corpus / "faults" / "narrative-escaped-underscores.md")
    plan = cli("plan").out.replace("\\", "")
    assert "sources_orphaned (lower is better)" in plan
    assert "findings_unsourced (lower is better)" in plan
