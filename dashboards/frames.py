"""From rows to the frames that analysis and charts work on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import QuerySet

from evaluations.models import Run
from evaluations.rubrics import Rubric

if TYPE_CHECKING:
    from pandas import DataFrame

_COLUMNS = ("id", "name", "subject", "occurred_at", "overall", "band", "partial")


def run_frame(
    runs: QuerySet[Run], rubric: Rubric, *, default_weights: bool = False, metrics: Sequence[str] = ()
) -> "DataFrame":
    """One row for each run, oldest first, with a column for each criterion and `metric:NAME` asked for."""
    import pandas as pd  # Half a second, which only pages with charts should pay.

    columns = [*_COLUMNS, "default_overall", "scores", *(["numbers"] if metrics else [])]
    frame = pd.DataFrame(list(runs.order_by("occurred_at", "pk").values_list(*columns)), columns=columns)
    frame["occurred_at"] = pd.to_datetime(frame["occurred_at"], utc=True).dt.tz_convert(settings.TIME_ZONE)
    frame["overall"] = frame["default_overall" if default_weights else "overall"].astype(float)
    frame["partial"] = frame["partial"].astype(bool)
    if default_weights:
        whole = frame["overall"].notna() & ~frame["partial"]
        frame.loc[whole, "band"] = [rubric.band_at(overall) for overall in frame.loc[whole, "overall"]]
    keys = [criterion.key for criterion in rubric.criteria]
    scores = pd.DataFrame(list(frame["scores"]), columns=keys, dtype=float)
    measured = {f"metric:{m}": pd.Series([n.get(m) for n in frame["numbers"]], dtype=float) for m in metrics}
    return pd.concat([frame[list(_COLUMNS)], scores, pd.DataFrame(measured)], axis=1)


def metric_names(runs: QuerySet[Run]) -> list[str]:
    recent = runs.order_by("-occurred_at").values_list("numbers", flat=True)[:500]
    return sorted({name for numbers in recent for name in numbers})
