from tests.api.conftest import INVALID, error, items, part, work
from tests.versions.helpers import GAINS, TOPICS, raised, version

SIDES = {"base": "commit=aaa1111", "new": "commit=bbb2222"}


def test_the_api_answers_as_the_commands_do(ingest, viewer, cli):
    ingest(version(TOPICS, commit="aaa1111") | version(raised(GAINS), commit="bbb2222"))
    answer = viewer.get("compare/versions").json()
    assert (answer, answer["overall"]["verdict"]) == (cli("compare", "--json").json, "better")
    assert viewer.get("gate", against=SIDES["base"]).json() == cli("gate", "--against", SIDES["base"], "--json").json
    assert viewer.get("compare/groups", a_label=SIDES["base"], b_label=SIDES["new"]).json()["paired"]
    assert viewer.get("compare/versions", **SIDES).json()["overall"] == answer["overall"]
    assert error(viewer.get("compare/versions", base="commit=nope")) == INVALID
    levels = items(viewer.get("trend/versions"), "name", "cases", "mean")
    assert [(name, cases, round(mean, 2)) for name, cases, mean in levels] == [
        ("aaa1111", 5, 6.42),
        ("bbb2222", 5, 7.32),
    ]


def test_a_pinned_baseline_is_the_usual_base(ingest, editor):
    ingest(version(TOPICS, commit="a") | version(TOPICS, commit="b") | version(TOPICS, commit="c"))
    assert error(editor.put("baseline", {"value": "nope"})) == INVALID
    assert editor.put("baseline", {"value": "a"}).json() == editor.get("baseline").json() == {"by": "", "value": "a"}
    assert editor.get("compare/versions").json()["base"] == "a"


def test_cases_are_given_changed_joined_and_parted(ingest, editor):
    ingest(version({"kelp": 5}))
    editor.post("uploads", form={"file": part(), "case": "seaweed"})
    work()
    (run,) = items(editor.get("runs", case="Seaweed"), "id")
    assert editor.patch(f"runs/{run}", {"case": "algae"}).json()["case"] == "algae"
    joined = editor.post("case-joins", {"case": "algae", "into": "kelp"}).json()
    assert items(editor.get("cases"), "case", "runs") == [("kelp", 2)]
    assert editor.delete(f"case-joins/{joined['id']}").status_code == 204
    assert editor.patch(f"runs/{run}", {"case": None}).json()["case"] == "seaweed"
