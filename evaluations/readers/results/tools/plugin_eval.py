"""Reads the aggregate-result.json that `claude plugin eval` writes."""

from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.readers.fields.basics import last_segment
from evaluations.readers.results.cases import Case, Check, Results, Total, mean
from evaluations.readers.results.shapes import Date, Number, Shape, Text
from evaluations.readers.results.stream import document

_ARMS = {"with": "with_skill", "without": "without_skill"}


class Grader(Shape):
    name: Text = ""
    passed: bool | None = None
    weight: Number = 1
    explanation: Text = ""
    evidence: Text = ""
    scored: bool = True


class Trial(Shape):
    score: Number = None
    passed: bool | None = None
    turns: Number = None
    cost_usd: Number = None
    judge_cost_usd: Number = None
    duration_seconds: Number = None
    error: Any = None
    graders: list[Grader] = []


class Means(Shape):
    score: Number = None
    score_without: Number = None
    overall_score: Number = None
    cases_total: Number = None


class Entry(Shape):
    name: Text
    model: Text = ""
    prompt_markdown: Text = ""
    arms: dict[str, list[Trial]] = {}
    aggregates: Means = Means()


class Plugin(Shape):
    name: Text = ""


class Suite(Shape):
    root: Text = ""
    model_override: Text = ""
    plugins: list[Plugin] = []


class Output(Shape):
    started_at: Date = None
    partial: bool = False
    suite: Suite = Suite()
    cases: list[Any]
    aggregates: Means = Means()


def read(file: File) -> Results:
    output = Output.read(document(file))
    suite = ", ".join(plugin.name for plugin in output.suite.plugins) or last_segment(output.suite.root)
    results = Results("plugin-eval", suite)
    results.date, results.labels = output.started_at, {"model": output.suite.model_override}
    results.version = f"{output.started_at:%Y-%m-%dT%H-%M-%S}" if output.started_at else ""
    if output.partial:
        results.notes.append("The evaluation stopped early, so it lacks some of its cases or trials.")
    means = []
    for number, data in enumerate(output.cases, 1):
        try:
            entry = Entry.read(data)
        except Refusal as refusal:
            results.leave_out(f"Case {number} was left out. {refusal}")
            continue
        for arm, trials in entry.arms.items():
            cases = [_case(entry, arm, trial, place) for place, trial in enumerate(trials, 1)]
            found = mean([trial.score for trial in trials if trial.score is not None])
            stated = {"with": entry.aggregates.score, "without": entry.aggregates.score_without}.get(arm)
            for case in cases[:1]:
                case.totals.append(Total("The case's mean score", stated, found))
            for case in cases:
                results.add(case)
            if arm == "with" and found is not None:
                means.append(found)
    if not output.partial:
        results.totals = [
            Total("The number of cases", output.aggregates.cases_total, len(output.cases)),
            Total("The overall score", output.aggregates.overall_score, mean(means), _ARMS["with"]),
        ]
    return results


def _case(entry: Entry, arm: str, trial: Trial, place: int) -> Case:
    scored = [grader for grader in trial.graders if grader.scored and grader.passed is not None]
    weight = sum(grader.weight or 0 for grader in scored)
    found = sum(grader.weight or 0 for grader in scored if grader.passed) / weight if weight else None
    return Case(
        name=entry.name,
        checks=[_check(grader) for grader in trial.graders],
        score=trial.score if trial.score is not None and 0 <= trial.score <= 1 else None,
        passed=trial.passed,
        trial=str(place),
        texts={"input": entry.prompt_markdown, "error": trial.error},
        labels={"arm": _ARMS.get(arm, arm), "model": entry.model},
        metrics={
            "cost_usd": trial.cost_usd,
            "judge_cost_usd": trial.judge_cost_usd,
            "duration_seconds": trial.duration_seconds,
            "turns": trial.turns,
        },
        totals=[Total("The trial's score", trial.score, found)],
    )


def _check(grader: Grader) -> Check:
    return Check(grader.name, grader.passed, f"{grader.explanation}\n{grader.evidence}", counts=grader.scored)
