"""Band changes, and the shifts among them that noise does not explain."""

from dataclasses import dataclass

import pandas as pd

from dashboards.analysis.changepoints import MIN_RUNS, changepoints
from dashboards.analysis.intervals import Difference, difference
from dashboards.analysis.trends import complete
from evaluations.rubrics import Rubric


@dataclass(frozen=True)
class Shift:
    """`before` and `after` are the frame's rows at each level."""

    column: str
    before: list[int]
    after: list[int]
    size: Difference
    subject: str = ""

    @property
    def index(self) -> int:
        return self.after[0]

    @property
    def step(self) -> float:
        """The change between the levels as they are shown, to one place."""
        return round(self.size.after, 1) - round(self.size.before, 1)

    @property
    def rose(self) -> bool:
        return self.size.change > 0


@dataclass(frozen=True)
class BandChange:
    index: int
    before: str
    after: str


def strands(frame: pd.DataFrame, rubric: Rubric) -> list[pd.DataFrame]:
    """The sequences in which one run can be set against the next.

    A subject with enough runs is its own. Stories and files with a few runs each are pooled, since they
    are one agent's work; skills are not, since each is a different text.
    """
    sizes = frame.groupby("subject")["id"].transform("size")
    own = (sizes >= MIN_RUNS) | (rubric.grades == "skill")
    groups = [*(group for _, group in frame[own].groupby("subject")), frame[~own]]
    return [group for group in groups if len(group)]


def testable(frame: pd.DataFrame, rubric: Rubric, column: str = "overall") -> list[pd.DataFrame]:
    """The strands that have enough whole values to look for a shift in."""
    known = complete(frame) if column == "overall" else frame[frame[column].notna()]
    crowded = known[known.groupby("subject")["id"].transform("size") >= MIN_RUNS] if rubric.grades == "skill" else known
    return [strand for strand in strands(crowded, rubric) if len(strand) >= MIN_RUNS]


def find_shifts(frame: pd.DataFrame, rubric: Rubric, column: str = "overall") -> list[Shift]:
    shifts = []
    for strand in testable(frame, rubric, column):
        values, rows = strand[column].to_numpy(), [int(row) for row in strand.index]
        subject = strand["subject"].iloc[0] if strand["subject"].nunique() == 1 else ""
        edges = [0, *changepoints(values), len(values)]
        for start, cut, end in zip(edges, edges[1:], edges[2:], strict=False):
            if size := difference(values[start:cut], values[cut:end]):
                shifts.append(Shift(column, rows[start:cut], rows[cut:end], size, subject))
    return sorted(shifts, key=lambda shift: shift.index)


def band_changes(frame: pd.DataFrame, rubric: Rubric) -> list[BandChange]:
    changes = []
    for strand in strands(frame, rubric):
        pairs = zip(strand.index[1:], strand["band"].iloc[:-1], strand["band"].iloc[1:], strict=True)
        changes += [BandChange(int(row), before, after) for row, before, after in pairs if before != after]
    return sorted(changes, key=lambda change: change.index)
