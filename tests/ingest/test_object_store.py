"""Files in an S3 store, through django-storages, against moto's server on loopback."""

import json

import boto3
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from moto.server import ThreadedMotoServer

from benchmarks.faults.services import free_port
from evalsite.config import backends
from evaluations.ingest import pipeline, staging
from evaluations.models import Run, Upload
from tests.ingest.helpers import run_counts
from tests.ingest.test_jobs import THREE
from tests.pages.helpers import text


class Store:
    """It keeps its files while it is down."""

    def __init__(self):
        self.port, self.server = free_port(), None

    def up(self):
        self.server = ThreadedMotoServer("127.0.0.1", self.port, verbose=False)
        self.server.start()

    def down(self):
        server, self.server = self.server, None
        if server:
            server.stop()
            server._server.server_close()


@pytest.fixture
def store(settings, monkeypatch):
    store = Store()
    store.up()
    for name, value in {"AWS_MAX_ATTEMPTS": "1", "AWS_EC2_METADATA_DISABLED": "true", "NO_PROXY": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    where, bucket = {"endpoint_url": f"http://127.0.0.1:{store.port}", "region_name": "us-east-1"}, f"b{store.port}"
    boto3.client("s3", aws_access_key_id="id", aws_secret_access_key="key", **where).create_bucket(Bucket=bucket)
    options = {"bucket_name": bucket, "access_key": "id", "secret_key": "key", **where}
    monkeypatch.setenv("EVALSITE_STORAGE", "storages.backends.s3.S3Storage")
    monkeypatch.setenv("EVALSITE_STORAGE_OPTIONS", json.dumps(options))
    settings.STORAGES = settings.STORAGES | {"default": backends.storage()}
    yield store
    store.down()


def staged():
    return default_storage.listdir("uploads")[1]


def test_an_upload_is_read_and_shown(store, upload, client):
    done = upload(THREE)
    assert (done.status, run_counts(done), staged()) == ("done", (3, 0, 0), [])
    assert "Fault 0" in text(client.get(Run.objects.get(name="0.md").get_absolute_url(), {"document": "Evaluation"}))


def test_an_outage_before_the_job_only_delays_it(store, stage, work):
    upload = stage(THREE)
    store.down()
    waiting = work(upload)
    assert (waiting.status, "the file store failed" in waiting.job.error) == ("queued", True)
    store.up()
    assert run_counts(work(upload)) == (3, 0, 0)


def test_a_long_outage_fails_it_but_it_goes_on_from_its_receipt(store, stage, work, client, settings, monkeypatch):
    settings.JOB_MAX_TRIES = 1
    prepare = pipeline.prepare
    monkeypatch.setattr(pipeline, "_BATCH_ITEMS", 1)

    def failing_at_the_last(upload, item, keep):
        if item.path == "runs/2.md":
            monkeypatch.setattr(pipeline, "prepare", prepare)
            store.down()
        return prepare(upload, item, keep)

    monkeypatch.setattr(pipeline, "prepare", failing_at_the_last)
    failed = work(stage(THREE))
    store.up()
    staging.clear_ended()
    assert (failed.status, run_counts(failed), len(staged())) == ("failed", (2, 0, 0), 2)
    assert "Its files are kept until it is read or undone. Try again" in text(client.get(failed.get_absolute_url()))
    client.post(f"{failed.get_absolute_url()}retry/")
    done = work(failed)
    assert (done.status, run_counts(done), done.summary["problems"], staged()) == ("done", (3, 0, 0), 0, [])
    assert "Only an upload that failed" in text(client.post(f"{failed.get_absolute_url()}retry/", follow=True))


def test_during_an_outage_an_upload_is_not_accepted_and_is_told_why(store, client):
    store.down()
    client.raise_request_exception = False
    sent = {"file": SimpleUploadedFile("a.md", THREE["runs/0.md"].encode())}
    response = client.post("/p/default/uploads/", sent, headers={"Accept": "application/json"})
    assert (response.status_code, Upload.objects.count()) == (503, 0)
    assert "file store does not answer" in response.json()["error"]
