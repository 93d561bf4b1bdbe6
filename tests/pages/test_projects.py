import pytest

from dashboards import demo
from evaluations.jobs import queue
from evaluations.models import Project, ReceiptLine, Run
from evaluations.rubrics import BUILT_IN
from tests.pages.helpers import text

LISTS = (
    "",
    "runs/",
    "trends/",
    "sessions/",
    "skills/",
    "audit/",
    "shifts/",
    "compare/",
    "bugs/",
    "recommendations/",
    "judges/",
)


@pytest.mark.parametrize("path", LISTS)
def test_an_empty_page_says_what_to_do(client, path):
    assert 'class="empty"' in client.get(f"/p/default/{path}").text


def test_create_rename_and_delete(client):
    assert client.post("/projects/new/", {"name": "Études 2"}).url == "/p/%C3%A9tudes-2/"
    assert "already a project" in text(client.post("/projects/new/", {"name": "études 2"}))
    client.post("/p/études-2/settings/", {"name": "Studies"})
    assert Project.objects.get(slug="études-2").name == "Studies"
    client.post("/p/études-2/delete/")
    assert list(Project.objects.values_list("slug", flat=True)) == ["default"]


def test_the_demo_fills_every_page_and_stays_deleted(client, settings):
    project = demo.load()
    assert project.runs.filter(rubric="reflect", judge="reported").count() == 60
    assert not ReceiptLine.objects.filter(outcome="problem").exists()
    paths = [
        *LISTS,
        *(f"{page}?rubric={rubric}" for rubric in BUILT_IN for page in ("", "trends/", "runs/", "shifts/")),
    ]
    for path in paths:
        response = client.get(f"/p/{project.slug}/{path}")
        assert "Synthetic demo. Everything here is made up" in text(response)
        assert 'class="empty"' not in response.text, path
    trials = project.runs.filter(rubric="sprint", judge="rules").order_by("occurred_at")
    assert [(run.band, run.audit) for run in trials] == [("REJECTED", []), ("APPROVED", [])]
    assert client.get(trials[0].get_absolute_url(), {"tab": "details"}).text.count('alt="The page after:') == 4
    client.post(f"/p/{project.slug}/delete/")
    assert (Run.objects.count(), demo.is_due()) == (0, False)


def test_an_interrupted_demo_goes_on_and_repeats_nothing(client, monkeypatch):
    def fill_the_disk(project, start):
        add(project, start)
        raise OSError("No space")

    add = demo.trial.add
    with monkeypatch.context() as patch:
        patch.setattr(demo.trial, "add", fill_the_disk)
        project = demo.load()
    assert "waiting for a worker" in text(client.get(f"/p/{project.slug}/runs/"))
    uploads = set(project.uploads.values_list("pk", flat=True))
    queue.perform(project.demo_job.pk, {"demo": demo.fill})
    assert "The demo is complete" in text(client.get(f"/p/{project.slug}/demo-progress/"))
    assert not project.runs.filter(rubric="reflect").exclude(revision__upload__in=uploads).exists()
    assert not ReceiptLine.objects.filter(kind="run", outcome="unchanged").exclude(upload__in=uploads).exists()
    assert project.runs.filter(rubric="sprint", judge="rules").count() == 2
