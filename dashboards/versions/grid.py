"""The grid of cases by version."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pandas import DataFrame

from dashboards.analysis.cases.units import Unit, units_in
from dashboards.analysis.versions import NO_VERSION, Version, cells_in, versions_in
from dashboards.queries.paging import Lazy
from dashboards.versions.comparison import COST
from evaluations.rubrics import Rubric

MOST_COLUMNS = 8
_SLIGHT, _LARGE = 0.025, 0.1  # Of the scale. A change under the first has no colour.


@dataclass(frozen=True)
class Column:
    version: Version
    is_chosen: bool
    mean: float | None  # Of its cases.
    cases: int
    cost: float | None  # Of one run.


@dataclass(frozen=True)
class Cell:
    score: float | None = None
    runs: int = 0
    run: int | None = None  # The latest.
    change: float | None = None  # From the case's nearest score to the left.
    earlier_run: int | None = None
    tone: str = ""
    is_needed: bool = False  # The other chosen version has this case.


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    rows: Lazy[tuple[Unit, list[Cell]]]
    unlabelled: int  # Runs that are in no column.
    caseless: int  # Runs that are in no row.


def grid_of(frame: DataFrame, rubric: Rubric, by: str, chosen: Sequence[Version]) -> Grid:
    """Return the grid up to the later of the chosen versions. `frame` must have the cost."""
    versions, units = versions_in(frame, by), units_in(frame, rubric, (by,))
    picked = [place for place, version in enumerate(versions.listed) if version in chosen]
    end = max(max(picked, default=len(versions.listed) - 1) + 1, MOST_COLUMNS)
    places = sorted({*range(len(versions.listed))[end - MOST_COLUMNS : end], *picked})
    cells, costs = (cells_in(frame, rubric, column, by) for column in ("overall", f"metric:{COST}"))
    cells = cells[cells["version"].isin(places)]
    means, mean_costs = (each.groupby("version")["mean"].mean().to_dict() for each in (cells, costs))
    sizes = cells["version"].value_counts().to_dict()
    columns = [
        Column(versions.listed[place], place in picked, means.get(place), sizes.get(place, 0), mean_costs.get(place))
        for place in places
    ]
    is_shown = units.has_case & np.isin(versions.codes, places)
    codes = sorted(set(units.codes[is_shown].tolist()))

    def load(part: slice) -> list[tuple[Unit, list[Cell]]]:
        scored: dict[int, dict[int, tuple[float, int, int]]] = {code: {} for code in codes[part]}
        for place, code, mean, runs, latest in cells[cells["unit"].isin(scored)].itertuples(index=False):
            scored[code][place] = (mean, runs, latest)
        return [(units[code], _row(scored[code], places, picked, rubric)) for code in codes[part]]

    unlabelled = versions.codes == NO_VERSION
    return Grid(columns, Lazy(len(codes), load), int(unlabelled.sum()), int((~units.has_case & ~unlabelled).sum()))


def _row(scored: dict[int, tuple[float, int, int]], places: list[int], picked: list[int], rubric: Rubric) -> list[Cell]:
    row, earlier = [], Cell()
    for place in places:
        if place not in scored:
            row.append(Cell(is_needed=place in picked and any(other in scored for other in picked)))
            continue
        score, runs, run = scored[place]
        change = None if earlier.score is None else round(score - earlier.score, 9)
        earlier = Cell(score, runs, run, change, earlier.run, _tone((change or 0) / rubric.scale.span))
        row.append(earlier)
    return row


def _tone(share: float) -> str:
    if abs(share) < _SLIGHT:
        return ""
    return ("rose" if share > 0 else "fell") + (" far" if abs(share) >= _LARGE else "")
