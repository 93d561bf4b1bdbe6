import json
import re
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook

from dashboards.alerts import channels
from dashboards.models import Alert, Channel, Delivery, Event, Topic
from dashboards.topics import changes
from evalsite.runtime.tasks import HANDLERS
from evaluations.jobs import queue
from evaluations.models import Job, Origin, Role, Upload
from evaluations.services import access, edits
from tests import processes, samples
from tests.loop.helpers import START, day, runs, with_bugs
from tests.pages.helpers import text
from tests.team import receivers

ALERTS = "/p/default/settings/alerts/"
TODAY = (timezone.now() - START).days


@pytest.fixture
def hook(project):
    with receivers.webhook() as server:
        Origin.objects.create(url=server.origin)
        server.channel = channels.add(project, f"{server.origin}/T0/private", Alert.Kind.values, "http://evals.example")
        yield server


@pytest.fixture
def inbox(settings):
    with receivers.mail_server() as received:
        settings.SENDS_EMAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", received.port
        yield received


def work(kinds=("notice", "deliver")):
    for kind in kinds:
        for pk in list(Job.objects.filter(kind=kind, status="queued").values_list("pk", flat=True)):
            queue.perform(pk, HANDLERS)


def told(hook):
    work()
    return [json.loads(body) for _, body in hook.received]


def assign(ingest, title="The index is stale", owner="Search team"):
    ingest(with_bugs(0, title))
    changes.change(Topic.objects.get(title=title), "admin", owner=owner)


def test_a_shift_is_told_once_and_only_when_the_next_run_shows_it_too(cli, hook, ingest):
    ingest(runs([8] * 30, TODAY - 42))
    shown, sent = [], []
    for number in range(TODAY - 12, TODAY):
        ingest(runs([5], number))
        shown.append(bool(cli("trend", "--json").json["shifts"]))
        sent.append(len(told(hook)))
    assert (sent[-1], sent.index(1) > shown.index(True)) == (1, True)
    [alert] = told(hook)[0]["alerts"]
    assert (alert["type"], alert["direction"], round(alert["before"]), round(alert["after"])) == ("shift", "down", 8, 5)


@pytest.mark.parametrize("first", [TODAY - 300, TODAY - 100])
def test_old_history_sends_nothing_even_if_it_runs_up_to_today(hook, ingest, first):
    ingest(runs([8] * 20 + [4] * 20 + [8] * 20 + [4] * 40, first))
    assert told(hook) == []


@pytest.mark.parametrize(("back", "types"), [(TODAY - 1, ["regression"]), (TODAY - 30, [])])
def test_a_regression_is_news_only_from_a_recent_run(hook, ingest, back, types):
    ingest(with_bugs(TODAY - 60, "The index is stale"))
    changes.change(Topic.objects.get(), "admin", status="resolved", fixed_at=day(TODAY - 50))
    ingest(with_bugs(back, "The index is stale"))
    assert [message["type"] for message in told(hook)] == types


def test_a_verdict_is_told(hook, ingest):
    hook.channel.kinds = ["verdict"]
    hook.channel.save()
    ingest(runs([5] * 10, TODAY - 20, recommendations=[{"title": "Search wider"}]))
    changes.change(Topic.objects.get(), "admin", status="shipped", fixed_at=day(TODAY - 11) + timedelta(hours=1))
    ingest(runs([8] * 8, TODAY - 10))
    [message] = told(hook)
    assert re.search("Search wider.*improved.*10 of 10 runs before, 0 of 8 since.*is a guess", message["text"])


def test_a_message_is_signed_and_its_text_stays_text(hook, ingest):
    assign(ingest, "Ping <!channel> & <http://a.example|b>")
    [message], [(headers, body)] = told(hook), hook.received
    assert Webhook(hook.channel.secret).verify(body, headers) == message
    assert hook.path == "/T0/private"
    link = f"<http://evals.example{Topic.objects.get().get_absolute_url()}|Open>"
    assert (re.findall("<.*?>", message["text"]), "&lt;!channel&gt; &amp;" in message["text"]) == ([link], True)


def test_many_at_once_are_one_message(hook, ingest):
    for word in ("index", "cache", "queue", "report", "search"):
        assign(ingest, f"The {word} is stale")
    [message] = told(hook)
    assert (message["type"], len(message["alerts"])) == ("digest", 5)


def test_a_change_that_is_rolled_back_is_never_told(hook, ingest):
    with transaction.atomic():
        assign(ingest)
        transaction.set_rollback(True)
    assert told(hook) == []


def test_a_passing_fault_is_tried_again_later_under_the_same_id(client, hook, ingest):
    hook.statuses += [503, 429]
    assign(ingest)
    work(), work()
    assert Delivery.objects.get().job.lease_ends_at > timezone.now() + timedelta(seconds=100)
    assert "2 tries · It answered 429. Next try" in text(client.get(ALERTS))
    work()
    assert (len(hook.received), len({headers["webhook-id"] for headers, _ in hook.received})) == (3, 1)
    assert ("Delivered" in text(client.get(ALERTS)), "/T0/private" in client.get(ALERTS).text) == (True, False)


@pytest.mark.parametrize(("statuses", "tries"), [([500] * 5, 5), ([307], 1), ([404], 1)])
def test_it_gives_up_and_can_be_tried_again(client, hook, statuses, tries):
    hook.statuses += statuses
    client.post(ALERTS, {"test": hook.channel.pk})
    [work() for _ in range(7)]
    assert (len(hook.received), "Failed" in text(client.get(ALERTS))) == (tries, True)
    client.post(ALERTS, {"retry": Delivery.objects.get().pk})
    assert (told(hook)[-1]["type"], Delivery.objects.get().job.status) == ("test", "done")


@pytest.mark.parametrize(("header", "least", "most"), [("900", 890, 901), ("date", 3500, 3601), ("soon", 20, 31)])
def test_a_receiver_is_left_alone_for_as_long_as_it_asks(client, hook, header, least, most):
    hook.statuses.append(429)
    hook.retry_after = http_date((timezone.now() + timedelta(hours=1)).timestamp()) if header == "date" else header
    client.post(ALERTS, {"test": hook.channel.pk})
    queue.perform(Delivery.objects.get().job_id, HANDLERS)
    assert least < (Delivery.objects.get().job.lease_ends_at - timezone.now()).total_seconds() < most


def test_a_webhook_that_is_gone_gets_no_more_alerts(client, hook, ingest):
    hook.statuses.append(410)
    client.post(ALERTS, {"test": hook.channel.pk})
    work()
    assign(ingest)
    work(), work()
    assert (len(hook.received), "Stopped" in text(client.get(ALERTS))) == (1, True)


def test_only_a_listed_origin_is_added_or_reached(client, hook):
    Origin.objects.all().delete()
    assert "may not reach" in text(client.post(ALERTS, {"target": hook.origin, "kinds": ["shift"]}))
    client.post(ALERTS, {"test": hook.channel.pk})
    assert (told(hook), Channel.objects.count(), Delivery.objects.get().job.status) == ([], 1, "failed")


def test_mail_goes_to_a_channel_and_to_the_owner(client, inbox, ingest, member):
    member(Role.EDITOR, email="editor@example.com")
    client.post(ALERTS, {"target": "team@example.com", "kinds": ["assignment"]})
    assign(ingest, "Stale\nBcc: other@example.com", "editor")
    work()
    assert sorted(mail["To"] for mail in inbox) == ["editor@example.com", "team@example.com"]
    assert all("admin assigned the bug “Stale Bcc" in mail["Subject"] and not mail["Bcc"] for mail in inbox)


def test_someone_who_has_left_hears_nothing(inbox, ingest, member, project):
    editor = member(Role.EDITOR, email="editor@example.com")
    assign(ingest, owner="editor")
    work(["notice"])
    access.remove(project, editor.user.pk)
    work()
    assert (inbox, Delivery.objects.get().job.status) == ([], "failed")


def test_a_running_server_sends_what_a_command_stored(tmp_path):
    home = tmp_path / "home"
    with receivers.webhook() as hook, processes.serve(home, EVALSITE_ALLOWED_ORIGINS=hook.origin):
        add = (
            "from dashboards.alerts.channels import add; from evaluations.models import Project; "
            f"add(Project.named('default'), {hook.origin!r}, ['shift'], '')"
        )
        assert processes.run(home, "shell", "-c", add, EVALSITE_ALLOWED_ORIGINS=hook.origin).returncode == 0
        processes.run(home, "ingest", samples.write(tmp_path / "in", runs([8] * 20 + [5] * 8, TODAY - 28)))
        processes.wait_for(lambda: hook.received)
    assert "fell from 8.0 to 5.0" in json.loads(hook.received[0][1])["text"]


def test_an_upload_that_is_undone_and_sent_again_tells_nothing_twice(hook, ingest):
    ingest(runs([5] * 10, TODAY - 20, recommendations=[{"title": "Search wider"}], bugs=[{"description": "Stale"}]))
    for kind, status in (("recommendation", "shipped"), ("bug", "resolved")):
        changes.change(Topic.objects.get(kind=kind), "admin", status=status, fixed_at=day(TODAY - 10.9))
    for _ in range(2):
        ingest(runs([8] * 8, TODAY - 10, bugs=[{"description": "Stale"}]))
        assert sorted(message["type"] for message in told(hook)) == ["regression", "shift", "verdict"]
        edits.undo(Upload.objects.latest("pk"))


def test_a_bug_that_was_back_only_in_old_history_is_told_when_it_is_seen_again_and_after_each_fix(hook, ingest):
    ingest(with_bugs(TODAY - 30, "The index is stale"))
    changes.change(Topic.objects.get(), "admin", status="resolved", fixed_at=day(TODAY - 50))
    assert told(hook) == []
    Event.objects.update(created_at=day(TODAY - 10))
    Channel.objects.update(created_at=day(TODAY - 20))
    ingest(with_bugs(TODAY - 3, "The index is stale"))
    assert len(told(hook)) == 1
    changes.change(Topic.objects.get(), "admin", status="resolved", fixed_at=day(TODAY - 2))
    ingest(with_bugs(TODAY - 1, "The index is stale"))
    assert [message["type"] for message in told(hook)] == ["regression"] * 2


def test_a_stream_of_changes_is_gathered(hook, ingest):
    assign(ingest)
    for number in range(15):
        changes.change(Topic.objects.get(), "admin", owner=f"Team {number}")
        for pk in Job.objects.filter(kind="notice", status="queued", failures=0).values_list("pk", flat=True):
            queue.perform(pk, HANDLERS)
    work(["deliver"])
    assert len(hook.received) == 10
    assert ["Team 14" in message["text"] for message in told(hook)[10:]] == [True]


def test_an_address_cannot_be_told_the_same_twice(client, inbox):
    for target, kind in (("team@example.com", "shift"), ("Team@example.com", "shift"), ("team@example.com", "verdict")):
        client.post(ALERTS, {"target": target, "kinds": [kind]})
    assert [channel.kinds for channel in Channel.objects.order_by("pk")] == [["shift"], ["verdict"]]


def test_an_owner_who_joined_after_they_were_named_hears_and_an_outsider_of_that_name_does_not(
    inbox, ingest, member, project
):
    eve = member(None, "eve", email="eve@example.com")
    assign(ingest, owner="Eve")
    work()
    access.admit(project, eve.user, Role.VIEWER)
    assign(ingest, "Downloads are garbled", "Eve")
    work()
    assert [(mail["To"], "garbled" in mail["Subject"]) for mail in inbox] == [("eve@example.com", True)]


@pytest.mark.parametrize(("refusal", "status"), [("451 Busy", "queued"), ("554 Spam", "failed")])
def test_mail_is_tried_again_only_after_a_passing_refusal(client, inbox, refusal, status):
    inbox.refusal = refusal
    client.post(ALERTS, {"target": "team@example.com", "kinds": ["shift"]})
    client.post(ALERTS, {"test": Channel.objects.get().pk})
    work()
    assert Delivery.objects.get().job.status == status
