from dataclasses import replace
from string import Formatter
from urllib.parse import urlsplit

import pytest
from django.urls import resolve

from benchmarks import synthetic, tables
from benchmarks.faults.instance import Failure
from benchmarks.growth import pages, report
from benchmarks.mlflow.checking import check_all, check_best, check_trend
from benchmarks.mlflow.ours import Evalsite
from benchmarks.mlflow.side import Run

RUNS = [Run(*synthetic.values(index)) for index in range(60)]
BEST = sorted(RUNS, key=lambda run: -run.numbers["overall"])
TIES_REVERSED = sorted(RUNS, key=lambda run: run.numbers["overall"])[::-1]


def changed(runs, key):
    return [replace(runs[0], numbers=runs[0].numbers | {key: -1}), *runs[1:]]


def test_a_target_is_judged_before_rounding():
    assert tables.at_least(10, 10) == ("10×", "≥ 10×", "met")
    assert tables.at_least(9.9999, 10)[2] == tables.at_most(3.0001, 3)[2] == "**missed**"
    assert tables.at_most(3, 3)[2] == "met"


def test_a_percentile_is_the_nearest_rank():
    assert [tables.percentile(range(last, 0, -1), 95) for last in (1, 10, 20, 100)] == [1, 10, 19, 95]


@pytest.mark.parametrize(
    ("check", "right", "wrong"),
    [
        (check_all, RUNS, changed(RUNS, "gaps_open")),
        (check_trend, changed(RUNS, "gaps_open"), changed(RUNS, "overall")),
        (check_trend, RUNS, RUNS[:-1]),
        (check_trend, RUNS, RUNS[::-1]),
        (check_best, BEST[:50], BEST[1:51]),
        (check_best, TIES_REVERSED[:50], changed(BEST[:50], "gaps_open")),
    ],
)
def test_only_a_right_answer_counts(check, right, wrong):
    check("It", right, RUNS)
    with pytest.raises(Failure):
        check("It", wrong, RUNS)


def test_evalsite_gives_the_answers_that_the_comparison_expects(tmp_path):
    side = Evalsite(tmp_path / "evalsite")
    side.load(len(RUNS))
    with side.serving():
        check_best(side.name, side.best()[1], RUNS)
        check_trend(side.name, side.trend()[1], RUNS)
    assert side.everything() == RUNS


def test_each_timed_page_has_a_route():
    ids = {key: 1 for path in pages.ALL.values() for _, key, _, _ in Formatter().parse(path) if key}
    routes = {name: resolve(urlsplit(path).path).url_name for name, path in pages.paths(ids).items()}
    assert (routes["Overview"], routes["Bug"], routes["New project"]) == ("overview", "bug", "project-new")


def test_the_growth_benchmark_runs_to_its_last_table(capsys, tmp_path):
    report.main(["--runs", "10", "--skills", "1", "--pages", "Overview", "--keep", str(tmp_path)])
    rows = {line.split(" | ")[0]: line for line in capsys.readouterr().out.splitlines()}
    assert {"| One more upload", "| 20"} <= set(rows) and rows["| Overview"].count("×") == 5


def test_the_growth_benchmark_runs_on_a_suite(capsys, tmp_path):
    report.main(["--runs", "10", "--cases", "--pages", "Versions", "--keep", str(tmp_path)])
    rows = {line.split(" | ")[0]: line for line in capsys.readouterr().out.splitlines()}
    assert "| One more upload" in rows and rows["| Versions"].count("×") == 5
