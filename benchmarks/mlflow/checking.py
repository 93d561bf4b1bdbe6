"""A fast answer counts only if it is right."""

from benchmarks.faults.instance import expect
from benchmarks.mlflow.side import TOP, Run


def check_all(who: str, found: list[Run], truth: list[Run]) -> None:
    expect(len(found) == len(truth), f"{who} gave {len(found):,} runs of {len(truth):,}.")
    for run, wanted in zip(found, truth, strict=True):
        expect(run == wanted, f"{who} gave {run} for {wanted}.")


def check_trend(who: str, found: list[Run], truth: list[Run]) -> None:
    def points(runs: list[Run]) -> list[Run]:
        return [Run(run.name, run.at, {"overall": run.numbers["overall"]}) for run in runs]

    check_all(who, points(found), points(truth))


def check_best(who: str, found: list[Run], truth: list[Run]) -> None:
    """Ties may come in any order."""
    named = {run.name: run for run in truth}
    scores = sorted((run.numbers["overall"] for run in truth), reverse=True)[:TOP]
    expect([run.numbers["overall"] for run in found] == scores, f"{who} did not give the {TOP} best scores in order.")
    for run in found:
        expect(run == named.pop(run.name, None), f"{who} gave {run.name} twice, or with other values.")
