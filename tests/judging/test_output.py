"""The output critic through the command and the pages."""

from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluations.models import Artifact, Run, Snapshot
from tests.evaluating.stand_in import Grading
from tests.pages.helpers import finish_upload, text

SECRET = "AKIA" + "Q3EGRT5BXW7NM2KD"
LEAKY = f'KEY = "{SECRET}"\n\n\ndef key():\n    return KEY\n'
SOUND = 'import os\n\n\ndef key():\n    return os.environ["KEY"]\n'
WRONG = "Item,Count\nPens,2\nInk,3\nTotal,9\n"
RIGHT = WRONG.replace("9", "5")
START = "/p/default/evaluate/?protocol=output"


@pytest.fixture
def critic(cli, tmp_path):
    def run(name, content, *options):
        (tmp_path / name).write_text(content)
        return cli("evaluate", "output", tmp_path / name, "--json", *options)

    return run


def everything_stored(settings):
    files = b"".join(path.read_bytes() for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file())
    return files.decode() + "".join(str(run.revision.content) for run in Run.objects.all())


@pytest.mark.parametrize(
    ("name", "content", "status", "band"),
    [("a.py", LEAKY, 1, "REJECT"), ("a.py", SOUND, 3, "INCOMPLETE"), ("a.csv", RIGHT, 0, "ACCEPT")],
)
def test_the_exit_code_follows_the_decision_and_the_file_reads_back(cli, critic, tmp_path, name, content, status, band):
    result = critic(name, content, "--out", tmp_path / "out")
    [run], [read] = result.json["runs"], cli("inspect", tmp_path / "out", "--json").json["runs"]
    assert (result.status, run["band"]) == (status, band)
    assert [read[key] for key in ("judge", "scores", "band", "audit")] == ["rules", run["scores"], band, []]


def test_a_secret_rejects_under_any_judge_and_goes_nowhere(critic, db, model, settings, tmp_path):
    model.default = Grading(10)
    result = critic("a.py", LEAKY, "--judge", "model", "--save", "--out", tmp_path / "out")
    assert (result.json["runs"][0]["overall"], result.json["runs"][0]["band"]) == (10, "REJECT")
    seen = [result.out, everything_stored(settings), model.requests[0].message]
    assert all("def key" in each for each in seen[1:])
    assert not any(SECRET in each for each in [*seen, (tmp_path / "out/output-critic.md").read_text()])


def test_a_changed_file_is_a_re_evaluation_and_an_unchanged_one_is_nothing(critic, db):
    runs = [critic("t.csv", content, "--save").json["runs"][0] for content in (WRONG, WRONG, RIGHT, RIGHT, WRONG)]
    assert [run["stored"] for run in runs] == ["created", "unchanged", "created", "unchanged", "created"]
    assert [run["previous"] for run in runs] == [None, None, runs[0]["id"], runs[0]["id"], runs[2]["id"]]
    assert (runs[2]["previous_overall"], runs[2]["details"]["still_open"]) == (runs[0]["overall"], "")
    assert "Accuracy" in runs[2]["details"]["improved"]


def test_the_log_under_out_remembers_without_a_database(critic, ingest, tmp_path):
    for name, content in (("v1.csv", WRONG), ("v2.csv", RIGHT), ("v2.csv", RIGHT)):
        critic(name, content, "--subject", "stock", "--out", tmp_path / "out")
    log = (tmp_path / "out/output-critic.md").read_text()
    assert (log.count("OUTPUT CRITIC"), log.count("RE-EVALUATION")) == (1, 1)
    assert ingest(tmp_path / "out")["created"] == 2
    assert Run.objects.get(previous__isnull=False).subject == "stock"


def test_uploading_what_was_saved_adds_nothing(critic, ingest, tmp_path):
    for content in (WRONG, RIGHT):
        critic("t.csv", content, "--save", "--out", tmp_path / "out")
    assert ingest(tmp_path / "out")["unchanged"] == 2


def test_a_file_that_is_no_log_is_kept(critic, tmp_path):
    (tmp_path / "output-critic.md").write_text("My notes")
    result = critic("t.csv", RIGHT, "--out", tmp_path)
    assert (result.status, "--force" in result.err) == (2, True)
    assert (tmp_path / "output-critic.md").read_text() == "My notes"


@pytest.mark.parametrize("option", [("--start",), ("--run-code",), ("--python", "x")])
def test_another_protocols_option_is_refused(critic, option):
    result = critic("t.csv", RIGHT, *option)
    assert (result.status, f"{option[0]} is for" in result.err) == (2, True)


def test_from_the_page_the_secret_is_never_stored(client, settings):
    page = text(client.post(START, {"file": SimpleUploadedFile("a.py", LEAKY.encode())}, follow=True))
    page += text(client.get(Run.objects.get().get_absolute_url(), {"document": "Output"}))
    assert ("REJECT" in page, "line 1" in page, "def key" in page) == (True, True, True)
    assert SECRET not in page + everything_stored(settings)


def test_each_judge_grades_the_same_version(client, model):
    client.post(START, {"text": RIGHT, "subject": "stock", "judge": "model"})
    assert finish_upload().status == "done"
    keys = ("accuracy", "completeness", "format_consistency", "readability")
    form = {**dict.fromkeys(keys, 7), **{f"{key}-evidence": "I looked." for key in keys}}
    client.post(f"/p/default/versions/{Snapshot.objects.get().pk}/by-hand/", form)
    assert set(Run.objects.values_list("judge", "band")) == {("model:stand-in", "ACCEPT"), ("manual", "CONDITIONAL")}
    assert "By hand and Model stand-in" in text(client.get("/p/default/judges/"))
    assert "stock" in text(client.get(Artifact.objects.get().get_absolute_url()))


def test_deleting_and_rereading(cli, client, critic):
    for content in (WRONG, RIGHT):
        critic("t.csv", content, "--save")
    assert cli("reread", "--json").json == {"updated": 0, "unchanged": 2, "problems": []}
    client.post(f"{Run.objects.latest('pk').get_absolute_url()}delete/")
    assert Artifact.objects.get().snapshot == Snapshot.objects.get()
    client.post(f"{Run.objects.get().get_absolute_url()}delete/")
    assert not Artifact.objects.exists()


def test_an_empty_form_says_what_to_give(client):
    response = client.post(START, {})
    assert (response.status_code, "Choose a file, or paste" in response.text) == (400, True)


def test_a_grave_fault_leads_the_next_step(critic):
    [run] = critic("a.py", "def broken(:\n").json["runs"]
    assert run["details"]["next_step"].startswith("Make the suggested fixes first. Then have a model")
