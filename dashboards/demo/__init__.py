"""A synthetic project, written as real files and loaded like any other upload."""

import random
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings

from dashboards.demo import examined, iterations, others, sessions, trial, work
from evaluations.ingest.pipeline import ingest
from evaluations.models import Project, Upload
from evaluations.services import edits

SLUG = "synthetic-demo"


def is_due() -> bool:
    """Return whether to load the demo. It is loaded once, so a deleted demo stays deleted."""
    return not (settings.HOME / "demo.loaded").exists()


def load() -> Project:
    for interrupted in Project.objects.filter(slug=SLUG, is_demo=True):
        edits.delete_project(interrupted)
    project = Project.objects.create(slug=SLUG, name="Synthetic demo", is_demo=True)
    start = (datetime.now(UTC) - timedelta(days=91)).replace(hour=9, minute=0, second=0, microsecond=0)
    chance = random.Random(7)
    with tempfile.TemporaryDirectory(prefix="evalsite-") as scratch:
        for folder, labels in (
            *sessions.write(Path(scratch), start, chance),
            *others.write(Path(scratch), start, chance),
            (iterations.write(Path(scratch), start), {}),
        ):
            _ingest(project, folder, labels)
    examined.add(project, start)
    trial.add(project, start)
    work.add(project)
    (settings.HOME / "demo.loaded").touch()
    return project


def _ingest(project: Project, folder: Path, labels: dict[str, str]) -> None:
    upload = Upload.objects.create(project=project, title=f"Synthetic {folder.name}", labels=labels)
    ingest(upload, lambda search: search.folder(folder))
