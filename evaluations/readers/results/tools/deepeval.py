"""Reads a DeepEval test run, such as .deepeval/.latest_test_run.json."""

import re
from collections import Counter
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.readers.results.cases import Case, Check, Results, Total, text_from
from evaluations.readers.results.shapes import Number, Shape, Text
from evaluations.readers.results.stream import document

_NUMBERED = re.compile(r"(?:conversational_)?test_case_\d+")


class Metric(Shape):
    name: Text = ""
    success: bool | None = None
    score: Number = None
    threshold: Number = None
    reason: Text = ""
    error: Text = ""


class Turn(Shape):
    role: Text = ""
    content: Text = ""
    input: Text = ""


class TestCase(Shape):
    name: Text = ""
    input: Any = None
    actual_output: Any = None
    expected_output: Any = None
    scenario: Text = ""
    turns: list[Turn] = []
    success: bool | None = None
    metrics_data: list[Metric] = []
    token_cost: Number = None
    completion_time: Number = None
    evaluation_cost: Number = None


class Tally(Shape):
    metric: Text = ""
    passes: Number = None


class TestRun(Shape):
    test_file: Text = ""
    identifier: Text = ""
    dataset_alias: Text = ""
    hyperparameters: dict[str, Any] = {}
    test_passed: Number = None
    test_failed: Number = None
    metrics_scores: list[Tally] = []


def read(file: File) -> Results:
    results = Results("deepeval")
    take = results.reading(_case, "Test case")
    lists = [(*top, name) for top in ((), ("testRunData",)) for name in ("testCases", "conversationalTestCases")]
    data = document(file, dict.fromkeys(lists, take), unused=["verboseLogs", "trace"])
    if isinstance(data, dict) and data.keys() == {"testRunLink"}:
        raise Refusal(
            "It holds only a link to Confident AI. Set DEEPEVAL_RESULTS_FOLDER, and send the file from there."
        )
    run = TestRun.read(data.get("testRunData", data) if isinstance(data, dict) else data)
    results.suite = run.test_file or run.dataset_alias
    results.labels = {"model": text_from(run.hyperparameters.get("model")), "identifier": run.identifier}
    verdicts = Counter(case.passed for case in results)
    passes = Counter(check.name for case in results for check in case.checks if check.passed)
    results.totals = [
        Total("The number of tests passed", run.test_passed, verdicts[True]),
        Total("The number of tests failed", run.test_failed, verdicts[False]),
        *(Total(f"The passes of {each.metric}", each.passes, passes[each.metric]) for each in run.metrics_scores),
    ]
    return results


def _case(entry: Any) -> Case:
    test = TestCase.read(entry)
    conversation = "\n\n".join(f"{turn.role or 'user'}: {turn.content or turn.input}" for turn in test.turns)
    opening = test.input or test.scenario or next((turn.content or turn.input for turn in test.turns), "")
    return Case(
        # A number is only a place in the list, which changes when a test is added.
        name=opening if opening and (not test.name or _NUMBERED.fullmatch(test.name)) else test.name,
        detail=text_from(opening),
        checks=[_check(metric) for metric in test.metrics_data],
        passed=test.success,
        texts={"input": opening, "output": test.actual_output or conversation, "expected": test.expected_output},
        metrics={
            "cost_usd": test.token_cost,
            "duration_seconds": test.completion_time,
            "judge_cost_usd": test.evaluation_cost,
        },
    )


def _check(metric: Metric) -> Check:
    if metric.error:
        return Check(metric.name, None, f"It could not be measured: {metric.error}")
    # Lower is better for some metrics, so the score says nothing without the verdict.
    threshold = "" if metric.threshold is None else f" (Threshold: {metric.threshold:g}.)"
    return Check(metric.name, metric.success, metric.reason + threshold, metric.score)
