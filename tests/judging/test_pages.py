import pytest

from dashboards.analysis.agreement import pairs
from evaluations.models import Run
from evaluations.rubrics import BUILT_IN
from tests import samples
from tests.pages.helpers import text

REFLECT = BUILT_IN["reflect"]


@pytest.fixture
def by_hand(client, ingest, kelp):
    """The address of the form, and its values when started from the reported run."""
    ingest(kelp, "--subject", "pipeline", "--label", "commit=c")
    reported = Run.objects.get(judge="reported")
    url = f"/p/default/versions/{reported.snapshot_id}/by-hand/?start={reported.pk}"
    return url, {field.name: field.value() for field in client.get(url).context["form"]}


def test_a_manual_run_starts_from_another_and_is_recomputed(client, by_hand):
    url, values = by_hand
    assert (values["coverage"], values["coverage-weight"], values["coverage-evidence"]) == (
        "6",
        "25",
        "Evidence on coverage.",
    )
    client.post(url, values | {"coverage": "10"})
    run = Run.objects.get(judge="manual")
    assert (run.overall, run.band, run.audit, run.label_map) == (
        8.2,
        "Excellent",
        [],
        {"commit": "c", "grader": "admin"},
    )
    assert run.subject == "pipeline"
    client.post(url, values | {"coverage": ""})
    run = Run.objects.get(judge="manual")
    assert (run.band, run.revisions.count()) == ("INCOMPLETE", 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"coverage": "11"}, "less than or equal to 10"),
        ({"coverage-evidence": ""}, "A score needs its evidence"),
        ({"coverage-weight": "35"}, "add up to 110%"),
        (dict.fromkeys((c.key for c in REFLECT.criteria), ""), "Score at least one"),
    ],
)
def test_a_bad_form_stores_nothing(client, by_hand, change, message):
    url, values = by_hand
    assert message in text(client.post(url, values | change))
    assert not Run.objects.filter(judge="manual").exists()


def test_judges_are_compared_on_what_both_graded(client, by_hand, ingest, tmp_path):
    url, values = by_hand
    client.post(url, values | {"coverage": "10"})
    ingest(samples.session(tmp_path / "other", key="other"))
    found = {pair.judges: pair for _, pair in client.get("/p/default/judges/").context["pairs"]}
    coverage = next(row for row in found["manual", "reported"].rows if row.title == "Coverage")
    assert (coverage.artifacts, coverage.bias, coverage.within_one, found["manual", "reported"].same_band) == (
        1,
        -4,
        0,
        0,
    )
    assert found["reported", "rules"].artifacts == 2


def test_another_judge_does_not_count_a_bug_twice(cli, client, by_hand):
    before = [(bug["title"], bug["share"]) for bug in cli("bugs", "--json").json]
    client.post(*by_hand)
    assert [(bug["title"], bug["share"]) for bug in cli("bugs", "--json").json] == before
    assert {row["runs"] for row in client.get("/p/default/recommendations/?view=table").context["rows"]} == {1}


def test_agreement_tells_a_harsh_judge_from_a_contrary_one():
    def runs(judge, scores):
        return [
            {"graded": n, "judge": judge, "id": n, "name": "", "band": "Good", "coverage": s}
            for n, s in enumerate(scores)
        ]

    rows = runs("a", [4, 5, 6, 7, 8]) + runs("harsh", [2, 3, 4, 5, 6]) + runs("reverse", [8, 7, 6, 5, 4])
    harsh, reverse, _ = (pair.rows[0] for pair in pairs(rows, REFLECT))
    assert (harsh.bias, harsh.correlation, reverse.bias, reverse.correlation) == pytest.approx((-2, 1, 0, -1))


def test_a_skills_findings_stand_beside_their_lines(client, ingest, project, repo):
    ingest(repo)
    response = client.get(project.artifacts.get(name="tidy").get_absolute_url())
    gate = next(line for line in response.context["lines"] if "Do not continue" in line["text"])
    assert ("Quality Gates", True) in [(label, helps) for (label, _), helps in gate["notes"]]
    advice = {row["criterion"].key: row["advice"] for row in response.context["criteria"]}
    assert advice["idempotency"][0].replace("`", "")[:30] in text(response)
