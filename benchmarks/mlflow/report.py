"""Measures Evalsite and MLflow in turn on the same synthetic runs, and prints how they compare."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks import synthetic
from benchmarks.faults.instance import ROOT
from benchmarks.measuring import idle_memory
from benchmarks.mlflow import checking, theirs
from benchmarks.mlflow.ours import Evalsite
from benchmarks.mlflow.side import TOP, Answer, Run, Side
from benchmarks.setting_up import count, parser_for, workspace
from benchmarks.tables import at_least, duration, figure, head, megabytes, note, row

_SHORT_REPEATS = 21


@dataclass(frozen=True)
class Visit:
    """One life of a server, in which one question was asked again and again."""

    start: float
    idle: list[int]
    cold: float
    warm: float
    idle_after: list[int]
    runs: list[Run]


def _visit(side: Side, ask: Callable[[], Answer], check: Callable[[str, list[Run]], None], repeats: int) -> Visit:
    note(f"Asking {side.name}")
    with side.serving() as (pid, start):
        idle, times = idle_memory(pid), []
        for _ in range(1 + repeats):
            seconds, runs = ask()
            check(side.name, runs)
            times.append(seconds)
        return Visit(start, idle, times[0], median(times[1:]), idle_memory(pid), runs)


def _start(side: Side) -> float:
    with side.serving() as (_, seconds):
        return seconds


def _times(work: str, ours: float, other: float, target: float) -> None:
    row(work, duration(ours), duration(other), *at_least(other / ours, target))


def _requests(work: str, ours: Visit, other: Visit, target: float, cold_target: float) -> None:
    _times(f"{work}, warm", ours.warm, other.warm, target)
    _times(f"{work}, cold", ours.cold, other.cold, cold_target)


def _memory(when: str, ours: list[int], other: list[int]) -> None:
    cells = (f"{megabytes(sum(each))} in {len(each)} process{'es' * (len(each) > 1)}" for each in (ours, other))
    row(f"Idle memory {when}", *cells, *at_least(sum(other) / sum(ours), 10))


def _compare(ours: Evalsite, other: Side, size: int, repeats: int) -> None:
    sides = ours, other
    head("Work", ours.name, other.name, "Better by", "Target", "Result")
    note(f"Loading {ours.name}")
    loads = [ours.load(size), ours.load_elsewhere(size, "before")]
    note(f"{ours.name} took {', '.join(map(duration, loads))}. Loading {other.name}")
    slow = other.load(size)
    # The machine's speed drifts over MLflow's long load, so the short one is measured on both sides of it.
    loads += [ours.load_elsewhere(size, name) for name in ("after", "last")]
    note(f"{ours.name} took {', '.join(map(duration, loads))}")
    rates = [size / median(loads), size / slow]
    row("Ingest, runs a second", *map(figure, rates), *at_least(rates[0] / rates[1], 20))
    cases = size / ours.load_cases(size)
    row("Ingest of per-case results, runs a second", figure(cases), figure(rates[1]), *at_least(cases / rates[1], 50))

    truth = [Run(*synthetic.values(index)) for index in range(size)]
    first = [_start(side) for side in sides]
    best = [_visit(s, s.best, lambda who, runs: checking.check_best(who, runs, truth), _SHORT_REPEATS) for s in sides]
    _requests(f"{TOP} runs sorted by a score", best[0], best[1], 2, 2)
    trend = [_visit(s, s.trend, lambda who, runs: checking.check_trend(who, runs, truth), repeats) for s in sides]
    _requests(f"The trend of all {size:,} runs", trend[0], trend[1], 50, 100)

    starts = [median([first[n], best[n].start, trend[n].start]) for n in range(2)]
    _times("Start to first response", starts[0], starts[1], 3)
    _memory("after a start", trend[0].idle, trend[1].idle)
    _memory("after the requests", *(max(best[n].idle_after, trend[n].idle_after, key=sum) for n in range(2)))
    note(f"{other.name}'s processes after a start: {', '.join(map(megabytes, trend[1].idle))}")
    checking.check_all(ours.name, ours.everything(), truth)
    checking.check_all(other.name, trend[1].runs, truth)
    print(f"\nBoth gave the same {TOP} best scores, and the same values for all {size:,} runs.")


def main(arguments: list[str]) -> None:
    parser = parser_for("mlflow", __doc__)
    parser.add_argument("--runs", type=count, default=10_000, help="default: %(default)s")
    parser.add_argument("--repeats", type=count, default=3, help="warm requests for the trend (default: %(default)s)")
    parser.add_argument("--venv", metavar="DIR", type=Path, default=ROOT / ".venv/mlflow", help="default: .venv/mlflow")
    options = parser.parse_args(arguments)
    with workspace("mlflow", options.keep) as folder:
        theirs.install(venv := options.venv.resolve())
        _compare(Evalsite(folder / "evalsite"), theirs.MLflow(folder / "mlflow", venv), options.runs, options.repeats)
