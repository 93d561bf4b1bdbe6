"""What must be the same on both databases, and on any storage. The suite runs this file on each database."""

import errno
import json
import os
import random
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError

from evalsite.runtime import cleanup, tasks
from evaluations.core.errors import Refusal
from evaluations.ingest import staging
from evaluations.ingest.storage import originals
from evaluations.jobs import queue
from evaluations.models import Job, Run, Upload
from evaluations.services import edits
from tests import samples


def accept(project):
    staging.accept(upload := Upload(project=project), [ContentFile(samples.critic_report().encode(), "a.md")])
    return upload


def test_json_keeps_its_order_and_its_numbers_and_can_be_searched(project):
    value = {"zeta": 1e22, "a": {"long key": 2.0, "b": None}, "path": "C:\\u0000 é", "n": 3}
    job = Job.objects.create(project=project, arguments=value)
    found = Job.objects.filter(arguments__n=3, arguments__path__icontains="c:").exclude(arguments={}).get()
    assert (found, json.dumps(found.arguments)) == (job, json.dumps(value))


def test_long_text_and_nul_are_no_error(project):
    Job.objects.create(project=project, kind="k" * 500, arguments={"text": "a\0b", "n": 1})
    assert Job.objects.get(arguments__n=1).kind == "k" * 500
    assert not Job.objects.filter(kind="a\0b").exists()


def test_a_key_that_no_index_holds_is_refused(project):
    key = random.Random(1).randbytes(2000).hex()
    assert project.artifacts.create(kind="skill", key=key[:2000]).pk
    with pytest.raises(Refusal, match="over 2,000 bytes"):
        project.artifacts.create(kind="skill", key=key)


def test_labels_are_exported_in_one_order(ingest, cli):
    ingest({"a.md": samples.critic_report()}, "--label", "ab=1", "--label", "a_c=2", "--label", "a-d=3")
    assert list(cli("export").json[0]["labels"]) == ["a-d", "a_c", "ab"]


def test_storage_need_not_be_a_folder(project, client, settings):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    queue.perform(accept(project).job_id, tasks.HANDLERS)
    cleanup.tidy()
    page = client.get(f"/p/default/originals/{project.originals.get().pk}/")
    assert b"".join(page.streaming_content).decode() == samples.critic_report()
    assert not any(settings.MEDIA_ROOT.iterdir())
    edits.delete_runs(project, Run.objects.all())
    originals.discard(project, originals.stored_hashes(project))
    assert (list(originals.stored_hashes(project)), originals.listing("uploads")[1]) == ([], [])


def test_what_a_kill_left_in_storage_goes_once_it_is_old(project, settings):
    waiting = accept(project).staged_as
    for name in ("uploads/old.bundle", "drafts/old.part"):
        default_storage.save(name, ContentFile(b"x"))
    for path in Path(settings.MEDIA_ROOT).glob("*/*"):
        os.utime(path, (0, 0))
    default_storage.save("uploads/young.bundle", ContentFile(b"x"))
    cleanup.tidy()
    left = {path.name for path in Path(settings.MEDIA_ROOT).glob("*/*")}
    assert left == {f"{waiting}.bundle", f"{waiting}.manifest", "young.bundle"}


def test_a_job_that_gets_on_outlasts_any_number_of_stops(project, settings):
    tries = []

    def step(job, claim):
        tries.append(job.claim_token)
        claim.confirm(finished=len(tries) == 9)
        if len(tries) < 9:
            raise queue.TryLater("Not yet.")

    job = queue.create(project, "long")
    for _ in range(9):
        queue.perform(job.pk, {"long": step})
    assert (Job.objects.get().status, len(set(tries))) == ("done", 9)


def test_a_storm_of_kills_does_not_use_up_a_jobs_tries(project):
    job = Job.objects.create(project=project, kind="any", failures=2)
    handlers = {"any": lambda job, claim: claim.confirm(finished=True)}
    queue.just_started.set()
    try:
        queue.perform(job.pk, handlers)
    finally:
        queue.just_started.clear()
    assert Job.objects.values_list("status", "failures").get() == ("queued", 2)
    queue.perform(job.pk, handlers)
    assert Job.objects.get().status == "done"


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [(OSError(errno.ENOSPC, "No space"), 507, "disk is full"), (OperationalError("gone"), 503, "does not answer")],
)
def test_the_upload_page_says_when_the_machine_is_at_fault(client, monkeypatch, error, status, said):
    def fail(*_):
        raise error

    monkeypatch.setattr(staging, "accept", fail)
    client.raise_request_exception = False
    answer = client.post("/p/default/uploads/", {"text": "A report"}, headers={"Accept": "application/json"})
    assert (answer.status_code, said in answer.json()["error"]) == (status, True)
    page = client.post("/p/default/uploads/", {"text": "A report"}, headers={"Accept": "text/html"})
    assert (page.status_code, f"Error {status}" in page.text, said in page.text) == (status, True, True)
