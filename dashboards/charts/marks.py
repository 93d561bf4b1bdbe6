"""What is drawn over a chart through time: notes, and the levels on each side of a shift."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import pandas as pd

from dashboards.analysis.shifts.detection import Shift
from dashboards.charts.base import MUTED, SURFACE, TEXT, Chart, plain, times

_MOST_LABELS = 8  # More would overlap.


def _copy(chart: Chart) -> Chart:
    """Deep enough to add marks to, since the chart itself is shared."""
    layout = chart.figure["layout"]
    marks = {key: list(layout.get(key, ())) for key in ("shapes", "annotations")}
    return replace(chart, figure={"data": list(chart.figure["data"]), "layout": layout | marks})


def with_notes(chart: Chart, frame: pd.DataFrame, notes: Sequence[tuple[date, str]], *, labelled: bool = True) -> Chart:
    """Mark notes on a chart. Only notes near the charted runs, since a far one would stretch the axis."""
    if frame.empty or not notes:
        return chart
    chart = _copy(chart)
    week = pd.Timedelta(days=7)
    first, last = (frame["occurred_at"].iloc[0] - week).date(), (frame["occurred_at"].iloc[-1] + week).date()
    layout = chart.figure["layout"]
    near = [(day, text) for day, text in notes if first <= day <= last]
    labelled = labelled and len(near) <= _MOST_LABELS
    for day, text in near:
        x = day.isoformat() if chart.days is None else bisect_left(chart.days, day) - 0.45
        at = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
        layout["shapes"].append({"type": "line", "line": {"color": MUTED, "width": 1, "dash": "dot"}, **at})
        label = {"text": plain(text, 18) if labelled else "✎", "hovertext": plain(f"{day}: {text}", 120)}
        place = {"x": x, "yref": "paper", "y": 0, "yanchor": "bottom", "showarrow": False}
        style = {"bgcolor": SURFACE, "font": {"size": 11, "color": TEXT}, "borderpad": 2}
        layout["annotations"].append(label | place | style)
    return chart


def with_levels(chart: Chart, frame: pd.DataFrame, shifts: Sequence[Shift], *, only: bool = False) -> Chart:
    """Draw each level between shifts. `only` puts the levels in place of the running median."""
    if not shifts or chart.days is not None:
        return chart
    chart = _copy(chart)
    moments = times(frame.iloc[[row for s in shifts for row in (s.before[0], s.index, s.after[-1])]])
    x: list[str | None] = []
    y: list[float | None] = []
    for shift, start, cut, end in zip(shifts, moments[::3], moments[1::3], moments[2::3], strict=True):
        x += [start, cut, cut, end, None] if only else [cut, cut, None]
        before, after = round(shift.size.before, 2), round(shift.size.after, 2)
        y += [before, before, after, after, None] if only else [before, after, None]
        label = {
            "text": f"{'▲' if shift.rose else '▼'} {abs(shift.step):.1f}",
            "x": cut,
            "y": (before + after) / 2,
        }
        style = {"showarrow": False, "xanchor": "left", "xshift": 4, "font": {"size": 11, "color": TEXT}}
        if len(shifts) <= _MOST_LABELS:
            chart.figure["layout"]["annotations"].append(label | style)
    levels = {"type": "scatter", "name": "levels", "mode": "lines", "x": x, "y": y, "hoverinfo": "skip"}
    chart.figure["data"][: 1 if only else 0] = [levels | {"line": {"color": TEXT, "width": 1.5}, "zorder": 1}]
    marked = "Arrows" if len(shifts) <= _MOST_LABELS else "Upright lines"
    chart.note = "Lines are the mean levels between shifts." if only else f"{chart.note} {marked} mark shifts."
    return chart
