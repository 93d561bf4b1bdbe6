from dashboards.analysis.audit import Rate
from tests import samples
from tests.pages.helpers import names


def test_rates_and_sizes_by_grader(client, ingest, tmp_path):
    sums = {f"{n}.json": samples.reflection(name=f"r{n}", overall_score=said) for n, said in enumerate((7.2, 7.7, 8.7))}
    ingest(sums, "--label", "grader=hasty")
    miscounted = samples.reflection(metrics={"sources_total": 1})
    ingest(samples.session(tmp_path / "kelp", graded=miscounted), "--label", "grader=slow")
    graders = {grader["name"]: grader for grader in client.get("/p/default/audit/").context["graders"]}
    hasty, slow = graders["hasty"], graders["slow"]
    assert (hasty["rates"]["Arithmetic"], hasty["rates"]["Metrics"]) == (Rate(2, 3), Rate(0, 0))
    assert hasty["gaps"] == [{"what": "overall", "times": 2, "mean": 1.0, "largest": 1.5}]
    assert (slow["rates"]["Metrics"], slow["gaps"][0]["largest"]) == (Rate(1, 1), -2)
    assert sorted(names(client.get("/p/default/audit/?grader=hasty"))) == ["r1", "r2"]


def test_an_imported_runs_metrics_count_as_checked(cli, client, ingest, tmp_path):
    ingest(samples.session(tmp_path / "kelp", graded=samples.reflection(metrics={"sources_total": 1})))
    ingest({"runs.json": cli("export").out, "alone.json": samples.reflection((5,) * 6)}, "--project", "copy")
    [grader] = client.get("/p/copy/audit/?judge=reported").context["graders"]
    assert grader["rates"]["Metrics"] == Rate(1, 1)
