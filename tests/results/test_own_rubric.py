import json

import pytest

from evaluations.core.errors import Refusal
from evaluations.models import Project, RubricVersion, Run
from evaluations.readers.own.definition import as_yaml, read_definition
from evaluations.services import edits
from tests import samples as files
from tests.evaluating.stand_in import Grading, stand_in
from tests.ingest.helpers import counts
from tests.pages.helpers import finish_upload, text
from tests.results.helpers import audits, graded, messages
from tests.results.samples import RUBRIC, support

DEFINED = {"z/support.rubric.yaml": RUBRIC}
STRICTER = {"support.rubric.yaml": RUBRIC.replace("SEND: 4,", "SEND: 4.9,")}


def test_reports_are_graded_on_its_scale_wherever_its_file_lies(ingest):
    reports = [support(overall=4.8), support(2, 1, "T-2"), support("4/5", None, "T-3"), support(4, 5, "T-4", overall=4)]
    assert ingest({"a.jsonl": "\n".join(reports), **DEFINED})["problems"] == []
    assert graded() == [("T-1", 4.8, "SEND"), ("T-2", 2.8, "REWRITE"), ("T-3", 4.0, "INCOMPLETE"), ("T-4", 3.3, "EDIT")]
    assert audits() == ["Reported 4; the scores and weights give 3.3."]
    assert "outside the range 1 to 5" in messages(ingest({"b.json": support(0)}))[0]


def test_a_narrow_scale_keeps_two_places_and_no_bands_means_pass_or_fail(ingest):
    rubric = "rubric: support\nscale: [0, 1]\ncriteria: [{name: Correctness, pass: 0.5}, Verbosity]"
    ingest({"s.rubric.yml": rubric, "t.csv": "case,Correctness,verbosity\na,0.9,0.78\nb,0.4,1\n"})
    assert graded(rubric="support") == [("a", 0.84, "PASS"), ("b", 0.7, "FAIL")]


def test_a_report_before_its_rubric_says_what_to_upload(ingest):
    [message] = messages(ingest({"a.json": support()}))
    assert "Upload support.rubric.yaml" in message
    assert ingest(DEFINED)["problems"] == []
    assert counts(ingest({"a.json": support()})) == (1, 0, 0)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("rubric: support", "rubric: reflect", 1, "Evalsite's own"),
        ("rubric: support", "rubric: two words", 1, "cannot name a rubric"),
        ("title:", "titel:", 2, "Did you mean “title”?"),
        ("title: Support reply", "title: a: b", 2, "not valid YAML"),
        ("[1, 5]", "[5, 1]", 3, "lowest score comes first"),
        ("weight: 3", "weight: -3", 5, "from 0 to 1000"),
        ("pass: 3", "pass: 7", 5, "from 1 to 5"),
        ("Is all of it true?", "True, and kind?", 5, "contains a comma"),
        ("name: Verbosity", "name: correctness", 6, "Two criteria"),
        ("name: Verbosity", "name: Overall", 6, "cannot name a criterion"),
        ("lower_is_better: true", "lower_is_better: sometimes", 6, "true or false"),
        ("EDIT: 3", "EDIT: 4", 7, "floor of another band"),
        ("[REWRITE]", "[REDO]", 8, "not one of the bands"),
        ("failing:", "scale:", 8, "given twice"),
    ],
)
def test_a_bad_definition_is_refused_with_its_line(old, new, line, words):
    with pytest.raises(Refusal) as refused:
        read_definition(RUBRIC.replace(old, new))
    assert (refused.value.line, words in refused.value.cause) == (line, True), refused.value


def test_a_definition_reads_back_the_same():
    assert read_definition(as_yaml(read_definition(RUBRIC))) == read_definition(RUBRIC)


def test_two_definitions_of_one_rubric_in_one_upload(ingest):
    assert "Keep one" in messages(ingest(DEFINED | STRICTER))[0]
    assert RubricVersion.objects.count() == 1


def test_a_change_makes_a_version_that_old_runs_do_not_follow(ingest, cli, client, project):
    old = {"a.json": support(date="2026-03-01")}
    ingest(old | DEFINED, "--label", "commit=a")
    ingest({"support.rubric.yaml": f"# Only a comment is new.\n{RUBRIC}"})
    assert "changed the rubric" not in cli("gate", "--allow-empty").out
    assert counts(ingest(old | STRICTER | {"b.json": support(name="T-2", date="2026-03-05")})) == (1, 0, 1)
    assert "This upload changed the rubric support, which is now at version 2." in cli("gate").out
    assert cli("reread", "--json").json["problems"] == []
    assert [(run.band, run.label_map["rubric_version"]) for run in Run.objects.all()] == [("SEND", "1"), ("EDIT", "2")]
    assert "Rubric version 2" in client.get("/p/default/trends/?view=runs").text
    edits.undo(project.uploads.last())
    assert Project.named("default").rubric("support").bands[0].floor == 4


def test_its_failing_bands_fail_the_gate_and_its_cases_pair(ingest, cli):
    for commit, level in (("a", 5), ("b", 2)):
        reports = [support(level, n + 1, f"{commit}{n}", case=f"case {n}") for n in range(3)]
        ingest({"r.jsonl": "\n".join(reports), **DEFINED}, "--label", f"commit={commit}")
        assert cli("gate").status == (commit == "b")
    compared = cli("compare", "--json").json
    assert (len(compared["cases"]), compared["overall"]["verdict"]) == (3, "worse")


def test_definitions_travel_with_an_export(ingest, cli):
    ingest({"a.json": support(date="2026-03-01")} | DEFINED)
    ingest({"b.json": support(name="T-2", date="2026-03-05")} | STRICTER)
    exported = cli("export", "--format", "json").out
    assert ingest({"e.json": exported}, "--project", "copy")["problems"] == []
    copy = Project.named("copy")
    assert ([run.band for run in copy.runs.all()], copy.rubric("support").bands[0].floor) == (["SEND", "EDIT"], 4.9)
    damaged = exported.replace('"weight": 3', '"weight": "x"')
    assert "has been damaged" in messages(ingest({"e.json": damaged}, "--project", "third"))[0]


FORM = {
    "rubric": "Tone",
    "lowest": "1",
    "highest": "5",
    "bands": "GOOD: 3,5, BAD: 1",
    "name-0": "Warmth",
    "pass-0": "2",
}


def test_the_settings_form(client, ingest):
    def send(query="", **changes):
        return client.post(f"/p/default/settings/rubrics/{query}", FORM | changes, follow=True)

    assert send(lowest="one").status_code == 400

    assert "must be a number from 1 to 5" in send(**{"pass-0": "9"}).text
    assert "Write each band once" in send(bands="GOOD").text
    assert "Saved version 1 of the rubric tone" in text(send())
    assert "There is a rubric with this key" in send().text
    assert "Nothing was changed" in text(send("?rubric=tone"))
    assert "Saved version 2" in text(send("?rubric=tone", **{"name-3": "Brevity"}))
    ingest({"t.csv": "case,warmth,brevity\na,4,3\n"})
    assert graded() == [("a", 3.5, "GOOD")]
    assert "so it stays" in text(send(delete="tone"))
    edits.delete_runs(Project.named("default"), Run.objects.all())
    assert "no rubric of its own" in text(send(delete="tone"))


def test_judging_a_session_by_hand_leaves_its_other_runs_alone(ingest, client, tmp_path):
    ingest(DEFINED)
    ingest(files.session(tmp_path / "kelp"))
    address = f"/p/default/versions/{Run.objects.first().snapshot_id}/by-hand/"
    assert "Is all of it true?" in text(client.get(f"{address}?rubric=support"))
    client.post(f"{address}?rubric=support", {"correctness": 2, "correctness-evidence": "A date is wrong."})
    usual = {f"{key}-weight": round(share * 100) for key, share in Run.objects.first().weights.items()}
    client.post(address, usual | {"coverage": 7, "coverage-evidence": "Wide."})
    manual = Run.objects.filter(judge="manual").order_by("pk")
    assert [(run.rubric, run.overall, run.subject) for run in manual] == [("support", 2.0, ""), ("reflect", 7.0, "")]
    assert "misses the pass mark for Correctness" in text(client.get(manual[0].get_absolute_url()))


@pytest.fixture
def model(monkeypatch, settings, tmp_path):
    settings.HOME = tmp_path / "home"
    with stand_in() as server:
        for name, value in server.items():
            monkeypatch.setenv(name, value)
        server.default = Grading(4, changes={"verbosity": {"score": 2}})
        yield server


def test_a_model_is_told_the_descriptions_and_held_to_the_scale(model, cli, db, tmp_path):
    files.write(tmp_path, {"s.rubric.yaml": RUBRIC, "reply.md": "Your refund was sent on Monday.\n"})
    model.script += [Grading(9)]
    command = ["evaluate", "output", tmp_path / "reply.md", "--rubric", tmp_path / "s.rubric.yaml"]
    assert "needs --judge model" in cli(*command).err
    result = cli(*command, "--judge", "model", "--save", "--out", tmp_path / "out")
    assert (result.status, len(model.requests), Run.objects.get().band) == (0, 2, "SEND"), result
    assert "- correctness (Correctness; 1 to 5, higher is better) Is all of it true?" in model.requests[0].instructions
    [run] = cli("inspect", tmp_path / "out", tmp_path / "s.rubric.yaml", "--json").json["runs"]
    assert (run["judge"], run["overall"], run["audit"]) == ("model:stand-in", 4.0, [])


def test_the_models_button(model, ingest, client):
    ingest(DEFINED | {"tidy/SKILL.md": files.skill_md()})
    client.post(f"/p/default/versions/{Run.objects.get().snapshot_id}/by-model/", {"rubric": "support"})
    assert finish_upload().status == "done"
    run = Run.objects.get(rubric="support")
    assert (run.subject, json.dumps(run.scores)) == ("tidy", '{"correctness": 4.0, "verbosity": 2.0}')
    assert client.get(run.artifact.get_absolute_url()).status_code == 200


def test_a_definition_may_be_fenced_and_a_tab_is_named(ingest):
    assert ingest({"a.rubric.yaml": f"```yaml\n{RUBRIC}```\n"})["problems"] == []
    [message] = messages(ingest({"a.rubric.yaml": RUBRIC.replace("  - ", "\t- ")}))
    assert message.startswith("Line 5: ") and "not with tabs" in message
