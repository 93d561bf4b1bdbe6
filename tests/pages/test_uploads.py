from django.core.files.uploadedfile import SimpleUploadedFile

from evaluations.models import Project, Upload
from tests import samples
from tests.pages.helpers import finish_upload, text

UPLOADS = "/p/default/uploads/"


def picked(**files):
    return [SimpleUploadedFile(name.replace("_", "."), content.encode()) for name, content in files.items()]


def test_progress_then_a_receipt_with_each_problem(client, project):
    files = picked(good_json=samples.reflection(), cut_json=samples.reflection()[:400])
    receipt = client.post(UPLOADS, {"file": files, "commit": "abc"}).url
    assert "Waiting for a worker" in text(client.get(receipt))
    finish_upload()
    assert client.get(receipt, headers={"HX-Request": "true"}).headers["HX-Refresh"] == "true"
    page = text(client.get(receipt))
    assert "Runs created 1 Updated 0 Unchanged 0 Files not read 1" in page
    assert "cut.json Line" in page
    assert project.runs.get().label_map == {"commit": "abc"}


def test_a_pasted_report_with_its_subject_and_time(client, project):
    client.post(UPLOADS, {"text": samples.critic_report(), "subject": "parser.py", "at": "2026-03-01T12:00"})
    finish_upload()
    run = project.runs.get()
    assert (run.subject, run.overall, run.occurred_at.hour) == ("parser.py", 5.5, 12)


def test_nothing_chosen(client):
    response = client.post(UPLOADS, {})
    assert (response.status_code, "Choose files or a folder" in response.text) == (400, True)


def test_too_large_names_the_limit_and_stores_nothing(client, monkeypatch):
    monkeypatch.setenv("EVALSITE_MAX_UPLOAD_BYTES", "100")
    response = client.post(
        UPLOADS, {"file": picked(a_json=samples.reflection())}, headers={"Accept": "application/json"}
    )
    assert "EVALSITE_MAX_UPLOAD_BYTES" in response.json()["error"]
    assert not Upload.objects.exists()


def test_uploads_from_the_demo_go_elsewhere(client):
    Project.objects.create(slug="demo", name="Demo", is_demo=True)
    assert client.post("/p/demo/uploads/", {"text": samples.critic_report()}).url.startswith("/p/default/")


def test_undo_asks_then_removes_only_that_upload(client, project, three_runs):
    url = f"{UPLOADS}{Upload.objects.latest('pk').pk}/undo/"
    assert "it created (2)" in text(client.get(url))
    assert "This upload was undone" in text(client.post(url, follow=True))
    assert project.runs.get().name == "alder"
