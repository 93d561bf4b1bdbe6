"""Reads what `promptfoo eval --output` writes as JSON, in versions 1 to 3, or as JSON Lines."""

from collections import Counter
from functools import partial
from typing import Any

from pydantic import Field

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.readers.results.cases import Case, Check, Results, Total, text_from
from evaluations.readers.results.shapes import Date, Number, Shape, Text
from evaluations.readers.results.stream import documents

_ERRORED = 2  # A `failureReason`: the provider failed, and no assertion did.
_UNUSED = ("table", "tests", "traces")


class Assertion(Shape):
    type: Text = ""
    value: Any = None
    metric: Text = ""
    weight: Number = None


class Grading(Shape):
    passed: bool | None = Field(None, alias="pass")
    score: Number = None
    reason: Text = ""
    assertion: Assertion | None = None
    component_results: list["Grading | None"] = []


class Usage(Shape):
    total: Number = None


class Response(Shape):
    output: Any = None
    error: Any = None
    token_usage: Usage = Usage()


class Prompt(Shape):
    raw: Any = None
    label: Text = ""
    display: Text = ""


class Provider(Shape):
    id: Text = ""
    label: Text = ""


class Test(Shape):
    description: Text = ""


class Result(Shape):
    id: Text = ""
    success: bool
    score: Number = None
    error: Any = None
    failure_reason: Number = None
    prompt: Prompt = Prompt()
    provider: Provider | str = Provider()
    vars: dict[str, Any] = {}
    test_case: Test = Test()
    response: Response = Response()
    grading_result: Grading | None = None
    latency_ms: Number = None
    cost: Number = None


class Stats(Shape):
    successes: Number = None
    failures: Number = None
    errors: Number = None


class Summary(Shape):
    timestamp: Date = None
    stats: Stats = Stats()


class Output(Shape):
    eval_id: Text = ""
    config: Test = Test()


def read(file: File) -> Results:
    results = Results("promptfoo")
    take = results.reading(partial(_case, results), "Result")
    each = {("results",): take, ("results", "results"): take, ("results", "outputs"): take}
    for data in documents(file, each, _UNUSED):
        if isinstance(data, dict) and "results" in data:
            _describe(results, data)
        else:
            take(data)
    return results


def _describe(results: Results, data: dict[str, Any]) -> None:
    if results.totals:
        raise Refusal("It holds more than one evaluation. Send each as a file of its own.")
    output = Output.read(data)
    summary = Summary.read(data["results"] if isinstance(data["results"], dict) else data)
    results.suite, results.version, results.date = output.config.description, output.eval_id, summary.timestamp
    verdicts, stats = Counter(case.passed for case in results), summary.stats
    failures = None if stats.failures is None else stats.failures + (stats.errors or 0)
    results.totals = [
        Total("The number of successes", stats.successes, verdicts[True]),
        Total("The number of failures and errors", failures, verdicts[False]),
    ]


def _case(results: Results, entry: Any) -> Case:
    result = Result.read(entry)
    results.variables = results.variables or sorted(result.vars)
    provider = Provider(id=result.provider) if isinstance(result.provider, str) else result.provider
    checks = _checks(result.grading_result) if result.failure_reason != _ERRORED else []
    given = [f"{name}={text_from(value, 100_000)}" for name, value in sorted(result.vars.items())]
    variables = ", ".join(sorted(given, key=lambda text: len(text) > 100))  # A long one would hide those after it.
    arm = [provider.label or provider.id, result.prompt.label or result.prompt.display]
    score = result.score if result.score is not None and 0 <= result.score <= 1 else None
    return Case(
        name=result.test_case.description or variables or "no variables",
        id=result.id,
        detail=variables,
        checks=checks,
        score=score,
        passed=result.success,
        texts={
            "input": result.prompt.raw,
            "output": result.response.output,
            "error": result.response.error or (None if checks else result.error),  # A failed assertion is one too.
        },
        labels={"model": provider.id, "arm": ": ".join(filter(None, arm))},
        metrics={
            "total_tokens": result.response.token_usage.total,
            "cost_usd": result.cost,
            "duration_seconds": None if result.latency_ms is None else result.latency_ms / 1000,
        },
    )


def _checks(grading: Grading | None) -> list[Check]:
    if grading is None:
        return []
    checks = []
    # A set of assertions has none of its own, and its members are listed beside it.
    for part in grading.component_results or [grading]:
        if part and part.assertion and not part.component_results:
            assertion = part.assertion
            name = " ".join(filter(None, [assertion.type, text_from(assertion.value)]))
            name = f"{assertion.metric}: {name}" if assertion.metric else name
            checks.append(Check(name, part.passed, part.reason, part.score, counts=assertion.weight != 0))
    if not checks and grading.reason not in ("", "No assertions"):  # Early versions list no assertions.
        checks.append(Check("Its assertions", grading.passed, grading.reason, grading.score))
    return checks
