"""Which runs are repeats of each other. A unit is one case, within one subject, arm and model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboards.analysis.cases.levels import Codes
from dashboards.analysis.memo import per_frame
from evaluations.rubrics import Rubric

_COLUMNS = {"subject": "subject", "arm": "label:arm", "model": "label:model"}


@dataclass(frozen=True)
class Unit:
    case: str
    qualifiers: dict[str, str]  # Its subject, arm and model, where those differ among the runs.

    def __str__(self) -> str:
        return " · ".join(filter(None, (self.case, *self.qualifiers.values())))


@dataclass(frozen=True, eq=False)
class Units:
    codes: Codes  # For each run. A run with no case is a unit of its own.
    has_case: NDArray[np.bool_]
    _first_rows: Codes
    _names: NDArray[np.object_]
    _qualifiers: dict[str, NDArray[np.object_]]

    def __getitem__(self, code: int) -> Unit:
        row = self._first_rows[code]
        return Unit(self._names[row], {name: values[row] for name, values in self._qualifiers.items()})


@per_frame
def units_in(frame: pd.DataFrame, rubric: Rubric, compared: tuple[str, ...] = ()) -> Units:
    """Return the frame's units. What is being `compared`, such as the model, does not tell them apart."""
    keys, names = frame["case:key"].to_numpy(object), frame["case:name"].to_numpy(object)
    if rubric.grades != "session":  # A skill, a story or a file is its own task.
        keys, names = (np.where(keys == "", frame["name"].to_numpy(object), values) for values in (keys, names))
    has_case = keys != ""
    parts = {"case": keys, "alone": np.where(has_case, 0, frame["id"])}
    qualifiers = {}
    for name, column in _COLUMNS.items():
        if name not in compared and frame[column].nunique() > 1:
            parts[name] = values = frame[column].to_numpy(object)
            qualifiers[name] = np.where(values == names, "", values)
    codes = np.asarray(pd.DataFrame(parts).groupby(list(parts), sort=False).ngroup(), np.intp)
    return Units(codes, has_case, np.unique(codes, return_index=True)[1], names, qualifiers)
