"""Groups runs into versions, and gives each version a level that allows for the cases it ran."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from dashboards.analysis.cases.levels import Codes, fit, means_by, numbered
from dashboards.analysis.cases.paired import LEAST_SPREAD
from dashboards.analysis.cases.units import units_in
from dashboards.analysis.memo import per_frame
from dashboards.analysis.trends import known_values
from evaluations.core.labels import is_hash, is_same_commit
from evaluations.rubrics import Rubric

NO_VERSION = -1
_MOST_PAIRED = 10_000  # Of the latest runs.
COMMIT_KEYS = ("", "commit")


@dataclass(frozen=True)
class Version:
    name: str
    spellings: tuple[str, ...]  # A commit may be given short and whole.
    started: datetime
    runs: int

    @property
    def title(self) -> str:
        return self.name[:7] if is_hash(self.name) and len(self.name) >= 40 else self.name


@dataclass(frozen=True, eq=False)
class Versions:
    listed: list[Version]  # In the order of their first runs.
    codes: Codes  # Each run's place in `listed`, or NO_VERSION.


@dataclass(frozen=True)
class VersionLevel:
    place: int  # In `Versions.listed`.
    mean: float  # As if it had run the same cases as the others of its chain.
    margin: float | None  # Half of a 95% interval.
    cases: int
    chain: int  # The same for versions that shared cases link.


@per_frame
def versions_in(frame: pd.DataFrame, by: str = "") -> Versions:
    """Group the runs by a label. With none named, that is a run's `version`, or else its `commit`."""
    values = frame[f"label:{by or 'version'}"].to_numpy(object)
    if not by:
        values = np.where(values == "", frame["label:commit"].to_numpy(object), values)
    spellings: dict[str, list[str]] = {}
    name = ""
    # In this order a short hash comes just before its longer spellings.
    for value in sorted(set(values) - {""}, key=lambda value: (not is_hash(value), value.lower(), value)):
        name = name if by in COMMIT_KEYS and is_same_commit(name, value) else value
        spellings.setdefault(name, []).append(value)
    name_of = {value: name for name, group in spellings.items() for value in group}
    codes, names = pd.factorize(np.array([name_of.get(value) for value in values], object))
    rows = np.flatnonzero(codes != NO_VERSION)
    _, firsts, sizes = np.unique(codes[rows], return_index=True, return_counts=True)
    listed = []
    for name, started, size in zip(names, frame["occurred_at"].iloc[rows[firsts]], sizes.tolist(), strict=True):
        listed.append(Version(name, tuple(spellings[name]), started.to_pydatetime(), size))
    return Versions(listed, codes)


def last_versioned_row(frame: pd.DataFrame) -> int:
    return int(np.flatnonzero(versions_in(frame).codes != NO_VERSION).max(initial=-1))


@per_frame
def last_pairs(frame: pd.DataFrame, rubric: Rubric) -> list[tuple[int, int, bool]]:
    """Return the ids of each unit's last two runs, and whether the later one came after every run with a version."""
    units, versions, ids = units_in(frame, rubric), versions_in(frame).codes, frame["id"].tolist()
    rows: dict[int, list[int]] = {}
    for row in np.flatnonzero(units.has_case)[-_MOST_PAIRED:].tolist():
        rows.setdefault(int(units.codes[row]), []).append(row)
    last_two = sorted((own[-2:] for own in rows.values() if len(own) > 1), key=lambda pair: pair[1])
    last_versioned = last_versioned_row(frame)
    pairs = []
    for before, after in last_two:
        if versions[after] == NO_VERSION or versions[after] != versions[before]:
            pairs.append((ids[before], ids[after], after > last_versioned))
    return pairs


@per_frame
def cells_in(frame: pd.DataFrame, rubric: Rubric, column: str, by: str = "") -> pd.DataFrame:
    """Return a row for each unit that each version scored: its `version`, `unit`, `mean`, `runs` and `latest` run."""
    runs = pd.DataFrame(
        {
            "version": versions_in(frame, by).codes,
            "unit": units_in(frame, rubric, (by,)).codes,
            "value": known_values(frame, column),
            "id": frame["id"],
        }
    )
    by_cell = runs[(runs["version"] != NO_VERSION) & runs["value"].notna()].groupby(["version", "unit"], as_index=False)
    return by_cell.agg(mean=("value", "mean"), runs=("value", "size"), latest=("id", "last"))


@per_frame
def share_cases(frame: pd.DataFrame, rubric: Rubric) -> bool:
    """Return whether most runs are of cases that several versions ran. Then versions show a change better than runs."""
    cells = cells_in(frame, rubric, "overall")
    shared = cells[cells["unit"].duplicated(keep=False)]
    # Skills change one at a time, so a commit is no run of them all.
    return bool(rubric.grades != "skill" and shared["unit"].nunique() > 1 and shared["runs"].sum() * 2 >= len(frame))


@per_frame
def levels_in(frame: pd.DataFrame, rubric: Rubric, column: str, by: str = "") -> list[VersionLevel]:
    """Return the level of each version that has the measure."""
    from scipy.special import stdtrit

    cells = cells_in(frame, rubric, column, by)
    if cells.empty:
        return []
    places, firsts, sizes = np.unique(cells["version"], return_index=True, return_counts=True)
    fitted = fit(cells["mean"].to_numpy(), cells["unit"].to_numpy(), cells["version"].to_numpy())
    means, chains = means_by(numbered(cells["version"].to_numpy()), fitted.adjusted), fitted.chains[firsts]
    if not column.startswith("metric:"):  # Allowing for easy or hard cases can carry a score past its scale.
        means = np.clip(means, rubric.scale.lowest, rubric.scale.highest)
    least = 0 if column.startswith("metric:") else LEAST_SPREAD * rubric.scale.span / np.sqrt(2)
    spread = max(np.sqrt(fitted.noise.variance), least)
    is_linked = np.bincount(chains)[chains] > 1
    levels = []
    for place, mean, size, chain, linked in zip(places, means, sizes, chains, is_linked, strict=True):
        has_interval = linked and fitted.noise.freedom
        margin = float(stdtrit(fitted.noise.freedom, 0.975) * spread / np.sqrt(size)) if has_interval else None
        levels.append(VersionLevel(int(place), float(mean), margin, int(size), int(chain)))
    return levels
