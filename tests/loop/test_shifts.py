from evaluations.services import edits
from tests import samples
from tests.loop.helpers import day, runs
from tests.pages.helpers import figures, text

SHIFTS = "/p/default/shifts/"


def drop(ingest):
    ingest(runs([7.9] * 16, metrics={"sources_orphaned": 0}), "--label", "commit=old", "--label", "grader=a")
    after = runs([5.5] * 8, 16, metrics={"sources_orphaned": 6}, bugs=["Files go missing."])
    ingest(after, "--label", "commit=new", "--label", "grader=b")


def test_the_command_sets_a_shift_apart_from_band_changes(cli, ingest):
    drop(ingest)
    trend = cli("trend", "--json").json
    assert [(s["index"], round(s["before"], 1), round(s["after"], 1)) for s in trend["shifts"]] == [(16, 7.9, 5.5)]
    assert len(trend["band_changes"]) > 10
    assert {key: trend["points"][0][key] for key in ("name", "occurred_at", "overall", "band")} == {
        **{"name": "day-0", "occurred_at": "2026-01-01T12:00:00Z", "overall": 7.9, "band": "Good"}
    }
    assert "shift from 7.9 to 5.5" in cli("trend").out


def test_partial_runs_never_feed_detection_but_keep_their_place(cli, ingest):
    drop(ingest)
    ingest({f"p{n}.json": samples.reflection((1, 1, None, 1, 1, 1), name=f"p{n}", date="2025-12-01") for n in range(6)})
    assert [shift["index"] for shift in cli("trend", "--json").json["shifts"]] == [22]


def test_different_skills_are_not_a_shift(cli, ingest):
    reports = [samples.skill_report(f"k{n:02}", (9 if n < 10 else 2,) * 9, f"2026-01-{n + 1:02}") for n in range(20)]
    ingest({"eval-report.md": "\n".join(reports)})
    trend = cli("trend", "--json").json
    assert (len(trend["points"]), trend["shifts"], trend["enough_runs"]) == (20, [], False)


def test_an_empty_project_has_an_empty_trend(cli, db):
    assert cli("trend", "--json").json["points"] == []


def test_a_shift_says_what_changed_with_it(client, ingest):
    drop(ingest)
    page = text(client.get(SHIFTS))
    expected = ("Overall fell from 7.9 to 5.5", "95% interval −2.", "sources_orphaned 0 → 6", "commit old → new")
    assert [
        part for part in (*expected, "The grader changed", "first appeared Files go missing.") if part not in page
    ] == []
    assert "Coverage fell from 7.9 to 5.5" in text(client.get(f"{SHIFTS}?measure=coverage"))


def test_a_review_outlives_new_runs_and_can_be_reopened(client, ingest, project):
    drop(ingest)
    url = f"{SHIFTS}{project.runs.get(name='day-16').pk}/review/"
    assert "New shift" in text(client.get("/p/default/"))
    client.post(url, {"state": "dismissed", "measure": "overall", "rose": "False"})
    ingest(runs([5.5] * 4, 24))
    edits.delete_runs(project, project.runs.filter(name="day-16"))
    url = f"{SHIFTS}{project.runs.get(name='day-17').pk}/review/"
    assert "New shift" not in text(client.get("/p/default/"))
    client.post(url, {"state": "", "review": client.get(SHIFTS).context["shifts"][0].review.pk})
    assert "New shift" in text(client.get("/p/default/"))


def test_a_shift_in_one_criterion_reaches_the_overview(client, ingest):
    def scores(n):
        return (7 + n % 3, 7, 7, 7, 7, 9 if n < 15 else 2)

    weights = (0.25, 0.2, 0.25, 0.2, 0.1, 0)
    ingest({f"{n}.json": samples.reflection(scores(n), weights, date=f"2026-01-{n + 1:02}") for n in range(30)})
    assert "infrastructure fell from 9.0 to 2.0" in text(client.get("/p/default/"))


def test_too_few_runs_says_so(client, ingest):
    ingest(runs([8, 8, 3, 3]))
    assert "Too few runs to tell a shift from noise" in text(client.get(SHIFTS))


def test_a_note_is_pinned_to_the_charts(client, ingest, project):
    ingest(runs([8, 8]))
    client.post("/p/default/notes/", {"day": "2026-01-02", "text": "New <prompt>"})
    for path in ("/p/default/", "/p/default/trends/", SHIFTS):
        assert figures(client.get(path))[0]["layout"]["annotations"][-1]["text"] == "New &lt;prompt&gt;"
    client.post("/p/default/notes/", {"delete": project.notes.get().pk})
    assert not project.notes.exists()


def test_a_long_series_has_a_clean_line_and_its_criteria_follow_the_overall(client, ingest):
    def report(n):
        scores = (4 if n >= 350 else 8,) * 5 + (4 if n >= 370 else 8,)
        return samples.reflection(scores, name=f"run-{n}", date=day(n).isoformat())

    ingest({f"{n:03}.json": report(n) for n in range(700)})
    page = client.get("/p/default/shifts/").context
    assert page["shifts"][-1].name == "run-350"
    assert page["elsewhere"] == []
    chart = client.get("/p/default/trends/").context["criteria"][0]
    assert chart.figure["data"][0]["y"] == [8] * 35 + [4] * 35
