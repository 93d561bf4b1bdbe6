from pathlib import Path

import pytest
from django.core.files.base import ContentFile

from evalsite.runtime import tasks
from evaluations import signals
from evaluations.ingest import staging
from evaluations.models import Upload


@pytest.fixture
def inspect(cli):
    return lambda *paths: cli("inspect", *paths, "--json").json


@pytest.fixture
def exported(project, cli):
    """The exported runs: all of them, or one judge's."""
    return lambda judge=None: cli("export", "--format", "json", *(["--judge", judge] if judge else [])).json


@pytest.fixture
def stored_files(settings):
    """The content of every file in storage."""
    return lambda: sorted(path.read_bytes() for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file())


@pytest.fixture
def committing(django_capture_on_commit_callbacks):
    """Inside it, what waits for a commit runs, though the test's own transaction never commits."""
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def stage(project):
    """Accepts a map of paths to content as the upload page sends it. A number is the size of a file left out."""

    def accept(files, **fields):
        sent = {path: c.encode() if isinstance(c, str) else c for path, c in files.items() if not isinstance(c, int)}
        entries = [
            staging.Entry(path, len(sent[path])) if path in sent else staging.Entry(path, size, sent=False)
            for path, size in files.items()
        ]
        upload = Upload(project=project, **fields)
        staging.accept(upload, [ContentFile(b"".join(sent.values()), "bundle")], entries)
        return upload

    return accept


@pytest.fixture
def work(monkeypatch):
    """Does an upload's job as a worker would, and gives the upload as it is afterwards."""
    monkeypatch.setattr(tasks, "close_old_connections", lambda: None)  # It would close the test's transaction.

    def run(upload):
        tasks.run_job(upload.job_id)
        return Upload.objects.get(pk=upload.pk)

    return run


@pytest.fixture
def upload(stage, work):
    return lambda files, **fields: work(stage(files, **fields))


@pytest.fixture
def heard():
    """The names of the runs announced as stored, and "changed" for each change to a project."""
    log = []

    def on_stored(runs, **_):
        log.extend(run.name for run in runs)

    def on_changed(**_):
        log.append("changed")

    signals.runs_stored.connect(on_stored)
    signals.project_changed.connect(on_changed)
    yield log
    signals.runs_stored.disconnect(on_stored)
    signals.project_changed.disconnect(on_changed)
