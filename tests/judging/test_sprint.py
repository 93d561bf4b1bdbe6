"""Sprint QA through the command and the pages, in a real browser."""

import json
import socket

import pytest

from evaluations.models import Origin, Original, Run
from tests.evaluating.sprint.app import Notes, serving
from tests.evaluating.sprint.helpers import ADD, BRIEF
from tests.evaluating.stand_in import Grading, Say
from tests.pages.helpers import finish_upload, text

START = "/p/default/evaluate/?protocol=sprint"


def contract(url, criteria=ADD):
    listed = "".join(f"  - [ ] {line}\n" for line in criteria)
    return (
        f"SPRINT CONTRACT for US014:\n- Story: Add a note\n- Testable acceptance criteria:\n{listed}- Server: {url}\n"
    )


@pytest.fixture
def app(tmp_path):
    with serving(Notes(tmp_path / "notes.db")) as server:
        yield server


@pytest.fixture
def sprint(cli, tmp_path):
    def run(written, *options):
        (tmp_path / "contract.md").write_text(written)
        return cli("evaluate", "sprint", tmp_path / "contract.md", "--json", "--step-timeout", BRIEF, *options)

    return run


def verdict(result):
    [run] = result.json["runs"]
    return result.status, run["band"], run["details"].get("iteration")


@pytest.mark.parametrize("memory", ["--save", "--out"])
def test_the_third_rejection_escalates(app, db, memory, sprint, tmp_path):
    app.app.defect = "console_error"
    options = ["--save"] if memory == "--save" else ["--out", tmp_path / "qa"]
    verdicts = [verdict(sprint(contract(app.url, ADD[:1]), *options)) for _ in range(3)]
    assert verdicts == [(1, "REJECTED", 1), (1, "REJECTED", 2), (1, "ESCALATE", 3)]


def test_an_app_that_is_down_is_blocked(cli, sprint, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = sprint(contract(f"http://127.0.0.1:{unused.getsockname()[1]}"), "--out", tmp_path / "qa")
    assert verdict(result) == (1, "BLOCKED", None)
    assert cli("inspect", tmp_path / "qa", "--json").json["runs"][0]["band"] == "BLOCKED"


def test_a_trial_that_tested_nothing_has_no_overall_and_fails_the_gate(app, cli, db, sprint, tmp_path):
    result = sprint(contract(app.url, ["No edit is ever lost"]), "--save", "--out", tmp_path / "qa")
    assert (verdict(result), result.json["runs"][0]["overall"]) == ((1, "REJECTED", 1), None)
    assert cli("gate").status == cli("gate", "--min-score", "0", "--allow-incomplete").status == 1
    cli("ingest", tmp_path / "qa")
    assert [(run.overall, run.band) for run in Run.objects.all()] == [(None, "REJECTED")]


def test_a_verdict_written_elsewhere_brings_its_steps_and_screenshots(app, client, ingest, sprint, tmp_path):
    result = sprint(contract(app.url), "--out", tmp_path / "qa")
    assert verdict(result) == (0, "APPROVED", 1)
    ingest(tmp_path / "qa")
    page = client.get(Run.objects.get().get_absolute_url(), {"tab": "details"})
    steps = result.json["runs"][0]["details"]["steps"]
    assert page.text.count('alt="The page after') == sum(bool(step["screenshot"]) for step in steps) > 5
    assert Run.objects.get().audit == []


def test_a_model_turns_prose_into_steps_but_cannot_pass_what_failed(app, model, sprint):
    app.app.defect = "console_error"
    model.script += [Say(json.dumps({"steps": ["navigate to /notes", 'see "Notes"']})), Grading(10)]
    [run] = sprint(contract(app.url, ["People recognise the page for jotting"]), "--judge", "model").json["runs"]
    assert (run["scores"]["functional"], run["scores"]["console_clean"], run["band"]) == (10, 0, "REJECTED")


def test_from_the_page_only_a_listed_origin_is_tried_and_variables_are_not_kept(app, client, settings):
    criteria = (ADD[0], 'Fill "Title" with ${NOTE} and click "Save" → see ${NOTE}')
    form = {"text": contract(app.url, criteria), "variables": "NOTE=private-words"}
    assert ("may not reach" in client.post(START, form).text, app.log) == (True, [])
    Origin.objects.create(url=app.url)
    client.post(START, form)
    assert "is being evaluated now" in client.post(START, form).text
    page = text(client.get(address := finish_upload().result_url())) + text(client.get(address, {"tab": "details"}))
    form_page = client.get(f"/p/default/versions/{Run.objects.get().snapshot_id}/by-hand/")
    assert form_page.text.count('alt="The page after') >= Original.objects.filter(role="screenshot").count() > 5
    assert ("APPROVED" in page, "Persistence" in page, "private-words" in page) == (True, True, False)
    shot = Original.objects.filter(role="screenshot").first()
    assert client.get(f"/p/default/originals/{shot.pk}/").headers["Content-Type"].startswith("image/")
