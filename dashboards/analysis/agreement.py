"""How far two judges agree on the same artifacts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import pandas as pd

from evaluations.rubrics import INCOMPLETE, Rubric

_RANKS_FROM = 5


@dataclass(frozen=True)
class Agreement:
    title: str
    artifacts: int
    bias: float  # The second judge's score minus the first's, on average.
    distance: float
    within_one: float
    correlation: float | None  # Spearman's; None with few artifacts, or where a judge never varies.


@dataclass(frozen=True)
class Pair:
    judges: tuple[str, str]
    artifacts: int
    same_band: float | None
    rows: list[Agreement]
    furthest: list[dict[str, Any]]


def pairs(runs: Iterable[dict[str, Any]], rubric: Rubric) -> Iterator[Pair]:
    """Yield pairs of gradings of one thing. `runs` are oldest first, each with its `graded`, `judge`, `id`, `name`,
    `overall`, `band` and criteria.
    """
    columns = ["graded", "judge", "id", "name", "overall", "band", *(c.key for c in rubric.criteria)]
    latest = pd.DataFrame(list(runs), columns=columns).drop_duplicates(["graded", "judge"], keep="last")
    by_judge = {str(judge): group.set_index("graded") for judge, group in latest.groupby("judge")}
    for one, other in combinations(sorted(by_judge), 2):
        first, second = by_judge[one].align(by_judge[other], join="inner", axis=0)
        if len(first):
            yield _pair((one, other), first, second, rubric)


def _pair(judges: tuple[str, str], first: pd.DataFrame, second: pd.DataFrame, rubric: Rubric) -> Pair:
    titles = {"overall": "Overall", **{c.key: c.title for c in rubric.criteria}}
    rows = [row for key, title in titles.items() if (row := _agreement(title, first[key], second[key]))]
    banded = (first["band"] != INCOMPLETE) & (second["band"] != INCOMPLETE)
    same_band = float((first["band"] == second["band"])[banded].mean()) if banded.any() else None
    gaps = (second["overall"].astype(float) - first["overall"].astype(float)).dropna()
    furthest = [
        {"name": first["name"][key], "ids": [int(side["id"][key]) for side in (first, second)], "gap": float(gaps[key])}
        for key in gaps[gaps != 0].abs().nlargest(3).index
    ]
    return Pair(judges, len(first), same_band, rows, furthest)


def _agreement(title: str, first: "pd.Series[Any]", second: "pd.Series[Any]") -> Agreement | None:
    both = pd.DataFrame({"first": first, "second": second}, dtype=float).dropna()
    if both.empty:
        return None
    gaps = (both["second"] - both["first"]).round(6)
    varied = len(both) >= _RANKS_FROM and both.nunique().min() > 1
    correlation = float(both["first"].rank().corr(both["second"].rank())) if varied else None
    within_one = float((gaps.abs() <= 1).mean())
    return Agreement(title, len(both), float(gaps.mean()), float(gaps.abs().mean()), within_one, correlation)
