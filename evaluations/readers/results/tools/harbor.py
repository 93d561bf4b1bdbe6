"""Reads the result.json of each trial in a Harbor job, and the job's own for its totals."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.readers.results.cases import Case, Check, Results, Total, mean, sum_of
from evaluations.readers.results.shapes import Date, Number, Shape, Text
from evaluations.readers.results.stream import document

_UNUSED = ("rollout_details", "trial_results")


class Model(Shape):
    name: Text = ""


class Agent(Shape):
    name: Text = ""
    model_info: Model = Model()


class Usage(Shape):
    n_input_tokens: Number = None  # With the cached ones.
    n_output_tokens: Number = None
    cost_usd: Number = None


class Verdict(Shape):
    rewards: dict[str, Number] = {}


class Failure(Shape):
    exception_type: Text = ""
    exception_message: Text = ""


class Span(Shape):
    started_at: Date = None
    finished_at: Date = None


class Config(Shape):
    job_id: Text = ""


class Trial(Span):
    task_name: Text
    trial_name: Text
    source: Text = ""
    config: Config = Config()
    agent_info: Agent = Agent()
    agent_result: Usage = Usage()
    agent_execution: Span = Span()
    verifier_result: Verdict = Verdict()
    exception_info: Failure = Failure()


class Group(Shape):
    metrics: list[dict[str, Number]] = []


class Stats(Usage):
    evals: dict[str, Group] = {}


class Job(Shape):
    n_total_trials: Number = None
    finished_at: Date = None
    stats: Stats = Stats()


def read(trials: Iterable[tuple[str, File]], job: File | None, figures_of: Callable[[str], dict[str, Any]]) -> Results:
    """Read a job. Each of its `trials` comes with its path, by which `figures_of` gives its trajectory's figures."""
    results = Results("harbor")
    for path, file in trials:
        try:
            trial = Trial.read(document(file, unused=_UNUSED))
        except Refusal as refusal:
            results.leave_out(f"{path} was left out. {refusal}")
        else:
            results.version = results.version or trial.config.job_id
            results.add(_with_figures(_case(trial), partial(figures_of, path)))
    try:
        results.totals = _totals(Job.read(document(job, unused=_UNUSED)), results) if job else []
    except Refusal as refusal:
        results.problems.append(f"The job's result.json was not read, so its totals were not checked. {refusal}")
    return results


def _case(trial: Trial) -> Case:
    rewards = trial.verifier_result.rewards
    checks = []
    for name, reward in rewards.items():
        # Where there is a main reward, the others are its parts.
        is_score = reward is None or 0 <= reward <= 1
        counts = is_score and (name == "reward" or "reward" not in rewards)
        remark = "" if is_score else "It is not a score from 0 to 1."
        checks.append(Check(name, reward == 1 if is_score and reward is not None else None, remark, reward, counts))
    usage, failure, span = trial.agent_result, trial.exception_info, trial.agent_execution
    seconds = (span.finished_at - span.started_at).total_seconds() if span.started_at and span.finished_at else None
    agent = trial.agent_info.name  # Harbor's "nop" does nothing, to show that a task can fail.
    return Case(
        name=trial.task_name,
        checks=checks,
        score=mean([check.score for check in checks if check.counts and check.score is not None]),
        trial=trial.trial_name,
        texts={"error": ": ".join(filter(None, [failure.exception_type, failure.exception_message]))},
        labels={"model": trial.agent_info.model_info.name, "agent": agent, "arm": "baseline" if agent == "nop" else ""},
        metrics={
            "total_tokens": sum_of(usage.n_input_tokens, usage.n_output_tokens),
            "cost_usd": usage.cost_usd,
            "duration_seconds": seconds,
        },
        date=trial.started_at,
        suite=trial.source or trial.task_name.partition("/")[0],
    )


def _with_figures(case: Case, read_figures: Callable[[], dict[str, Any]]) -> Case:
    """Fill in what the result lacks from the trajectory, which is all that some agents write."""
    if case.metrics["total_tokens"] is None or not case.labels["model"]:
        figures = read_figures()
        case.labels["model"] = case.labels["model"] or figures.get("model", "")
        for name in ("total_tokens", "cost_usd"):
            case.metrics[name] = figures.get(name) if case.metrics[name] is None else case.metrics[name]
    return case


def _totals(job: Job, results: Results) -> list[Total]:
    if job.n_total_trials is not None and job.n_total_trials != results.count:
        results.notes.append(f"The job has {job.n_total_trials:,} trials, and {results.count:,} came with it.")
        return []  # Its other totals cover trials that are not here.

    def summed(metric: str) -> Any:
        return sum_of(*(case.metrics[metric] for case in results))

    stats = job.stats
    totals = [
        Total("The job's tokens", sum_of(stats.n_input_tokens, stats.n_output_tokens), summed("total_tokens")),
        Total("The job's cost", stats.cost_usd, summed("cost_usd")),
    ]
    if len(stats.evals) == 1:
        [group] = stats.evals.values()
        stated = next((metric["mean"] for metric in group.metrics if "mean" in metric), None)
        # Harbor's mean counts a trial with no reward as 0.
        totals.append(Total("The job's mean reward", stated, mean([case.share or 0 for case in results])))
    return totals
