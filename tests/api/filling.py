"""A project with at least two of everything, and a request for every operation that it would accept."""

import re

from dashboards.alerts import sending
from dashboards.models import Decision, Person, Topic
from dashboards.services.actions import invitations
from dashboards.topics import changes, merging, owners
from evaluations.models import Job, Original, Project, ReceiptLine, Role, Run
from evaluations.services import access, edits
from tests import samples
from tests.api.conftest import holder, part
from tests.loop.helpers import day, runs

WORD = "zanzibar"  # In the names and texts that outsiders must not learn.
ORIGIN = "https://app.invalid"  # Jobs are never run here, so nothing is sent to it.
CONTRACT = f"""SPRINT CONTRACT for US1:
- Story: Look
- Testable acceptance criteria:
  - [ ] Navigate to / → see "Hello"
- Server: {ORIGIN}
"""


def store_runs(cli, folder):
    bugs = [{"description": f"{WORD} {text}"} for text in ("broke", "is broken", "hangs", "lost 3 rows", "lost 4 rows")]
    advice = [{"title": f"Mend {WORD}", "file": "agents/a.md"}, {"title": f"Test {WORD}"}]
    files = runs([8] * 10 + [4] * 10 + [8] * 10, bugs=bugs, recommendations=advice, overall_score=1)
    skills = {f"skills/{name}/SKILL.md": samples.skill_md(name) for name in (WORD, "tidy")}
    cli("ingest", samples.write(folder / "runs", files), "--label", f"grader={WORD}")
    cli("ingest", samples.write(folder / "skills", skills))
    other = {"skills/tidy/SKILL.md": samples.skill_md(body="Mop up."), "eval-report.md": samples.skill_report()}
    cli("ingest", samples.write(folder / "elsewhere", other))
    for name, scores in ((WORD, 8), ("kelp", 7), (WORD, 6)):  # The last is a revision.
        graded = samples.reflection((scores,) * 6, name=name)
        session = samples.session(folder / name, name, "2025-01-01T10:00:00Z", sources=scores, graded=graded)
        cli("ingest", session)
        cli("evaluate", "session", session, "--save")
        cli("evaluate", "output", samples.write(folder, {f"{name}.csv": "A,B\n1,2\n"}) / f"{name}.csv", "--save")


def fill(project, cli, folder):
    """Gives the id to use after each word of a path, and each operation's arguments."""
    store_runs(cli, folder)
    Project.objects.filter(pk=project.pk).update(name=WORD)
    broke, broken, hangs, lost = project.topics.filter(kind="bug", title__startswith=WORD).order_by("pk")
    advice = project.topics.get(title=f"Mend {WORD}")
    changes.change(advice, WORD, status="shipped", fixed_at=day(20), owner=WORD)
    changes.change(lost, WORD, status="resolved", fixed_at=day(20), measure="overall")
    holder(project, Role.ADMIN, WORD)
    member = project.members.get(user__username=WORD)
    for number, other in enumerate((broke, hangs)):
        merging.reject(lost, [other], WORD)
        changes.comment(lost, WORD, f"On {WORD}")
        owners.add_rule(project, f"{WORD}/{number}", f"{WORD} {number}")
        invitations.create(project, member.user, Role.VIEWER)
        project.notes.create(day=day(number), text=WORD, author=WORD)
        sending.queue(project.channels.create(target=f"{WORD}{number}@example.com", kinds=["shift"]))
    Job.objects.filter(kind="deliver").update(status="failed")
    access.create_token(project, member.user, Role.VIEWER)
    for number in (1, 2):
        edits.join_cases(project, f"day-{number}", WORD)
    for commit, name in (("one", "day-1"), ("two", "day-2")):
        edits.relabel(project, project.runs.filter(name__startswith=name), {"commit": commit})
    run = project.runs.get(name=WORD, judge="reported")
    question = ReceiptLine.objects.get(outcome="question")
    failed = Job.objects.create(project=project, kind="upload", status="failed")
    project.uploads.filter(pk=question.upload_id).update(job=failed, staged_as="kept")  # So that it can be retried.
    ids = {
        "runs": run.pk,
        "artifacts": run.artifact_id,
        "versions": run.snapshot_id,
        "shifts": project.runs.get(name="day-10").pk,
        "originals": Original.objects.earliest("pk").pk,
        "people": Person.objects.get(name=f"{WORD} 0").pk,
        "path-rules": owners.rules_of(project)[0].pk,
        "decisions": Decision.objects.earliest("pk").pk,
        "members": member.pk,
        **{"bugs": lost.pk, "topics": lost.pk, "recommendations": advice.pk},
        **{name: getattr(project, name).earliest("pk").pk for name in _FIRSTS},
        "case-joins": project.joined_cases.earliest("pk").pk,
        "lines": question.pk,
        "groupings": Job.objects.create(project=project, kind="group", status="failed", error=WORD).pk,
        "uploads": question.upload_id,
    }
    return ids, _arguments(ids, broken)


_FIRSTS = ("notes", "invitations", "channels", "deliveries")


def _arguments(ids, other):
    wording = Topic.objects.get(pk=ids["topics"]).wordings.earliest("pk")
    bodies = {
        "change_project": {"name": "New"},
        "change_runs": {"ids": [ids["runs"]], "excluded": True},
        "change_run": {"excluded": True},
        "answer_question": {"same": True},
        "join_cases": {"case": "day-3", "into": "day-4"},
        "pin_baseline": {"value": "one"},
        "create_note": {"day": "2026-01-01", "text": "New"},
        "review_shift": {"state": "dismissed"},
        "judge_by_model": {},
        "judge_by_hand": {"scores": {"coverage": {"score": 5, "evidence": "Half."}}},
        "change_bug": {"status": "ignored"},
        "change_recommendation": {"priority": 1},
        "create_bug": {"title": "New", "measure": "sources_orphaned"},
        "create_recommendation": {"title": "New", "file": "a.md", "priority": 1},
        "move_topic": {"beside": other.pk},
        "start_grouping": {},
        "create_comment": {"text": "New"},
        "merge_topics": {"other": other.pk},
        "reject_repeats": {"others": [other.pk]},
        "split_topic": {"wording": wording.pk, "exact": True},
        "create_path_rule": {"pattern": "*", "person": "New"},
        "change_member": {"role": "viewer"},
        "create_invitation": {"role": "admin", "person": ids["people"]},
        "create_channel": {"target": f"{ORIGIN}/hook"},
    }
    return {name: {"body": body} for name, body in bodies.items()} | {
        "create_upload": {"file": samples.reflection()},
        "evaluate_output": {"file": "# A plan\n\nFirst look, then leap.\n"},
        "evaluate_result": {"file": "# Results\n\nThe mean is 3.\n"},
        "evaluate_sprint": {"file": CONTRACT},
        "compare_runs": {"query": {"run": list(Run.objects.order_by("pk").values_list("pk", flat=True)[:2])}},
        "compare_groups": {"query": {"a_until": "2026-01-10", "b_since": "2026-01-11"}},
    }


def call(api, method, path, ids, body=None, file=None, query=None):
    path = path.removeprefix("/api/v1").replace("{slug}", api.slug)
    path = re.sub(r"([\w-]+)/\{\w+\}", lambda found: f"{found[1]}/{ids[found[1]]}", path)
    if method == "get":
        return api.get(path, **query or {})
    return api.send(method, path, body, file and {"file": part("sent.md", file)})
