"""Gives every column of every table a value. It runs inside `evalsite shell`, after `make` has ingested its files."""

from datetime import UTC, date, datetime

from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from dashboards.alerts import sending
from dashboards.demo import examined, trial
from dashboards.models import Repository, Topic
from dashboards.services import grading
from dashboards.services.actions import invitations
from dashboards.topics import changes, merging, owners
from evalsite.runtime.tasks import run_job
from evaluations.core.report import Score
from evaluations.ingest import staging
from evaluations.models import Job, Origin, Project, Role, Token, Upload
from evaluations.services import access, edits
from tests import samples

START = datetime(2025, 11, 1, 9, tzinfo=UTC)


def fill():
    project = Project.objects.get(slug="default")
    user = User.objects.create_user("åse", "ase@example.com", first_name="Åse")
    access.admit(project, user, Role.ADMIN)
    examined.add(project, START)
    trial.add(project, START)
    _edit_runs(project, user)
    _do_work(project)
    _set_up_team(project, user)
    _set_up_alerts(project)
    # What only time, a fault or the demo would leave.
    Project.objects.filter(slug="second").update(is_demo=True)
    Token.objects.filter(name="CI").update(digest="no token has this digest", last_used_on=date(2026, 2, 9))
    Job.objects.filter(status="queued").update(status="done")
    Job.objects.filter(kind="deliver").update(status="failed", error="The mail server did not answer.", spared=1)
    arguments = {"snapshot": project.runs.get(judge="manual").snapshot_id, "samples": 1}
    project.jobs.create(kind="judge", arguments=arguments, status="failed", error="No model is configured.")
    Job.objects.exclude(process="").update(process="synthetic")
    project.artifacts.filter(name="retired").update(is_gone=True)
    _send(project, user, "waiting.md", "It was still waiting")
    _check_every_column()


def _send(project, user, name, weakness, **fields):
    upload = Upload(project=project, user=user, **fields)
    staging.accept(upload, [ContentFile(samples.critic_report(weakness=weakness).encode(), name)])
    return project.uploads.latest("pk")


def _edit_runs(project, user):
    run_job(_send(project, user, "sent.md", "It came by the web", key="0" * 64, subject="sent", at=START).job_id)
    staging.accept(Upload(project=project), [ContentFile(samples.reflection()[:400].encode(), "reflection.json")])
    run_job(project.uploads.latest("pk").job_id)
    undone = _send(project, user, "undone.md", "It was taken back")
    run_job(undone.job_id)
    edits.undo(Upload.objects.get(pk=undone.pk))
    reported = project.runs.filter(judge="reported")
    edits.set_excluded(project, reported.filter(name="kelp-1"), True)
    edits.set_time(reported.get(rubric="result"), START)
    snapshot = reported.get(name="kelp-0").snapshot
    scores = dict.fromkeys(reported.get(name="kelp-0").scores, Score(5.0, "About half of it is right."))
    scores["coverage"] = Score(None, "There is no brief to judge it by.")
    grading.save_by_hand(snapshot, grading.evidence_to_judge(snapshot), scores, user.username, user.pk)


def _do_work(project):
    def topic(title):
        return project.topics.get(title=title)

    merged = merging.merge(topic("The search repeats itself"), topic("Searches are repeated"), "ci")
    changes.comment(changes.change(merged, "ci", owner="Owner A"), "ci", "Synthetic.")
    merging.reject(topic("Tang på bunnen"), [merged], "ci", done=True)
    changes.change(topic("Tang på bunnen"), "ci", status="resolved", fixed_at=START, commit="abc1234", owner="åse")
    merging.split(project.topics.get(title__startswith="Lost ").wordings.latest("pk"), "ci", exact=True)
    shipped = {"status": "shipped", "fixed_at": datetime(2026, 2, 2, tzinfo=UTC), "due": date(2026, 3, 1)}
    watched = {"measure": "sources_total", "better": "higher", "pull_request": "https://git.example.com/kelp/pull/1"}
    advice = changes.change(topic("Remember earlier searches"), "ci", priority=1, **shipped, **watched)
    Topic.objects.filter(pk=advice.pk).update(verdict_at=datetime(2026, 2, 4, tzinfo=UTC))
    project.notes.create(day=date(2026, 2, 2), text="A synthetic note", author="ci")
    series = {"rubric": "reflect", "judge": "reported", "subject": "kelp", "measure": "overall"}
    project.shift_reviews.create(**series, at=START, rose=True, state="dismissed", author="ci")


def _set_up_team(project, user):
    owners.add_rule(project, "scripts/*", "Owner A")
    invitations.create(project, user, Role.VIEWER, project.people.get(name="Owner A"))
    Repository.objects.create(project=project, url="https://git.example.com/kelp")


def _set_up_alerts(project):
    Origin.objects.create(url="https://hooks.example.com:443")
    place = {"kinds": ["shift"], "base_url": "https://example.com"}
    project.channels.create(target="https://hooks.example.com/kelp", secret="synthetic", **place)
    channel = project.channels.create(target="team@example.com", **place)
    alert = project.alerts.create(kind="shift", key="synthetic", text="It rose.", path="/", facts={"z": 1, "a": 2.0})
    sending.queue(channel, [alert])
    sending.queue(project.people.get(name="åse"), [alert])


def _check_every_column():
    empty = []
    for app in ("evaluations", "dashboards"):
        for model in apps.get_app_config(app).get_models(include_auto_created=True):
            for field in model._meta.concrete_fields:
                if not any(model.objects.values_list(field.attname, flat=True)):
                    empty.append(str(field))
    assert not empty, f"Give a value to {empty}."
