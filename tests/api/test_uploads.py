import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from evaluations.ingest import staging
from evaluations.models import Job, Run, Upload
from tests import samples
from tests.api.conftest import Api, error, work


def part(name="reflection.json", content=None):
    return SimpleUploadedFile(name, (samples.reflection() if content is None else content).encode())


def finished(api, **form):
    accepted = api.post("uploads", form=form)
    assert accepted.status_code == 202, accepted.content
    work()
    return api.get(f"/uploads/{accepted.json()['id']}").json()


def test_an_upload_is_queued_and_then_gives_its_receipt(editor):
    pk = editor.post("uploads", form={"file": part()}).json()["id"]
    assert editor.get(f"/uploads/{pk}").json()["status"] == "queued"
    work()
    expected = {"status": "done", "created": 1, "updated": 0, "unchanged": 0, "problems": []}
    expected |= {"runs": [Run.objects.get().pk], "url": f"/p/default/uploads/{pk}/"}
    assert editor.get(f"/uploads/{pk}").json().items() >= expected.items()


def test_several_files_take_labels_a_subject_and_a_time(editor):
    files = [part(), part("tidy.md", samples.skill_report()), part("notes.json", "{")]
    got = finished(editor, file=files, label=["commit=abc", "model=m"], subject="s", at="2026-03-01T10:00:00Z")
    assert (got["created"], [problem["path"] for problem in got["problems"]]) == (2, ["notes.json"])
    run = Run.objects.get(rubric="reflect")
    assert (run.label_map, run.subject, run.occurred_at.day) == ({"commit": "abc", "model": "m"}, "s", 1)


def test_a_manifest_names_the_files_of_a_bundle(editor):
    report = samples.reflection()
    lines = [["kelp/reflection.json", len(report.encode()), None, True], ["kelp/big.pdf", 10**9, None, False]]
    manifest = part("manifest", "\n".join(map(json.dumps, lines)))
    assert finished(editor, file=part("bundle", report), manifest=manifest)["created"] == 1


def test_a_failed_job_gives_its_error_as_a_problem(editor):
    pk = editor.post("uploads", form={"file": part()}).json()["id"]
    Job.objects.update(status="failed", error="It stopped its worker 5 times.")
    assert editor.get(f"/uploads/{pk}").json()["problems"][0]["message"] == "It stopped its worker 5 times."


def test_the_same_key_gives_the_same_upload(editor, admin):
    def send(api, key):
        return api.post("uploads", form={"file": part()}, headers={"Idempotency-Key": key}).json()["id"]

    first = send(editor, "a")
    assert send(editor, "a") == first
    assert len({first, send(editor, "b"), send(admin, "a")}) == Job.objects.count() == 3


@pytest.mark.django_db(transaction=True)
def test_a_race_for_one_key_leaves_one_upload_and_its_files(editor, monkeypatch):
    together, accept = threading.Barrier(4), staging.accept
    monkeypatch.setattr(staging, "accept", lambda *given: (together.wait(30), accept(*given)))

    def send(_):
        try:
            return Api(editor.secret).post("uploads", form={"file": part()}, headers={"Idempotency-Key": "k"}).json()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert {answer["id"] for answer in pool.map(send, range(4))} == {Upload.objects.get().pk}
    assert (Job.objects.count(), len(default_storage.listdir("uploads")[1])) == (1, 2)


@pytest.mark.parametrize("more", [{"label": "x"}, {"at": "soon"}, {"subject": "s" * 501}, {"file": "text"}])
def test_bad_input_stores_nothing(editor, more):
    assert error(editor.post("uploads", form={"file": part(), **more})) == (422, "invalid")
    assert not Upload.objects.exists()


def test_a_damaged_manifest_and_a_crossed_limit_are_refused(editor, monkeypatch):
    assert error(editor.post("uploads", form={"file": part(), "manifest": part("m", "[")})) == (422, "invalid")
    monkeypatch.setenv("EVALSITE_MAX_UPLOAD_BYTES", "10")
    assert error(editor.post("uploads", form={"file": part()})) == (413, "too_large")


def test_a_viewer_reads_but_cannot_send_and_an_outsider_does_neither(editor, viewer, outsider):
    pk = finished(editor, file=part())["id"]
    assert viewer.get(f"/uploads/{pk}").status_code == 200
    assert error(viewer.post("uploads", form={"file": part()})) == (403, "forbidden")
    assert error(outsider.post("uploads", form={"file": part()})) == (404, "not_found")
    assert outsider.get(f"/uploads/{pk}").content == outsider.get("/uploads/999").content
