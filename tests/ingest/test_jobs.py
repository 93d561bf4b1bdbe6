import errno
import threading
import uuid
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import InMemoryStorage
from django.utils import timezone

from evalsite.runtime import cleanup
from evaluations.core.errors import Refusal
from evaluations.ingest import pipeline, staging
from evaluations.ingest.discovery.discover import NOTHING
from evaluations.jobs import broker, queue
from evaluations.models import Job, Run, Upload
from evaluations.services import edits
from tests import samples
from tests.ingest.helpers import counts, file, problems, run_counts

THREE = {f"runs/{n}.md": samples.critic_report(weakness=f"Fault {n}") for n in range(3)}
CONTENT = sorted(text.encode() for text in THREE.values())


class Killed(BaseException):
    """Nothing catches it, as nothing outlives a killed process."""


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(broker, "send", messages.append)
    return messages


@pytest.fixture
def at_last_item(monkeypatch):
    """Calls a function, once, when two of the three items are committed."""
    prepare = pipeline.prepare
    monkeypatch.setattr(pipeline, "_BATCH_ITEMS", 1)

    def arrange(happen):
        def preparing(upload, item, keep):
            if item.path == "runs/2.md":
                monkeypatch.setattr(pipeline, "prepare", prepare)
                happen()
            return prepare(upload, item, keep)

        monkeypatch.setattr(pipeline, "prepare", preparing)

    return arrange


def raising(error):
    def happen():
        raise error

    return happen


def lapse(**fields):
    Job.objects.update(lease_ends_at=timezone.now() - timedelta(seconds=1), **fields)


def test_the_message_is_sent_only_after_the_commit(stage, sent, committing):
    with committing():
        upload = stage(THREE)
        assert (upload.status, sent) == ("queued", [])
    assert sent == [upload.job_id]


def test_a_finished_job_leaves_only_originals(upload, stored_files):
    done = upload(THREE, labels={"commit": "a"})
    assert (done.status, run_counts(done), done.files_done, done.files_total) == ("done", (3, 0, 0), 3, 3)
    assert (stored_files(), Run.objects.filter(labels__value="a").count()) == (CONTENT, 3)


def test_a_session_sent_without_its_bulky_files_is_the_same_session(upload, ingest, tmp_path):
    session = samples.session(tmp_path / "kelp")
    file(session, "sources/src-3.pdf", b"%PDF")
    files = samples.files_of(session, "kelp/")
    upload({path: len(data) if "/sources/" in path else data for path, data in files.items()})
    assert counts(ingest(session)) == (0, 0, 2)


def test_an_upload_of_nothing_says_so(upload):
    assert list(problems(upload({".DS_Store": b"\0"})).values()) == [NOTHING]


def test_a_bundle_that_is_shorter_than_its_list_is_not_accepted(project):
    with pytest.raises(Refusal, match="arrived damaged"):
        staging.accept(Upload(project=project), [ContentFile(b"abc", "bundle")], [staging.Entry("a.md", 4)])


@pytest.mark.parametrize("line", [b"{", b'["a", -1, null, true]', b"[1, 1, null, true]", b'["a", 1]'])
def test_a_damaged_list_of_files_is_refused(line):
    with pytest.raises(Refusal, match="arrived damaged"):
        list(staging.parse_manifest([line]))


def test_a_message_that_comes_twice_does_no_harm(upload, work):
    done = work(upload(THREE))
    assert (done.job.tries, run_counts(done)) == (1, (3, 0, 0))


def test_a_held_job_is_neither_sent_again_nor_taken(stage, work, sent):
    upload = stage(THREE)
    Job.objects.update(status="running", lease_ends_at=timezone.now() + timedelta(seconds=30))
    queue.sweep(starting=True)
    assert (sent, work(upload).job.tries, Run.objects.count()) == ([], 1, 0)


def test_a_queued_job_is_sent_by_the_next_sweep_and_again_at_the_start(stage, sent):
    upload = stage(THREE)
    queue.sweep()
    queue.sweep()
    assert sent == [upload.job_id]
    queue.sweep(starting=True)
    assert sent == [upload.job_id] * 2


def test_a_killed_job_goes_on_when_its_lease_lapses(stage, work, sent, at_last_item, heard):
    upload = stage(THREE)
    at_last_item(raising(Killed))
    with pytest.raises(Killed):
        work(upload)
    lapse()
    queue.sweep()
    assert Job.objects.values_list("status", "failures").get(kind="upload") == ("queued", 1)
    done = work(upload)
    refresh = Job.objects.get(kind="refresh")
    assert (sent, done.status, run_counts(done)) == ([upload.job_id, refresh.pk], "done", (3, 0, 0))
    assert heard == ["0.md", "1.md", "changed", "2.md", "changed"]


def test_a_worker_that_lost_its_claim_stores_no_more(stage, work, at_last_item):
    at_last_item(lambda: Job.objects.update(claim_token=uuid.uuid4()))
    upload = work(stage(THREE))
    assert (upload.status, run_counts(upload)) == ("running", (2, 0, 0))
    lapse()
    assert run_counts(work(upload)) == (3, 0, 0)


def test_an_old_claim_changes_nothing_once_the_job_is_claimed_again(project):
    claims = []

    def die(job, claim):
        claims.append(claim)
        raise Killed

    job = queue.create(project, "any")
    for _ in range(2):
        lapse()
        with pytest.raises(Killed):
            queue.perform(job.pk, {"any": die})
    claims[0].give_up("Too late.")
    with pytest.raises(queue.ClaimLost):
        claims[0].confirm(finished=True)
    claims[1].confirm(finished=True)
    job.refresh_from_db()
    assert (job.status, job.failures, job.tries, job.error) == ("done", 1, 2, "")


def test_the_released_counters_are_still_taken():
    jobs = [Job(tries=2), Job(spared=1, tries=4, status="running"), Job(tries=1, status="done")]
    assert [(job.failures, job.tries) for job in jobs] == [(2, 2), (2, 3), (0, 1)]


def test_a_full_disk_is_tried_again(upload, work, at_last_item):
    at_last_item(raising(OSError(errno.ENOSPC, "No space left on device")))
    waiting = upload(THREE)
    assert (waiting.status, run_counts(work(waiting))) == ("queued", (3, 0, 0))


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space"), KeyError("No space")])
def test_a_failed_upload_keeps_its_files_until_undone(upload, at_last_item, stored_files, settings, committing, error):
    settings.JOB_MAX_TRIES = 1
    at_last_item(raising(error))
    done = upload(THREE)
    assert (done.status, run_counts(done), staging.can_retry(done)) == ("failed", (2, 0, 0), True)
    assert "No space" in done.job.error and len(stored_files()) == 4
    with committing():
        edits.undo(done)
    assert stored_files() == []


def test_an_upload_that_is_refused_is_not_kept(upload, at_last_item, stored_files):
    at_last_item(raising(Refusal("Too many files.")))
    done = upload(THREE)
    assert (done.status, staging.can_retry(done), stored_files()) == ("failed", False, CONTENT[:2])


def test_the_files_of_a_killed_undo_are_cleared_once_they_are_old(upload, stored_files, monkeypatch):
    upload({"kept.md": samples.critic_report(weakness="Kept")})
    edits.undo(upload(THREE))  # What would follow its commit never runs here.
    cleanup.tidy()
    assert len(stored_files()) == 4
    monkeypatch.setattr(cleanup, "GRACE", timedelta(0))
    cleanup.tidy()
    assert stored_files() == [samples.critic_report(weakness="Kept").encode()]


def test_a_job_that_keeps_killing_its_worker_is_given_up(stage, work, sent, stored_files):
    upload = stage(THREE)
    lapse(status="running", failures=4)
    queue.sweep()
    done = work(upload)
    assert (sent, done.status, done.job.error) == ([upload.job_id], "failed", "It stopped its worker 5 times.")
    assert (staging.can_retry(done), len(stored_files())) == (True, 2)


def test_any_storage_backend_can_read_and_seek_an_upload_of_several_files(project, settings):
    settings.STORAGES = {**settings.STORAGES, "default": {"BACKEND": "tests.ingest.test_jobs.Reading"}}
    parts = [ContentFile(data, f"{n}.txt") for n, data in enumerate((b"abc", b"", b"defg"))]
    staging.accept(Upload(project=project), parts)
    assert Reading.seen[0] == (7, b"abcdefg", b"cde")


class Reading(InMemoryStorage):
    seen = []

    def _save(self, name, content):
        whole = content.read()
        content.seek(2)
        self.seen.append((content.size, whole, content.read(3)))
        return super()._save(name, content)


def test_a_job_that_breaks_as_its_process_exits_is_not_said_to_have_failed(project, sent, monkeypatch, caplog):
    def interrupted(job, claim):
        queue.hand_back()
        raise RuntimeError("cannot schedule new futures after interpreter shutdown")

    monkeypatch.setattr(queue, "_stopping", threading.Event())
    job = queue.create(project, "demo")
    queue.perform(job.pk, {"demo": interrupted})
    job.refresh_from_db()
    assert (job.status, job.failures, caplog.text) == (Job.Status.QUEUED, 0, "")
