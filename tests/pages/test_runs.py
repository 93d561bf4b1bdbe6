from datetime import UTC, datetime

import pytest

from evaluations.models import Original
from tests import samples
from tests.pages.helpers import names, text

RUNS = "/p/default/runs/"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["cedar", "birch", "alder"]),
        ("q=BIR", ["birch"]),
        ("q=aaa", ["alder"]),
        ("sort=overall", ["birch", "alder", "cedar"]),
        ("sort=nonsense", ["cedar", "birch", "alder"]),
        ("band=Excellent", ["cedar"]),
        ("label=commit%3Dbbb&sort=name", ["birch", "cedar"]),
        ("since=2026-02-10&until=2026-02-10", ["birch"]),
        ("audit=overall_mismatch", ["birch"]),
        ("domain=ecology&rubric=skill", []),
    ],
)
def test_search_filter_and_sort(client, three_runs, query, expected):
    assert names(client.get(f"{RUNS}?{query}")) == expected


def test_a_bad_filter_is_named(client, three_runs):
    assert "The filter “From” was left out" in text(client.get(f"{RUNS}?since=soon"))


def test_htmx_gets_a_fragment(client, three_runs):
    assert client.get(RUNS, headers={"HX-Request": "true"}).text.startswith('<div id="results"')


def test_paging_and_acting_on_every_match(client, ingest, project):
    ingest({f"{n}.json": samples.reflection(name=f"run-{n:02}") for n in range(53)} | {"x.md": samples.skill_report()})
    assert names(client.get(f"{RUNS}?rubric=reflect&sort=name&page=2")) == ["run-50", "run-51", "run-52"]
    client.post(f"{RUNS}bulk/?rubric=reflect", {"action": "exclude", "everything": "on"})
    assert [run.name for run in project.runs.filter(excluded=False)] == ["tidy"]


def test_bulk_relabel_sets_and_removes(client, three_runs):
    alder, birch, cedar = three_runs
    client.post(f"{RUNS}bulk/", {"action": "label", "label": "model=m2", "run": [alder.pk, birch.pk]})
    client.post(f"{RUNS}bulk/", {"action": "label", "label": "commit=", "run": [birch.pk]})
    assert [run.label_map for run in three_runs] == [
        {"commit": "aaa", "model": "m2"},
        {"model": "m2"},
        {"commit": "bbb"},
    ]
    response = client.post(f"{RUNS}bulk/", {"action": "label", "label": "oops", "run": [cedar.pk]}, follow=True)
    assert "“oops” is not a label" in text(response)


def test_a_form_never_sends_one_to_another_site(client, three_runs):
    assert client.post(f"{RUNS}bulk/", {"next": "//elsewhere.example/"}).url == RUNS


def test_a_run_shows_its_evidence_audit_and_documents(client, ingest, project, tmp_path):
    stated = {"overall_score": 8.3, "metrics": {"sources_total": 9}, "bugs": [{"description": "Two files vanished."}]}
    ingest(samples.session(tmp_path / "kelp", graded=samples.reflection(**stated)))
    url = project.runs.get(judge="reported").get_absolute_url()
    page = text(client.get(url))
    for shown in (
        "Overall 7.2 Good",
        "The report says 8.3",
        "Evidence on coverage.",
        "Two files vanished.",
    ):
        assert shown in page
    assert "Kelp grows fast" not in page
    assert "Kelp grows fast" in text(client.get(f"{url}?document=Report"))
    assert "sources_total reported 9 3" in text(client.get(f"{url}?tab=metrics"))
    assert "Three questions on growth" in text(client.get(f"{url}?document=Journal"))


def test_a_partly_scored_run_says_so(client, ingest, project):
    ingest({"r.json": samples.reflection((8, 8, None, None, 8, 8))})
    assert "4 of 6 scored 8.0 INCOMPLETE" in text(client.get(project.runs.get().get_absolute_url()))


@pytest.mark.parametrize(
    ("report", "own"),
    [
        (
            samples.result_report(
                (9, 8, 3, 9, 8, 8), risk_items=[{"item": "Tiny sample", "severity": "H"}], limitations=["One site"]
            ),
            ["Source reliability RELIABLE", "Severity Moderate", "Tiny sample HIGH", "Limitations One site"],
        ),
        (
            samples.critic_report() + "\n" + samples.re_evaluation(),
            [
                "Output type Code",
                "Strengths Short functions",
                "Weaknesses No test",
                "Re-evaluation chain",
                "8.4 ACCEPT",
            ],
        ),
        (
            samples.sprint_verdict("REJECTED") + samples.sprint_verdict(),
            ["Iteration 1", "visual The menu covers the form.", "This story's iterations", "10.0 APPROVED"],
        ),
    ],
)
def test_each_rubric_shows_what_is_its_own(client, ingest, project, report, own):
    ingest({"report.txt": report})
    page = text(client.get(project.runs.earliest("pk").get_absolute_url()))
    assert [part for part in own if part not in page] == []


def test_only_real_images_are_shown_in_place(client, ingest):
    verdict = samples.sprint_verdict(screenshots=["/tmp/one.png", "two.png"])
    ingest({"qa.log": verdict, "one.png": samples.PNG, "two.png": "<html>"})
    real, fake = (client.get(f"/p/default/originals/{o.pk}/") for o in Original.objects.filter(role="screenshot"))
    assert (real["Content-Type"], real.getvalue()) == ("image/png", samples.PNG)
    assert (fake["Content-Disposition"], fake.getvalue()) == ('attachment; filename="two.png"', b"<html>")


def test_edit_labels_and_time_then_go_back(client, three_runs):
    alder = three_runs[0]
    client.post(
        f"{RUNS}{alder.pk}/edit/",
        {"initial-labels": "commit=aaa", "labels": "prompt version = v2", "at": "2026-05-01T08:30"},
    )
    alder.refresh_from_db()
    assert (alder.label_map, alder.occurred_at) == ({"prompt_version": "v2"}, datetime(2026, 5, 1, 8, 30, tzinfo=UTC))
    client.post(f"{RUNS}{alder.pk}/edit/", {"at": "", "initial-at": "2026-05-01 08:30:00"})
    alder.refresh_from_db()
    assert (alder.time_source, alder.occurred_at) == ("report", datetime(2026, 1, 10, tzinfo=UTC))


def test_two_people_editing_a_run_both_keep_their_changes(client, three_runs):
    alder, at = three_runs[0], "2026-01-10T00:00:00"
    shown = {"initial-labels": "commit=aaa", "labels": "commit=aaa", "initial-at": at, "at": at}
    client.post(f"{RUNS}{alder.pk}/edit/", shown | {"labels": "commit=abc", "excluded": "on"})
    client.post(f"{RUNS}{alder.pk}/edit/", shown | {"labels": "commit=aaa\nmodel=x"})
    alder.refresh_from_db()
    assert (alder.label_map, alder.excluded, alder.time_source) == ({"commit": "abc", "model": "x"}, True, "report")


def test_delete_asks_first(client, project, three_runs):
    url = f"{RUNS}{three_runs[0].pk}/delete/"
    assert "Delete alder?" in text(client.get(url))
    assert project.runs.count() == 3
    client.post(url)
    assert sorted(project.runs.values_list("name", flat=True)) == ["birch", "cedar"]


def test_a_run_is_only_in_its_own_project(client, three_runs):
    client.post("/projects/new/", {"name": "Other"})
    assert client.get(f"/p/other/runs/{three_runs[0].pk}/").status_code == 404


def test_download_follows_the_filters(client, three_runs):
    lines = client.get("/p/default/runs.csv?band=Fair").getvalue().decode().splitlines()
    assert [line.split(",")[3] for line in lines] == ["name", "birch"]
