"""`python -m tests.operating.stored.make` writes this version's folder. Run it once, just before a release."""

import gzip
import os
import sqlite3
import tempfile
from contextlib import closing
from datetime import date
from pathlib import Path

from evalsite import __version__
from tests import processes, samples

SECRET = "synthetic-and-public-so-never-serve-this-data"


def _files(root):
    bugs = [{"description": text} for text in ("The search repeats itself", "Searches are repeated", "Tang på bunnen")]
    advice = [{"title": "Remember earlier searches", "file": "scripts/search.py"}]
    for n in range(3):
        graded = samples.reflection((8, 7, 6 + n, 8, 9, 4), name=f"kelp-{n}", bugs=bugs[n:], recommendations=advice)
        samples.session(root / f"kelp-{n}", f"s-{n}", f"2026-02-0{n + 1}T10:00:00Z", graded=graded)
    reports = {
        "skills/tidy/SKILL.md": samples.skill_md(),
        "skills/tidy/eval-report.md": samples.skill_report(),
        "result.json": samples.result_report(),
        "review.md": samples.critic_report() + samples.re_evaluation(),
        "run.log": samples.sprint_verdict("REJECTED"),
    }
    return samples.write(root, reports)


def add_the_rest():
    """Rows for every model that an ingest leaves empty. It runs inside `evalsite shell`."""
    from django.apps import apps
    from django.contrib.auth.models import User
    from django.core.files.base import ContentFile

    from dashboards.alerts import delivering
    from dashboards.models import Repository
    from dashboards.work import changes, invitations, merging, owners
    from evaluations.ingest import staging
    from evaluations.models import Job, Origin, Project, Role, Token, Upload

    project, user = Project.objects.get(), User.objects.get()
    Token.objects.update(digest="no token has this digest")
    invitations.create(project, user, Role.VIEWER)
    Origin.objects.create(url="https://hooks.example.com:443")
    Repository.objects.create(project=project, url="https://git.example.com/kelp")
    owners.add_rule(project, "scripts/*", "Owner A")
    first, second, *_ = project.topics.filter(kind="bug").order_by("pk")
    changes.comment(changes.change(merging.merge(first, second, "ci"), "ci", owner="Owner A"), "ci", "Synthetic.")
    project.notes.create(day=date(2026, 2, 2), text="A synthetic note", author="ci")
    series = {"rubric": "reflect", "judge": "reported", "measure": "overall"}
    project.shift_reviews.create(**series, at=project.created_at, rose=True, state="dismissed", author="ci")
    channel = project.channels.create(target="team@example.com", kinds=["shift"], base_url="https://example.com")
    alert = project.alerts.create(kind="shift", key="synthetic", text="It rose.", path="/", facts={"z": 1, "a": 2.0})
    delivering.queue(channel, [alert])
    Job.objects.update(status="done")
    waiting = ContentFile(samples.critic_report(weakness="It was still waiting").encode(), "waiting.md")
    staging.accept(Upload(project=project, user=user), [waiting])
    ours = (m for app in ("evaluations", "dashboards") for m in apps.get_app_config(app).get_models(True))
    assert not (empty := [model.__name__ for model in ours if not model.objects.exists()]), f"Add rows to {empty}."


def main():
    folder = Path(__file__).parent / __version__
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        os.environ.pop("EVALSITE_TEST_ON", None)

        def run(*arguments):
            done = processes.run(home, *arguments, EVALSITE_SECRET_KEY=SECRET, EVALSITE_SIMILARITY="tfidf")
            assert done.returncode == 0, done.stderr
            return done.stdout

        run("ingest", _files(Path(scratch, "runs")).name, "--label", "commit=abc1234", "--label", "Zone=nørd")
        run(
            "evaluate",
            "output",
            samples.write(Path(scratch), {"stock.csv": "Item,Count\nPens,2\n"}) / "stock.csv",
            "--save",
        )
        run("token", "create", "ci", "--role", "admin")
        run("shell", "--command", f"from {__spec__.name} import add_the_rest; add_the_rest()")
        run("backup", folder / "backup.tar.gz")
        (folder / "export.json.gz").write_bytes(gzip.compress(run("export").encode(), mtime=0))
        with closing(sqlite3.connect(home / "evalsite.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [str(copy := Path(scratch, "copy"))])
        (folder / "evalsite.sqlite3.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
