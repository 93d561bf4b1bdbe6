"""A synthetic project, written as real files and loaded like any other upload."""

import random
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import transaction

from dashboards.demo import examined, iterations, others, sessions, trial, work
from evaluations.ingest.pipeline import ingest
from evaluations.jobs import queue
from evaluations.models import Job, Project, Upload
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
    """Take each step that an earlier try did not. A step is stored whole or not at all."""
    start = (job.created_at.astimezone(UTC) - timedelta(days=91)).replace(hour=9, minute=0, second=0, microsecond=0)
    with tempfile.TemporaryDirectory(prefix="evalsite-") as scratch:
        steps = _steps(job.project, Path(scratch), start)
        for index in range(job.arguments.get("done", 0), len(steps)):
            with transaction.atomic():
                claim.confirm(finished=index + 1 == len(steps))
                steps[index]()
                job.arguments = {"done": index + 1, "steps": len(steps)}
                job.save(update_fields=["arguments"])


def _steps(project: Project, scratch: Path, start: datetime) -> list[Callable[[], None]]:
    chance = random.Random(7)
    folders = [*sessions.write(scratch, start, chance), *others.write(scratch, start, chance)]
    folders.append((iterations.write(scratch, start), {}))
    return [
        *(partial(_ingest, project, folder, labels) for folder, labels in folders),
        partial(examined.add, project, start),
        partial(trial.add, project, start),
        partial(work.add, project),
    ]


def _ingest(project: Project, folder: Path, labels: dict[str, str]) -> None:
    upload = Upload.objects.create(project=project, title=f"Synthetic {folder.name}", labels=labels)
    ingest(upload, lambda search: search.folder(folder))
