"""Which side of a fix a run is on, in any zone, and what merging does to a fix."""

import json
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.forms.models import model_to_dict

from dashboards import times
from dashboards.models import Decision, Event, Topic
from dashboards.topics import changes, merging
from evaluations.core.report import Report
from evaluations.models import Revision, Run
from evaluations.readers.fields.dates import is_date_only, parse_date, parse_typed_date
from tests import samples
from tests.loop.helpers import day, runs, with_bugs
from tests.loop.test_recommendations import form_of
from tests.pages.helpers import text

LOST = "Files go missing."
ZONES = ["Pacific/Pago_Pago", "America/Los_Angeles", "UTC", "Asia/Tokyo", "Pacific/Kiritimati"]


@pytest.fixture(params=ZONES)
def zone(request, settings):
    settings.TIME_ZONE = request.param


def report(**more):
    return samples.reflection(bugs=[LOST], **more)


def state():
    return Topic.objects.get().state


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"r.json": report(date="2026-03-09")}, []),
        ({"kelp-2026-03-09/reflection.json": report()}, []),
        ({"r.json": report()}, ["--at", "2026-03-09"]),
    ],
)
def test_a_bare_date_is_shown_charted_and_filtered_as_that_date(client, ingest, zone, files, options):
    ingest(files, *options)
    assert "2026-03-09," in text(client.get(Run.objects.get().get_absolute_url()))
    assert "first seen 2026-03-09" in text(client.get(Topic.objects.get().get_absolute_url()))
    chart = client.get("/p/default/trends/").context["overall"]
    assert (chart.figure["data"][1]["x"], chart.rows[0][1][1]) == (["2026-03-09"], "2026-03-09")
    for name, expected in (("since", [1, 1, 0]), ("until", [0, 1, 1])):
        pages = [client.get("/p/default/trends/", {name: f"2026-03-{n:02}"}) for n in (8, 9, 10)]
        assert [page.context["total"] for page in pages] == expected


def test_only_a_later_day_regresses_a_bug_if_either_has_no_time(client, ingest, zone):
    ingest({"r.json": report(date="2026-03-09")})
    bug = Topic.objects.get()
    expected = {"2026-03-08": "regressed", "2026-03-09": "resolved", "2026-03-10": "resolved"}
    for fixed_on, status in expected.items():
        for clock in ("", " 00:00", " 09:00", " 17:00", " 23:59"):
            sent = form_of(client, bug) | {"status": "resolved", "fixed_at": fixed_on + clock}
            page = text(client.post(bug.get_absolute_url(), sent, follow=True))
            assert state() == status, fixed_on + clock
            assert f"set the date of the fix to {fixed_on}{clock}" in page
            assert ("could be from either side" in page) == (fixed_on == "2026-03-09")


def test_a_reports_time_at_midnight_in_utc_is_a_time_and_stays_one(cli, client, ingest, settings):
    settings.TIME_ZONE = "America/Los_Angeles"
    ingest({"r.json": report(date="2026-11-10T16:00:00-08:00")})
    assert "2026-11-10 16:00" in text(client.get(Run.objects.get().get_absolute_url()))
    for clock, expected in (("16:30", "resolved"), ("15:30", "regressed")):
        fixed_at = parse_date(f"2026-11-10T{clock}-08:00")
        assert changes.change(Topic.objects.get(), "a", status="resolved", fixed_at=fixed_at).state == expected
    exported = cli("export").out
    cli("reread", "--all")
    ingest({"export.json": exported}, "--project", "copy")
    assert [times.shown(run.occurred_at) for run in Run.objects.all()] == ["2026-11-10 16:00"] * 2
    assert cli("export", "--project", "copy").json[0]["identity"] == json.loads(exported)[0]["identity"]


def test_a_time_at_midnight_in_utc_keeps_the_digest_that_it_always_had():
    timed = Report("reflect", date=parse_typed_date("2026-11-10T16:00:00-08:00"))
    assert not is_date_only(timed.date)
    assert timed.digest() == Report("reflect", date=datetime(2026, 11, 11, tzinfo=UTC)).digest()


def test_a_bugs_plain_count_is_of_the_subjects_that_had_it(client, ingest):
    ingest(with_bugs(0, LOST) | with_bugs(1, LOST), "--subject", "A")
    ingest(runs([7] * 6, 10), "--subject", "B")
    page = text(
        client.get(changes.change(Topic.objects.get(), "a", status="resolved", fixed_at=day(5)).get_absolute_url())
    )
    assert "2 of 2 runs before, 0 of 0 since. Not counted: 6 runs since, of subjects that never had it." in page


def test_saving_again_leaves_the_date_of_the_fix_alone(client, ingest, zone):
    ingest(with_bugs(0, LOST))
    for fixed_at in (datetime(2026, 3, 9, tzinfo=UTC), datetime(2026, 3, 9, microsecond=1, tzinfo=UTC), day(70)):
        bug = changes.change(Topic.objects.get(), "a", status="resolved", fixed_at=fixed_at)
        assert client.post(bug.get_absolute_url(), form_of(client, bug)).status_code == 302
        assert Topic.objects.get().version == bug.version


def test_an_ambiguous_date_of_the_fix_is_refused(client, ingest):
    ingest(with_bugs(0, LOST))
    bug = Topic.objects.get()
    sent = form_of(client, bug) | {"status": "resolved", "fixed_at": "03/04/2026"}
    assert "is ambiguous" in text(client.post(bug.get_absolute_url(), sent))


def test_an_undated_report_regresses_nothing_and_the_page_says_so(client, ingest):
    ingest(with_bugs(0, LOST) | runs([7], 6))
    bug = changes.change(Topic.objects.get(), "a", status="resolved", fixed_at=day(5))
    ingest({"old.json": report()})
    page = text(client.get(bug.get_absolute_url()))
    assert state() == "resolved"
    assert "1 run has this bug and could be from either side" in page
    assert "seen in 1 of 1 run before, 0 of 1 since" in page


def test_a_run_of_the_fixs_commit_regresses_it_until_it_is_fixed_anew(ingest):
    ingest(with_bugs(0, LOST), "--label", "commit=1a2b3c4")
    bug = changes.change(Topic.objects.get(), "a", status="resolved", fixed_at=day(5), commit="1a2b3c4")
    assert bug.state == "regressed"
    assert changes.change(bug, "a", status="resolved").state == "resolved"


def test_a_reopened_bug_keeps_its_date_only_if_that_fix_held(ingest):
    ingest(with_bugs(0, LOST))
    bug = changes.change(Topic.objects.get(), "a", status="resolved", fixed_at=day(5))
    changes.change(bug, "a", status="open")
    assert changes.change(bug, "a", status="resolved").fixed_at == day(5)
    changes.change(bug, "a", status="open")
    ingest(with_bugs(6, LOST))
    assert changes.change(bug, "a", status="resolved").state == "resolved"


@pytest.fixture
def fixed_bugs(ingest):
    """Three resolved bugs, each rarer and fixed later than the one before."""
    ingest(with_bugs(0, "A", "B") | with_bugs(1, "A") | with_bugs(2, "A") | with_bugs(7, "B") | with_bugs(12, "C"))
    fixed = {"A": {}, "B": {"priority": 2, "due": day(50).date()}, "C": {"priority": 1, "due": day(60).date()}}
    return [
        changes.change(Topic.objects.get(title=t), "a", status="resolved", fixed_at=day(n), commit=t, **fixed[t])
        for t, n in zip("ABC", (5, 10, 15), strict=True)
    ]


def everything():
    return [model_to_dict(topic, exclude=["version"]) for topic in Topic.objects.order_by("pk")]


def test_a_merge_keeps_the_later_fix(fixed_bugs):
    kept = merging.merge(*fixed_bugs[:2], "a")
    assert (kept.title, kept.state, kept.fixed_at, kept.commit) == ("A", "resolved", day(10), "B")


@pytest.mark.parametrize("pairs", [[(0, 1), (0, 2)], [(0, 2), (0, 1)], [(1, 2), (0, 1)]])
@pytest.mark.parametrize("order", ["pk", "-pk"])
def test_undoing_merges_in_any_order_restores_everything(fixed_bugs, pairs, order):
    before, originals = everything(), list(Topic.objects.all())
    for one, other in pairs:
        merging.merge(fixed_bugs[one], fixed_bugs[other], "a")
    for decision in Decision.objects.order_by(order):
        merging.undo(decision, "a")
        for topic in Topic.objects.filter(merged_into=None):
            members = [bug for bug in originals if bug.pk in topic.family()]
            assert topic.fixed_at == max(bug.fixed_at for bug in members)
            assert topic.priority == min(bug.priority for bug in members)
    assert everything() == before


@pytest.fixture
def advice(ingest):
    items = [{"title": "Vague"}, {"title": "Exact", "file": "a.py", "metric_to_watch": "gaps_open"}]
    ingest(runs([7], recommendations=items))
    vague = changes.change(Topic.objects.get(title="Vague"), "a", status="accepted")
    return vague, changes.change(Topic.objects.get(title="Exact"), "a", owner="B", priority=1)


def test_undoing_a_merge_gives_back_what_was_inherited_but_not_what_was_set_since(advice):
    kept = merging.merge(*advice, "a")
    assert (kept.title, kept.owner.name, kept.measure, kept.guessed) == ("Vague", "B", "gaps_open", "")
    changes.change(kept, "a", priority=2)
    merging.undo(Decision.objects.get(), "a")
    kept.refresh_from_db()
    assert (kept.owner, kept.file, kept.measure, kept.guessed, kept.priority) == (None, "", "overall", "measure", 2)


def upgrade():
    call_command("migrate", "dashboards", "0002", verbosity=0)
    call_command("migrate", verbosity=0)


@pytest.mark.django_db(transaction=True)
def test_an_upgrade_mends_misread_measures_and_keeps_peoples_choices(ingest):
    watched = {
        "Reversed": "sources_downloaded (successful downloads per session)",
        "Escaped": r"sources\_orphaned",
        "Chosen": r"sources\_orphaned",
        "Pointed": "report_word_count",
        "Unsure": "report_word_count (more detail)",
    }
    items = [{"title": title, "metric_to_watch": metric} for title, metric in watched.items()]
    ingest(runs([7] * 10, metrics=lambda n: {"sources_downloaded": 10 + n}, recommendations=items))
    changes.change(Topic.objects.get(title="Reversed"), "a", status="shipped", fixed_at=day(4.25))
    changes.change(Topic.objects.get(title="Chosen"), "a", measure="coverage")
    changes.change(Topic.objects.get(title="Pointed"), "a", better="lower")
    Topic.objects.filter(title="Reversed").update(better="lower", verdict="worse")
    Topic.objects.filter(title="Escaped").update(measure="overall", better="higher")
    Topic.objects.filter(title="Unsure").update(better="higher")
    upgrade()
    assert {t.title: (t.watching, t.verdict) for t in Topic.objects.all()} == {
        "Reversed": ("sources_downloaded (higher is better)", "improved"),
        "Escaped": ("sources_orphaned (lower is better)", ""),
        "Chosen": ("coverage (higher is better)", ""),
        "Pointed": ("report_word_count (lower is better)", ""),
        "Unsure": ("report_word_count (higher is better; the direction is a guess)", ""),
    }
    noted = dict(Event.objects.filter(field="reread").values_list("topic__title", "text"))
    assert set(noted) == {"Reversed", "Escaped"}
    assert "now watches sources_orphaned (lower is better) (it was overall, with higher as better)" in noted["Escaped"]


@pytest.mark.django_db(transaction=True)
def test_a_merge_from_before_an_upgrade_is_undone_wholly(advice):
    kept = merging.merge(*advice, "merger")
    upgrade()
    merging.undo(Decision.objects.get(), "a")
    kept.refresh_from_db()
    assert (kept.owner, kept.file, kept.priority) == (None, "", 3)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("date", "expected"), [("2026-11-10T16:00:00-08:00", "resolved"), ("2026-11-11", "regressed")])
def test_an_upgrade_tells_a_stored_time_at_midnight_from_a_bare_date(ingest, settings, date, expected):
    settings.TIME_ZONE = "America/Los_Angeles"
    ingest({"r.json": report(date=date)})
    for model in (Run, Revision):  # The release stored both alike.
        model.objects.update(occurred_at=datetime(2026, 11, 11, tzinfo=UTC))
    Topic.objects.update(status="resolved", fixed_at=parse_date("2026-11-10T16:30-08:00"))
    upgrade()
    assert state() == expected
