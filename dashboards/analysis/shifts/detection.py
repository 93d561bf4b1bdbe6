"""Band changes, and the shifts among them that noise does not explain."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboards.analysis.cases.levels import fit, mostly_recur
from dashboards.analysis.cases.units import units_in
from dashboards.analysis.intervals import Difference, difference
from dashboards.analysis.memo import per_frame
from dashboards.analysis.shifts.changepoints import MIN_RUNS, changepoints
from dashboards.analysis.trends import case_numbers, known_values
from evaluations.rubrics import Rubric

Rows = NDArray[np.intp]  # Places in a frame, in order.
FirstRuns = tuple[int, ...] | None  # The ids of the runs at which shifts were found to start.
VERSION = 2  # Raise it when detection changes, so that stored shifts are not used.
_DRIFT = 3  # As runs arrive, a shift's estimated start can move by about this many.


@dataclass(frozen=True, eq=False)
class Shift:
    """`before` and `after` are the frame's rows at each level."""

    column: str
    before: Rows
    after: Rows
    size: Difference
    subject: str = ""
    allows_for_cases: bool = False  # If so, its levels are those of the average case.

    @property
    def index(self) -> int:
        return int(self.after[0])

    @property
    def start_rows(self) -> list[int]:
        """Return the rows that its start may drift among."""
        return [*self.before[-_DRIFT:].tolist(), *self.after[: _DRIFT + 1].tolist()]

    @property
    def step(self) -> float:
        """Return the change between the levels as they are shown, to one place."""
        return round(self.size.after, 1) - round(self.size.before, 1)

    @property
    def rose(self) -> bool:
        return self.size.change > 0


@dataclass(frozen=True)
class BandChange:
    index: int
    before: str
    after: str


@per_frame
def _subjects(frame: pd.DataFrame) -> NDArray[np.intp]:
    """Return a number for each row's subject."""
    return np.asarray(pd.factorize(frame["subject"], sort=True)[0])


def _sequences(frame: pd.DataFrame, rubric: Rubric, rows: Rows) -> list[Rows]:
    """Return the sequences in which one run can be set against the next.

    A subject with enough runs is its own. Stories and files with a few runs each are pooled, since they
    are one agent's work; skills are not, since each is a different text.
    """
    if not len(rows):
        return []
    subjects = _subjects(frame)[rows]
    stands_alone = (np.bincount(subjects)[subjects] >= MIN_RUNS) | (rubric.grades == "skill")
    sequences = np.where(stands_alone, subjects, subjects.max() + 1)
    order = np.argsort(sequences, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(sequences[order])) + 1)


def _testable(frame: pd.DataFrame, rubric: Rubric, values: NDArray[np.float64]) -> list[Rows]:
    sequences = [rows for rows in _sequences(frame, rubric, np.flatnonzero(~np.isnan(values))) if len(rows) >= MIN_RUNS]
    # Within one version of a suite, the order of the cases says nothing about time.
    return [rows for rows in sequences if rubric.grades != "case" or mostly_recur(case_numbers(frame)[rows])]


@per_frame
def latest_rows(frame: pd.DataFrame, rubric: Rubric, column: str = "overall") -> list[int]:
    """Return the last row of each sequence that has enough whole values to look for a shift in."""
    return [int(rows[-1]) for rows in _testable(frame, rubric, known_values(frame, column))]


@per_frame
def find_shifts(
    frame: pd.DataFrame, rubric: Rubric, column: str, without: tuple[int, ...] = (), known: FirstRuns = None
) -> list[Shift]:
    """Return the column's shifts, leaving out the rows in `without`. With `known`, nothing is searched for."""
    shifts, all_values = [], known_values(frame, column)
    all_values[list(without)] = np.nan
    for rows in _testable(frame, rubric, all_values):
        values, subjects = all_values[rows], _subjects(frame)[rows]
        subject = frame["subject"].iloc[rows[0]] if (subjects == subjects[0]).all() else ""
        cases = case_numbers(frame)[rows]
        by_case = mostly_recur(cases)
        if known is None:
            cuts = list(changepoints(values, cases if by_case else None))
        else:
            cuts = np.flatnonzero(np.isin(frame["id"].to_numpy()[rows], known)).tolist()
        edges = [0, *cuts, len(values)]
        if cuts and by_case:
            values = fit(values, cases, np.searchsorted(cuts, np.arange(len(values)), side="right")).adjusted
        for start, cut, end in zip(edges, edges[1:], edges[2:], strict=False):
            if size := difference(values[start:cut], values[cut:end]):
                shifts.append(Shift(column, rows[start:cut], rows[cut:end], size, subject, by_case))
    return sorted(shifts, key=lambda shift: shift.index)


@per_frame
def digest(frame: pd.DataFrame, rubric: Rubric) -> str:
    """Return a hash of all that the frame's shifts and their reviews depend on."""
    columns = ["id", "occurred_at", "subject", "case:key", "partial", "overall", *(c.key for c in rubric.criteria)]
    hashes = pd.util.hash_pandas_object(frame[columns], index=False).to_numpy()
    return f"{VERSION}-{hashlib.sha256(hashes.tobytes()).hexdigest()}"


@dataclass(frozen=True)
class Start:
    """A shift's first run, and the subjects and times of the runs that its start may drift among."""

    run: int
    name: str
    at: datetime
    subjects: set[str]
    earliest: datetime
    latest: datetime


@per_frame
def starts(frame: pd.DataFrame, rubric: Rubric, column: str, known: FirstRuns = None) -> list[Start]:
    """Return the start of each of `find_shifts`."""
    shifts = find_shifts(frame, rubric, column, (), known)
    rows = sorted({row for shift in shifts for row in shift.start_rows})
    runs = dict(zip(rows, frame.iloc[rows].to_dict("records"), strict=True))
    beginnings = []
    for shift in shifts:
        first, near = runs[shift.index], [runs[row] for row in shift.start_rows]
        at, earliest, latest = (run["occurred_at"].to_pydatetime() for run in (first, near[0], near[-1]))
        beginnings.append(Start(first["id"], first["name"], at, {run["subject"] for run in near}, earliest, latest))
    return beginnings


@dataclass(frozen=True, eq=False)
class BandChanges:
    """Each row whose band differs from that of the run before it in its sequence, oldest first."""

    rows: Rows
    before: NDArray[np.object_]
    after: NDArray[np.object_]

    def listed(self, part: slice = slice(None)) -> list[BandChange]:
        return list(map(BandChange, self.rows[part].tolist(), self.before[part], self.after[part]))


@per_frame
def band_changes(frame: pd.DataFrame, rubric: Rubric) -> BandChanges:
    bands, earlier = frame["band"].to_numpy(object), np.arange(len(frame))
    sequences = _sequences(frame, rubric, earlier.copy())
    if rubric.grades == "case":  # A band changes when a case does otherwise than it last did.
        sequences = list(pd.Series(earlier).groupby(units_in(frame, rubric).codes).indices.values())  # type: ignore[arg-type]
    for rows in sequences:
        earlier[rows[1:]] = rows[:-1]
    changed = np.flatnonzero(bands != bands[earlier])
    return BandChanges(changed, bands[earlier[changed]], bands[changed])
