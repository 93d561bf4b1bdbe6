import unicodedata

import pytest

from evaluations.services import edits
from tests import samples
from tests.loop.helpers import runs
from tests.pages.helpers import names, text

HOME = "/p/default/"


def found(client, words):
    results = client.get(f"{HOME}search/", {"q": words}).context["found"]
    titles = {"runs": lambda row: row.lead.name, "cases": lambda case: case["title"]}
    return {kind: sorted(map(titles.get(kind, str), items)) for kind, items in results.items()}


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("Café-Zürich", "cafe-zurich"),
        ("cafe", "CAFÉ"),
        ("Łódź", "lodz"),
        ("Ελληνικός", "ελληνικοσ"),
        ("Оценка", "оценка"),
        ("品質評価", "品質"),
        ("한국어", "한국"),
        ("résumé", unicodedata.normalize("NFD", "résumé")),
        ("é-50%_(a)[b]+", "50%_(a)[b]+"),
    ],
)
def test_accents_and_letter_case_do_not_matter(client, ingest, stored, typed):
    ingest({"a.json": samples.reflection(name=stored), "b.json": samples.reflection(name="other é")})
    assert found(client, typed) == {"runs": [stored], "cases": [stored]}
    assert names(client.get(f"{HOME}runs/", {"q": typed})) == [stored]


@pytest.mark.parametrize("typed", ["%", "_", ".", ".*", "\\", "[a-z]", "\0x", "\u0301\u0301zz"])
def test_a_sign_is_no_wildcard(client, ingest, typed):
    ingest({"a.json": samples.reflection(name="kélp"), "b.json": samples.reflection(name="kelp")})
    assert found(client, typed) == {}


def test_a_label_is_matched_whole_and_a_commit_short_or_long(client, ingest):
    for number, commit in enumerate(("c1", "c10", "1624959abc")):
        ingest(runs([7], number), "--label", f"commit={commit}")
    assert found(client, "commit=c1") == {"runs": ["day-0"]}
    assert found(client, "commit=1624959") == found(client, "Commit=1624959abcdef") == {"runs": ["day-2"]}
    assert found(client, "model=c1") == {}
    assert found(client, "commit=c10 day") == {"runs": ["day-1"]}


def test_a_sessions_question_finds_it_once_whatever_its_case(client, ingest, tmp_path):
    ingest(samples.session(tmp_path / "s1"), "--case", "seaweed")
    assert found(client, "fast grow")["runs"] == names(client.get(f"{HOME}sessions/?q=fást")) == ["s1"]


def test_skills_problems_and_pages_are_found(client, ingest):
    ingest({"tidy/SKILL.md": samples.skill_md(), **runs([7], bugs=["Tidying drops a row."])})
    results = found(client, "tidy")
    assert results["skills"] == ["tidy"] and "Tidying drops a row." in results["problems"]
    assert "Pages Tokens" in text(client.get(f"{HOME}search/?q=tok", headers={"HX-Request": "true"}))
    assert "Nothing matches “zebra”" in text(client.get(f"{HOME}search/?q=zebra"))


def test_another_projects_things_are_not_found(client, ingest):
    ingest({"tidy/SKILL.md": samples.skill_md(), **runs([7], bugs=["Tidying drops a row."])}, "--project", "other")
    assert found(client, "tidy") == found(client, "day") == {}


def test_model_is_still_offered_after_three_hundred_commits(client, ingest, project):
    ingest(runs([7] * 310), "--label", "model=m1")
    for number, run in enumerate(project.runs.order_by("pk")):
        run.labels.create(key="commit", value=f"c{number}")
    offered = [label for label, _ in client.get(f"{HOME}runs/").context["choices"]["label"]]
    assert offered[:2] == ["model=m1", "commit=c309"] and "commit=c7" not in offered
    assert '"commit=c7"' in client.get(f"{HOME}search/labels/", {"find": "commit=c7"}).text
    edits.relabel(project, project.runs.all(), {"model": ""})
    assert "model" not in client.get(f"{HOME}search/labels/").text
