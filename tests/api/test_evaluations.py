import pytest

from evaluations.models import Job, Run, Snapshot, Upload
from tests import samples
from tests.api.conftest import FORBIDDEN, INVALID, NOT_FOUND, error, items, part, work
from tests.api.filling import CONTRACT, ORIGIN
from tests.evaluating.stand_in import stand_in

CODE = "def add(a, b):\n    return a + b\n"


@pytest.fixture
def version(ingest, tmp_path):
    ingest(samples.session(tmp_path / "kelp"))
    return f"versions/{Snapshot.objects.get().pk}"


def test_an_output_is_graded_at_once(editor):
    receipt = editor.post("evaluations/output", form={"file": part("add.py", CODE), "label": "commit=a"}).json()
    run = editor.get(f"runs/{receipt['runs'][0]}").json()
    assert (receipt["status"], run["rubric"], run["judge"], run["labels"]["commit"]) == ("done", "critic", "rules", "a")
    assert items(editor.get("examined"), "kind", "name") == [("output", "add.py")]


def test_an_analysis_is_read_and_never_run(editor, tmp_path):
    mark = tmp_path / "ran"
    files = [part("a", '{"mean": 3.2, "n": 40}'), part("b", f"open({str(mark)!r}, 'w')\n")]
    form = {"file": files, "path": ["study/results.json", "study/code/run.py"], "run_code": True}
    pk = editor.post("evaluations/result", form=form).json()["id"]
    work()
    assert editor.get(f"/uploads/{pk}").json()["runs"] == [Run.objects.get(rubric="result").pk]
    assert "code/run.py" in Snapshot.objects.get().manifest and not mark.exists()


def test_a_sprint_is_queued_only_for_a_listed_origin(editor, settings):
    form = {"text": CONTRACT, "variable": "PASSWORD=hidden"}
    assert "may not reach" in editor.post("evaluations/sprint", form=form).json()["error"]["message"]
    settings.ALLOWED_ORIGINS = [f"{ORIGIN}:443"]
    assert editor.post("evaluations/sprint", form=form).json()["status"] == "queued"
    assert Job.objects.get().arguments == {"protocol": "sprint", "judge": "rules", "url": "", "story": "US1"}


@pytest.mark.parametrize(
    ("protocol", "form"),
    [
        ("output", {"subject": "s"}),
        ("output", {"text": CODE, "judge": "model"}),
        ("output", {"text": CODE, "label": "x"}),
        ("output", {"file": part("empty.py", "")}),
        ("result", {"file": part(), "path": ["a", "b"]}),
        ("sprint", {"text": "Not a contract"}),
    ],
)
def test_bad_input_starts_nothing(editor, protocol, form):
    assert error(editor.post(f"evaluations/{protocol}", form=form)) == INVALID and not Upload.objects.exists()


def test_by_hand_leaves_the_rest_unscored(editor, version):
    keys = items(editor.get(f"{version}/criteria"), "key")
    run = editor.post(f"{version}/by-hand", {"scores": {"coverage": {"score": 6.5, "evidence": "Two gaps."}}}).json()
    assert run["scores"] == dict.fromkeys(keys) | {"coverage": 6.5}
    assert (run["judge"], run["justifications"]["coverage"]) == ("manual", "Two gaps.")


@pytest.mark.parametrize(
    "scores",
    [{}, {"style": {"score": 5}}, {"coverage": {"score": 5}}, {"coverage": {"score": 5, "evidence": "E", "weight": 1}}],
)
def test_by_hand_keeps_the_forms_rules(editor, version, scores):
    assert error(editor.post(f"{version}/by-hand", {"scores": scores})) == INVALID
    assert sorted(Run.objects.values_list("judge", flat=True)) == ["reported", "rules"]


def test_by_model(editor, viewer, outsider, version, monkeypatch, settings, tmp_path):
    settings.HOME, path = tmp_path / "home", f"{version}/by-model"
    assert (error(viewer.post(path)), error(outsider.post(path))) == (FORBIDDEN, NOT_FOUND)
    assert "EVALSITE_JUDGE_MODEL" in editor.post(path).json()["error"]["message"]
    with stand_in() as model:
        for name, value in model.items():
            monkeypatch.setenv(name, value)
        pk = editor.post(path, {"samples": 2}).json()["id"]
        work()
    assert editor.get(f"/uploads/{pk}").json()["runs"] == [Run.objects.get(judge="model:stand-in").pk]
