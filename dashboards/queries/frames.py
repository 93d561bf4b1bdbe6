"""From rows to the frames that analysis and charts work on."""

import threading
from collections import Counter
from collections.abc import Hashable, Sequence
from sys import intern
from typing import TYPE_CHECKING, NamedTuple
from uuid import UUID
from weakref import WeakValueDictionary

from cachetools import LRUCache
from django.conf import settings
from django.db.models import QuerySet

from dashboards.analysis.measures.metrics import breakdowns, value_in, without_breakdowns
from dashboards.queries.filters import Series
from evaluations.core.report import fingerprint
from evaluations.models import Label, Run
from evaluations.rubrics import Criterion, Rubric
from evaluations.rubrics.base import extra_criteria

if TYPE_CHECKING:
    from pandas import DataFrame

_COLUMNS = (
    "id",
    "name",
    "subject",
    "occurred_at",
    "overall",
    "band",
    "partial",
    "case:key",
    "case:name",
    "run:edition",
)
_USUAL_LABELS = ("version", "commit", "arm", "model")
_MOST_EXTRAS = 24  # A model may name its extra criteria anew in each run, and each is a column.
_MOST_CHANGED = 500  # Their ids are one query's parameters.
_Wanted = tuple[Rubric, bool, tuple[str, ...], tuple[str, ...]]  # The arguments of `_read`, after the runs.


class _Kept(NamedTuple):
    """A frame, and the state of its project's runs when it was read."""

    edition: UUID | None
    newest: int
    frame: "DataFrame"


# Evalsite's one cache of stored data. Its size is in rows, and it holds from 4 to 40 frames.
_frames: LRUCache[Hashable, _Kept] = LRUCache(600_000, lambda kept: min(max(len(kept.frame), 15_000), 150_000))
# Those who want one frame take turns, so that it is read once. Those who want another do not wait for them.
_turns: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
_lock = threading.Lock()  # For the two maps themselves.


def run_frame(
    series: Series,
    runs: QuerySet[Run] | None = None,
    *,
    default_weights: bool = False,
    metrics: Sequence[str] = (),
    label: str = "",
) -> "DataFrame":
    """Return one row for each run, oldest first, with a column for each criterion and each `metric:NAME` asked for.

    The labels that pairing needs have a column `label:KEY`, and so does `label`. A run that lacks one has "" there.
    `runs` narrows the series. The frame is shared, so do not change it. It is the very same one until its runs change.
    """
    runs = series.runs if runs is None else runs
    edition, newest = series.project.state_of_runs()
    ids = None if series.is_whole(runs) else fingerprint(sorted(runs.values_list("pk", flat=True)))
    labels = _USUAL_LABELS if label in ("", *_USUAL_LABELS) else (*_USUAL_LABELS, label)
    wanted = (series.rubric, default_weights, tuple(metrics), labels)
    key = (
        series.project.pk,
        series.rubric.key,
        series.judge,
        series.suite,
        series.with_baselines,
        ids,
        wanted[1:],
        settings.TIME_ZONE,
    )
    runs = runs.filter(pk__lte=newest)
    with _lock:
        turn = _turns.setdefault(key, threading.Lock())
    with turn:
        with _lock:
            kept = _frames.get(key)
        if kept is None:
            frame = _read(runs, *wanted)
        elif kept.edition != edition:
            frame = _mended(kept.frame, runs, wanted)
        elif kept.newest < newest:
            frame = _joined(kept.frame, _read(runs.filter(pk__gt=kept.newest), *wanted))
        elif kept.newest > newest:  # This request reads the database as it was a moment ago.
            return kept.frame[kept.frame["id"] <= newest].reset_index(drop=True)
        else:
            return kept.frame
        with _lock:
            _frames[key] = _Kept(edition, newest, frame)
    return frame


def forget_frames() -> None:
    with _lock:
        _frames.clear()


def _mended(old: "DataFrame", runs: QuerySet[Run], wanted: _Wanted) -> "DataFrame":
    """Return the frame as it is after some edits, reading only the runs that changed if those are few."""
    unread = dict(runs.order_by().values_list("pk", "edition"))
    is_current = []
    for pk, edition in zip(old["id"].tolist(), old["run:edition"].tolist(), strict=True):
        is_current.append(unread.get(pk) == edition)
        if is_current[-1]:
            del unread[pk]
    # Which extra criteria have a column depends on all of the runs.
    has_other_columns = criteria_in(old, wanted[0]) != wanted[0].criteria
    if len(unread) > _MOST_CHANGED or not any(is_current) or has_other_columns:
        return _read(runs, *wanted)
    rest = old if all(is_current) else old[is_current].reset_index(drop=True)
    return _joined(rest, _read(runs.filter(pk__in=unread), *wanted))


def _read(
    runs: QuerySet[Run], rubric: Rubric, default_weights: bool, metrics: Sequence[str], labels: Sequence[str]
) -> "DataFrame":
    import pandas as pd  # Half a second, which only pages with charts should pay.

    keys = [criterion.key for criterion in rubric.criteria]
    overall = "default_overall" if default_weights else "overall"
    columns = ["id", "name", "subject", "occurred_at", overall, "band", "partial", "case_key", "case", "edition"]
    known = set(keys)
    rows: list[tuple[object, ...]] = []
    extras: dict[int, dict[str, float | None]] = {}  # The scores of the runs that have extra criteria, by row.
    for row in runs.values_list(*columns, "scores", *(["numbers"] if metrics else [])).iterator(2000):
        pk, name, subject, at, score, band, partial, case_key, case, edition, scores = row[:11]
        if default_weights and score is not None and not partial:
            band = rubric.band_at(score)
        if not known.issuperset(scores):
            extras[len(rows)] = {key: value for key, value in scores.items() if key not in known}
        measured = (value_in(row[11], name) for name in metrics)
        about = (pk, name, intern(subject), at, score, intern(band), partial, intern(case_key), intern(case), edition)
        rows.append((*about, *map(scores.get, keys), *measured))
    numeric = [*keys, *(f"metric:{name}" for name in metrics)]
    frame = pd.DataFrame(rows, columns=[*_COLUMNS, *numeric])
    frame = frame.astype(
        {"id": "int64", "run:edition": "int64", "partial": bool, **dict.fromkeys(["overall", *numeric], float)}
    )
    for key, _ in Counter(key for scores in extras.values() for key in scores).most_common(_MOST_EXTRAS):
        frame[key] = pd.Series({row: scores.get(key) for row, scores in extras.items()}, dtype=float)
    for key, values in _label_values(runs, labels).items():
        frame[f"label:{key}"] = pd.Series([values.get(pk, "") for pk in frame["id"].tolist()], dtype=object)
    frame["occurred_at"] = pd.to_datetime(frame["occurred_at"], utc=True).dt.tz_convert(settings.TIME_ZONE)
    return _in_time_order(frame)


def _label_values(runs: QuerySet[Run], keys: Sequence[str]) -> dict[str, dict[int, str]]:
    """Return each key's value, by run."""
    values: dict[str, dict[int, str]] = {key: {} for key in keys}
    labels = Label.objects.filter(run__in=runs.values("pk"), key__in=keys).order_by()
    for run, key, value in labels.values_list("run", "key", "value").iterator(10_000):
        values[key][run] = intern(value)
    return values


def criteria_in(frame: "DataFrame", rubric: Rubric) -> tuple[Criterion, ...]:
    """Return the rubric's criteria, then the commonest of those that judges added."""
    keys = [key for key in frame.columns if key not in _COLUMNS and not key.startswith(("metric:", "label:"))]
    keys.sort(key=lambda key: (-frame[key].count(), key))
    return rubric.criteria + extra_criteria(keys, rubric.criteria)[:_MOST_EXTRAS]


def _joined(old: "DataFrame", new: "DataFrame") -> "DataFrame":
    import pandas as pd

    if new.empty or old.empty:
        return old if new.empty else new
    whole = pd.concat([old, new], ignore_index=True)
    return whole if new["occurred_at"].iloc[0] > old["occurred_at"].iloc[-1] else _in_time_order(whole)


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
