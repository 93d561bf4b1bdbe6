"""A run whose rubric this Evalsite lacks keeps its score, and breaks nothing."""

import pytest

from evaluations.models import Run
from tests import samples
from tests.loop.helpers import runs
from tests.pages.helpers import finish_jobs, text


@pytest.fixture
def stranger(ingest, project):
    ingest(runs([7] * 3, bugs=["Stalled"]) | {"odd.json": samples.reflection((5,) * 6, name="odd", bugs=["Hung"])})
    run = Run.objects.get(name="odd")
    run.revisions.update(content=run.revision.content | {"rubric": "support"})
    Run.objects.filter(pk=run.pk).update(rubric="support")
    finish_jobs()
    return run


def test_every_list_opens(client, stranger):
    for page in ("", "runs/", "trends/", "shifts/", "audit/", "bugs/", "recommendations/", "compare/", "uploads/"):
        assert client.get(f"/p/default/{page}").status_code == 200, page
    assert "odd" in text(client.get("/p/default/runs/"))


def test_its_page_shows_the_stored_score_and_says_why_no_more(client, stranger, project):
    page = text(client.get(stranger.get_absolute_url()))
    assert "5.0" in page and project.rubric("support").note in page and project.rubric("support").note


def test_it_is_exported(cli, stranger):
    assert [(run["rubric"], run["overall"]) for run in cli("export").json if run["name"] == "odd"] == [("support", 5)]
