"""A synthetic project, written as real files and loaded like any other upload."""

import random
import tempfile
from datetime import UTC, timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction

from dashboards.demo import examined, iterations, others, sessions, trial, work
from evaluations.ingest.pipeline import ingest
from evaluations.jobs import queue
from evaluations.models import Job, Project
from evaluations.services import edits

SLUG = "synthetic-demo"


def is_due() -> bool:
    """Return whether to load the demo. It is loaded once, so a deleted demo stays deleted."""
    return not (settings.HOME / "demo.loaded").exists()


def load() -> Project:
    """Make the demo and wait until it is full."""
    job = load_later()
    queue.perform(job.pk, {"demo": fill})
    return job.project


def load_later() -> Job:
    """Make the demo, empty, and queue the job that fills it."""
    for interrupted in Project.objects.filter(slug=SLUG, is_demo=True):
        edits.delete_project(interrupted)
    with transaction.atomic():
        job = queue.create(Project.objects.create(slug=SLUG, name="Synthetic demo", is_demo=True), "demo")
    (settings.HOME / "demo.loaded").touch()
    return job


def fill(job: Job, claim: queue.Claim) -> None:
    """Store the demo's uploads, going on from where an earlier try stopped, and then the rest in one step."""
    start = (job.created_at.astimezone(UTC) - timedelta(days=91)).replace(hour=9, minute=0, second=0, microsecond=0)
    chance = random.Random(7)
    with tempfile.TemporaryDirectory(prefix="evalsite-") as scratch:
        folders = [*sessions.write(Path(scratch), start, chance), *others.write(Path(scratch), start, chance)]
        folders.append((iterations.write(Path(scratch), start), {}))
        for done, (folder, labels) in enumerate(folders):
            Job.objects.filter(pk=job.pk).update(arguments={"done": done, "steps": len(folders) + 1})
            _ingest(job.project, claim, folder, labels)
    with transaction.atomic():
        claim.confirm(finished=True)
        examined.add(job.project, start)
        trial.add(job.project, start)
        work.add(job.project)


def _ingest(project: Project, claim: queue.Claim, folder: Path, labels: dict[str, str]) -> None:
    with transaction.atomic():
        claim.confirm()
        upload, _ = project.uploads.get_or_create(title=f"Synthetic {folder.name}", defaults={"labels": labels})
    if upload.finished_at is None:
        ingest(upload, lambda search: search.folder(folder), before_commit=lambda _: claim.confirm())
