import numpy as np
import pandas as pd
import pytest

from dashboards.analysis.trends import smoothed, thinned
from tests import samples
from tests.pages.helpers import figures, points, text

TRENDS = "/p/default/trends/"


def overalls(client, query=""):
    return points(figures(client.get(f"{TRENDS}?{query}"))[0])["y"]


def test_points_are_in_time_order_and_lead_to_their_runs(client, three_runs):
    drawn = points(figures(client.get(TRENDS))[0])
    assert (drawn["y"], drawn["customdata"]) == ([7.2, 4.0, 9.0], [run.pk for run in three_runs])


def test_filters_and_exclusion(client, three_runs):
    assert overalls(client, "label=commit%3Dbbb") == [4.0, 9.0]
    client.post("/p/default/runs/bulk/", {"action": "exclude", "run": three_runs[1].pk})
    assert overalls(client) == [7.2, 9.0]
    assert "No runs match" in text(client.get(f"{TRENDS}?domain=physics"))


def test_default_weights(client, ingest):
    ingest({"r.json": samples.reflection(weights=(0, 0, 0, 0, 1, 0))})
    assert (overalls(client), overalls(client, "weights=default")) == ([9.0], [7.2])
    assert "Good" in points(figures(client.get(f"{TRENDS}?weights=default"))[0])["text"][0]


def test_judges_never_share_a_line(client, ingest):
    ingest({"a.json": samples.reflection(), "b.json": samples.reflection((5,) * 6, judge="manual")})
    assert (overalls(client), overalls(client, "judge=manual")) == ([7.2], [5.0])


def test_a_partial_overall_is_marked(client, ingest):
    ingest({"r.json": samples.reflection((8, 8, None, 8, 8, 8))})
    assert points(figures(client.get(TRENDS))[0])["marker"]["symbol"] == ["diamond-open"]


def test_any_metric_and_the_heat_map(client, ingest):
    ingest({"r.json": samples.reflection(metrics={"tokens used": 1200})})
    *_, heat, metric = figures(client.get(f"{TRENDS}?metric=tokens used"))
    assert (heat["data"][0]["z"], points(metric)["y"]) == ([[8, 7, 6, 8, 9, 4]], [1200])
    assert heat["data"][0]["text"] == [["8", "7", "6", "8", "9", "4"]]
    assert heat["layout"]["annotations"][0]["text"].startswith("kelp · ")


def test_times_are_in_the_labelled_zone(client, ingest, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    ingest({"r.json": samples.reflection(date="2026-01-10T01:00Z")})
    response = client.get(TRENDS)
    assert points(figures(response)[0])["x"][0] == "2026-01-10 10:00:00"
    assert "Times are in Asia/Tokyo" in text(response)


def test_runs_with_no_overall_are_counted_not_drawn(client, ingest):
    ingest({"qa.log": "EVALUATOR_BLOCKED: the app is down"})
    assert "not drawn: 1" in text(client.get(TRENDS))
    assert "Latest run – BLOCKED" in text(client.get("/p/default/"))


def test_thinning_keeps_outliers_ends_and_both_sides_of_a_step():
    values = np.array([(7.0 if n < 6000 else 5.0) + (n % 5) / 10 for n in range(10_003)])
    values[[4321, 4322, 77]] = 1.0, 9.9, np.nan
    kept = thinned(values, 100).tolist()
    assert len(kept) <= 102
    assert {0, 4321, 4322, 10_002} <= set(kept)
    assert 77 not in kept
    assert any(5600 < n < 6000 for n in kept)
    assert any(6000 <= n < 6400 for n in kept)


@pytest.mark.parametrize("size", [1, 4, 7, 8, 50])
def test_the_line_is_a_centred_median_of_seven(size):
    values = np.random.default_rng(size).normal(size=size)
    assert smoothed(values).tolist() == pd.Series(values).rolling(7, center=True, min_periods=1).median().tolist()


def test_overview(client, three_runs):
    page = text(client.get("/p/default/"))
    assert "Latest run 9.0 Excellent cedar" in page
    assert "Infrastructure 5.7" in page  # The lowest score, but with 5% of the weight.
    assert "Weakest criterion: Coverage" in page


def test_high_token_waste_is_the_weakest_criterion(client, ingest):
    ingest({"eval-report.md": samples.skill_report(scores=(8, 9, 7, 7, 6, 8, 6, 7, 9))})
    assert "Weakest criterion: Token Efficiency" in text(client.get("/p/default/"))


def test_an_extra_criterion_is_charted_shown_and_exported(client, ingest, cli, project):
    extended = samples.critic_report().replace("| Security", "| House Style | 3/10 | Tabs |\n| Security")
    ingest({"a.md": extended, "b.md": samples.critic_report()})
    page = client.get(TRENDS)
    [heat] = [figure for figure in figures(page) if figure["data"][0]["type"] == "heatmap"]
    assert heat["layout"]["xaxis"]["ticktext"][-1] == "House<br>Style"
    assert [row[-1] for row in heat["data"][0]["z"]] == [None, 3]
    assert page.context["criteria"][-1].title == "House Style"
    assert "Not in the overall" in text(client.get(project.runs.get(name="a.md").get_absolute_url()))
    assert "| House Style |" in cli("plan").out
    copied = ingest({"runs.json": cli("export").out}, "--project", "copy")
    assert (copied["created"], copied["problems"]) == (2, [])
