"""A project with one of everything, whose names are long, unbroken and in several scripts."""

import io
import json
import tempfile
from contextlib import suppress
from pathlib import Path

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import transaction
from django.test import Client
from django.urls import reverse

from dashboards.alerts import sending
from dashboards.services.actions import invitations
from dashboards.topics import changes, merging, owners
from evalsite.accounts.passwords import reset_path
from evaluations.models import Job, Origin, Project, Role
from evaluations.services import access
from tests import samples
from tests.browser.routes import EMPTY, FULL
from tests.evaluating.sprint.app import Notes, serving
from tests.evaluating.sprint.helpers import ADD
from tests.judging.test_result import FILES
from tests.loop.helpers import day, runs
from tests.results import samples as results

UNBROKEN = "Wolfeschlegelsteinhausenbergerdorff" * 2
SCRIPTS = "评估报告の品質 تقييم الجودة Оценка 🧪"


def name(word):
    return f"{word}{UNBROKEN} {SCRIPTS}"


def _command(*arguments):
    call_command(*map(str, arguments), "--project", FULL, stdout=io.StringIO(), stderr=io.StringIO())


def _reflections(levels, first):
    bugs = [{"description": name(word), "reproduction": UNBROKEN * 2} for word in ("Lost ", "Has lost ", "Drops ")]
    advice = [
        {"title": name(word), "file": f"agents/{UNBROKEN}.md", "desired_behavior": name("Better")}
        for word in ("Mend ", "Do mend ", "Test ")
    ]
    files = runs(levels, first, bugs=bugs, recommendations=advice, metrics=lambda n: {name("m"): n}, overall_score=1)
    for path, text in files.items():
        report = json.loads(text)
        report["session"] |= {"name": name(path[:3]), "domain": name("Domain")}
        report["case"] = name(f"Case {int(path[:3]) % (4 + first // 8)}")
        report["metrics"]["cost_usd"] = 1234.5 + first
        report["dimensions"][0]["justification"] = name("Evidence ")
        yield path, json.dumps(report)


def _store(root):
    for first, level in ((0, 8), (8, 4)):
        labels = [f"--label={key}={name(str(level))}" for key in ("commit", "grader", UNBROKEN[:40])]
        files = samples.write(root / f"{level}", dict(_reflections([level] * 8, first)))
        _command("ingest", files, *labels, "--subject", name("Subject"))
    mixed = root / UNBROKEN
    session = samples.session(mixed / f"{UNBROKEN}评估", at="2025-12-01T10:00:00Z")
    table = f"| A | B |\n|---|---|\n| {UNBROKEN} | {SCRIPTS} |\n"
    samples.write(session, {"report.md": f"# {name('Report')}\n\n{table}\n```\n{UNBROKEN * 3}\n```\n"})
    skill = f"{UNBROKEN}技能"
    files = {
        f"skills/{skill}/SKILL.md": samples.skill_md(skill, f"Try to {name('tidy')}.\n\n{table}"),
        f"skills/{skill}/eval-report.md": samples.skill_report(skill),
        "critic.md": samples.critic_report(weakness=name("Weak")),
        "result.json": samples.result_report(risk_items=[name("Risk")]),
    }
    _command("ingest", samples.write(mixed, files))
    _other_tools(root / "tools", skill)
    _evaluate(root)
    namesake = {"SKILL.md": f"---\nname: {skill}\ndescription: Another.\n---\n\nNothing like it.\n"}
    _command("ingest", samples.write(root / "alone" / skill, namesake))


def _other_tools(root, skill):
    verdicts = [(True, False), (False, False)]
    files = {}
    for number in (1, 2):
        files |= results.iteration(number, dict.fromkeys((UNBROKEN, SCRIPTS), verdicts), top=f"{skill}-workspace")
    files = {path: text.replace("Check", name("Check")) for path, text in files.items()}
    files["run.json"] = results.deepeval(False, asked=name("Why"))
    files["a.jsonl"] = results.claude_code(name("Tidy"))
    files["support.rubric.yaml"] = results.RUBRIC.replace("Support reply", UNBROKEN[:60])
    files["support.json"] = results.support(name=name("Ticket"), output=name("Reply"))
    _command("ingest", samples.write(root, files))


def _evaluate(root):
    samples.write(root, {f"{UNBROKEN}.csv": "A,B\n1,2\n"})
    samples.write(root / f"{UNBROKEN}分析", FILES)
    with serving(Notes(root / "notes.db")) as app:
        contract = f"SPRINT CONTRACT for US1:\n- Story: {name('Story')}\n- Testable acceptance criteria:\n"
        samples.write(root, {"contract.md": f"{contract}  - [ ] {ADD[0]}\n- Server: {app.url}\n"})
        for kind, path in (("output", f"{UNBROKEN}.csv"), ("result", f"{UNBROKEN}分析"), ("sprint", "contract.md")):
            with suppress(SystemExit):  # A failing verdict is stored too.
                _command("evaluate", kind, root / path, "--save")


def _work(project, admin):
    bug, repeat, _ = project.topics.filter(kind="bug", title__contains=SCRIPTS).order_by("pk")[:3]
    advice, other, _ = project.topics.filter(kind="recommendation", title__contains=SCRIPTS).order_by("pk")[:3]
    author = admin.username
    merging.reject(bug, [repeat], author)
    changes.change(bug, author, status="resolved", fixed_at=day(4), owner=name("Owner"))
    advice = changes.change(advice, author, status="shipped", fixed_at=day(8), owner=name("Owner"), measure=name("m"))
    changes.change(other, author, owner=author, priority=1, due=day(0).date())
    changes.comment(bug, author, name("Comment"))
    owners.add_rule(project, "agents/*", name("Rule"))
    owners.add_rule(project, f"{UNBROKEN}/*", name("Rule"))
    project.notes.create(day=day(8).date(), text=name("Note"), author=author)
    return bug, advice


def _team(project, admin):
    viewer = User.objects.create_user(f"Зритель{UNBROKEN}", password="a long phrase")
    access.admit(project, viewer, Role.VIEWER)
    access.create_token(project, admin, Role.VIEWER, name("")[:100])
    Origin.objects.create(url=f"https://{UNBROKEN[:60].lower()}.invalid")
    with transaction.atomic():  # It has failed before a worker can see it, so nothing is sent.
        sending.queue(project.channels.create(target=f"{UNBROKEN}@example.invalid", kinds=["shift"]))
        Job.objects.filter(kind="deliver").update(status="failed", error=name("Refused"))
    return viewer


def _tabs(project, firsts):
    session, trial = (project.runs.get(pk=firsts[rubric, "rules"]) for rubric in ("reflect", "sprint"))
    queries = ("tab=fixes", "tab=metrics", "tab=records", "tab=files", "document=Report")
    return [*(f"{session.get_absolute_url()}?{query}" for query in queries), f"{trial.get_absolute_url()}?tab=details"]


def _examples(project, bug, advice):
    def at(route, query):
        return f"{reverse(route, args=[FULL])}?{query}"

    artifacts = {artifact.kind: artifact for artifact in project.artifacts.order_by("-pk")}
    firsts = {(run.rubric, run.judge): run.pk for run in project.runs.order_by("-pk")}
    run = firsts["reflect", "reported"]
    others = [firsts["checks", "reported"], firsts["support", "reported"]]
    upload = project.uploads.get(lines__path__endswith="critic.md").pk
    return {
        **{kind: [artifact.pk] for kind, artifact in artifacts.items()},
        "skill": [artifacts["skill"].pk, f"{artifacts['skill'].get_absolute_url()}?view=rendered"],
        "run": [run, *(pk for (_, judge), pk in firsts.items() if judge == "rules"), *others, *_tabs(project, firsts)],
        "search": [at("search", f"q={UNBROKEN[:9]}")],
        "runs": [at("runs", f"batch={project.runs.get(pk=others[0]).batch}")],
        "rubrics": [at("rubrics", "rubric=support")],
        "overview": [at("overview", "rubric=checks"), at("overview", "rubric=support")],
        "run-edit": [run],
        "run-delete": [run],
        "compare": [
            at("compare", f"run={run},{run + 9},{firsts['reflect', 'rules']}"),
            at("compare", f"run={firsts['reflect', 'rules']},{run}"),
        ],
        "trends": [at("trends", f"view={view}") for view in ("cases", "runs")],
        "compare-groups": [at("compare-groups", "a-until=2026-01-08&b-since=2026-01-09")],
        "bug": [bug.pk],
        "problem": [bug.pk, project.topics.filter(origin="lint").earliest("pk").pk],
        "problems": [at("problems", "folded=yes")],
        "recommendation": [advice.pk],
        "recommendations": [at("recommendations", "view=table")],
        "person": [advice.owner_id],
        "evaluate": [at("evaluate", f"protocol={protocol}") for protocol in ("result", "sprint")],
        "judge-by-hand": [artifacts[kind].snapshot_id for kind in ("session", "story")],
        "artifact-delete": [artifacts["skill"].pk],
        "receipt": [upload, project.uploads.get(lines__outcome="question").pk],
        "upload-undo": [upload],
    }


def _session(user):
    client = Client()
    client.force_login(user)
    return client.session.session_key


def fill():
    """Prints sessions to look with, and examples for the routes. It runs in a process with the server's home."""
    admin = User.objects.create_superuser(f"Админ{UNBROKEN}", password="a long phrase")
    with tempfile.TemporaryDirectory() as scratch:
        _store(Path(scratch))
    Project.named(EMPTY)
    both = Project.objects.filter(slug__in=(FULL, EMPTY))
    both.update(name=name("")[:100])
    both.filter(slug=FULL).update(is_demo=True)  # For its banner.
    project = both.get(slug=FULL)
    bug, advice = _work(project, admin)
    viewer = _team(project, admin)
    sessions = {"admin": admin, "viewer": viewer, "outsider": User.objects.create_user("outsider")}
    sessions = {role: _session(user) for role, user in sessions.items()}
    examples = _examples(project, bug, advice) | {
        "join": [reverse("join", args=["used"]), invitations.create(project, admin, Role.EDITOR, advice.owner)],
        "reset": [reverse("reset", args=["MQ", "used"]), reset_path(viewer)],
    }
    print(json.dumps({"sessions": sessions, "examples": examples}))
