"""From rows to the frames that analysis and charts work on."""

from collections import Counter
from collections.abc import Sequence
from sys import intern
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import QuerySet

from dashboards import caching
from dashboards.analysis.measures.metrics import breakdowns, value_in, without_breakdowns
from dashboards.queries.filters import Series
from evaluations.models import Run
from evaluations.rubrics import Criterion, Rubric
from evaluations.rubrics.base import extra_criteria

if TYPE_CHECKING:
    from pandas import DataFrame

_COLUMNS = ("id", "name", "subject", "occurred_at", "overall", "band", "partial")
_MOST_EXTRAS = 24  # A model may name its extra criteria anew in each run, and each is a column.


def run_frame(
    series: Series, runs: QuerySet[Run] | None = None, *, default_weights: bool = False, metrics: Sequence[str] = ()
) -> "DataFrame":
    """One row for each run, oldest first, with a column for each criterion and `metric:NAME` asked for.

    `runs` narrows the series. The frame is shared, and is the very same one until its runs change.
    """
    return caching.summed(
        series.project,
        ("frame", series.rubric.key, default_weights, tuple(metrics), settings.TIME_ZONE),
        series.runs if runs is None else runs,
        lambda some: _read(some, series.rubric, default_weights, metrics),
        _joined,
    )


def _read(runs: QuerySet[Run], rubric: Rubric, default_weights: bool, metrics: Sequence[str]) -> "DataFrame":
    import pandas as pd  # Half a second, which only pages with charts should pay.

    keys = [criterion.key for criterion in rubric.criteria]
    overall = "default_overall" if default_weights else "overall"
    columns = ["id", "name", "subject", "occurred_at", overall, "band", "partial", "scores"]
    known = set(keys)
    rows: list[tuple[object, ...]] = []
    extras: dict[int, dict[str, float | None]] = {}  # The scores of the runs that have extra criteria, by row.
    for row in runs.values_list(*columns, *(["numbers"] if metrics else [])).iterator(2000):
        pk, name, subject, at, score, band, partial, scores = row[:8]
        if default_weights and score is not None and not partial:
            band = rubric.band_at(score)
        if not known.issuperset(scores):
            extras[len(rows)] = {key: value for key, value in scores.items() if key not in known}
        measured = (value_in(row[8], name) for name in metrics)
        rows.append((pk, name, intern(subject), at, score, intern(band), partial, *map(scores.get, keys), *measured))
    numeric = [*keys, *(f"metric:{name}" for name in metrics)]
    frame = pd.DataFrame(rows, columns=[*_COLUMNS, *numeric])
    frame = frame.astype({"id": "int64", "partial": bool, **dict.fromkeys(["overall", *numeric], float)})
    for key, _ in Counter(key for scores in extras.values() for key in scores).most_common(_MOST_EXTRAS):
        frame[key] = pd.Series({row: scores.get(key) for row, scores in extras.items()}, dtype=float)
    frame["occurred_at"] = pd.to_datetime(frame["occurred_at"], utc=True).dt.tz_convert(settings.TIME_ZONE)
    return _in_time_order(frame)


def criteria_in(frame: "DataFrame", rubric: Rubric) -> tuple[Criterion, ...]:
    """Return the rubric's criteria, then the commonest of those that judges added."""
    keys = [key for key in frame.columns if key not in _COLUMNS and not key.startswith("metric:")]
    keys.sort(key=lambda key: (-frame[key].count(), key))
    return rubric.criteria + extra_criteria(keys, rubric.criteria)[:_MOST_EXTRAS]


def _joined(old: "DataFrame", new: "DataFrame") -> "DataFrame":
    import pandas as pd

    if new.empty or old.empty:
        return old if new.empty else new
    whole = pd.concat([old, new], ignore_index=True)
    return whole if new["occurred_at"].iloc[0] >= old["occurred_at"].iloc[-1] else _in_time_order(whole)


def _in_time_order(frame: "DataFrame") -> "DataFrame":
    return frame.sort_values(["occurred_at", "id"], ignore_index=True)


def _recent_names(runs: QuerySet[Run]) -> list[str]:
    recent = runs.order_by("-occurred_at").values_list("numbers", flat=True)[:500]
    return list(dict.fromkeys(name for numbers in recent for name in numbers))


def metric_names(runs: QuerySet[Run]) -> list[str]:
    return without_breakdowns(_recent_names(runs))


def breakdown_names(runs: QuerySet[Run]) -> list[str]:
    """List the keys of maps that a picker offers, each as the newest run spells it."""
    return breakdowns(_recent_names(runs))
