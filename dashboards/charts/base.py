"""What every chart shares. Colours are the stylesheet's tokens, which the page resolves for its theme.

Figures are plain dicts, since Plotly's classes are slow to load and to fill. The tests check every figure with those.
"""

import html
import math
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

TABLE_ROWS = 200
ACCENT, MUTED, GRID, SURFACE, TEXT = (f"var(--{n})" for n in ("accent", "muted", "grid", "surface", "text"))


@dataclass
class Chart:
    title: str
    figure: dict[str, Any]
    headings: list[str]
    rows: list[tuple[int | None, list[Any]]] = field(default_factory=list)  # Each with the run that it leads to.
    note: str = ""
    total_rows: int = 0
    line_note: str = ""  # The start of `note`, which is about the line.
    days: list[date] | None = None  # Where the axis has a place for each version: the day that each began.
    bands: list[tuple[str, str]] = field(default_factory=list)  # A key to its colours: each tone and title.


def plain(text: object, width: int = 70) -> str:
    """Plotly reads tags in labels, so they are escaped to stay text."""
    words = str(text)
    return html.escape(words if len(words) <= width else words[: width - 1] + "…", quote=False)


def tone_colour(tone: str) -> str:
    return f"var(--{tone})"


def times(frame: pd.DataFrame) -> list[str]:
    """Return each run's time in the frame's zone, or just its date if it has no time."""
    local = frame["occurred_at"].dt.tz_localize(None).to_numpy("datetime64[s]").astype(str)
    in_utc = frame["occurred_at"].dt.tz_convert(None).to_numpy()
    days = in_utc.astype("datetime64[D]")
    return [text.replace("T", " ") for text in np.where(in_utc == days, days.astype(str), local).tolist()]


def time_axis(shown: pd.DataFrame) -> dict[str, Any]:
    axis: dict[str, Any] = {"type": "date", "tickangle": 0}
    # Left to itself, Plotly spreads runs of one moment over milliseconds.
    if len(shown) and shown["occurred_at"].iloc[-1] - shown["occurred_at"].iloc[0] < pd.Timedelta(minutes=1):
        first = pd.Timestamp(times(shown.head(1))[0])
        axis["range"] = [f"{first + pd.Timedelta(days=days):%Y-%m-%d %H:%M}" for days in (-3, 3)]
    return axis


def run_ticks(frame: pd.DataFrame) -> dict[str, Any]:
    """Return an axis with one place for each run, and a few of their dates."""
    ticks = list(range(0, len(frame), max(-(-len(frame) // 3), 1)))
    dates = [time[:10] for time in times(frame.iloc[ticks])]
    return {"tickvals": ticks, "ticktext": dates, "fixedrange": True, "tickangle": 0}


def tick_step(length: float, most_ticks: int) -> float:
    """Return the smallest round step that puts at most this many ticks on an axis of this length."""
    least = length / most_ticks
    power: float = 10 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def numbers(values: Iterable[float]) -> list[float | None]:
    return [None if value != value else round(float(value), 3) for value in values]


def scatter(points: dict[str, list[Any]], **style: Any) -> dict[str, Any]:
    """Return a scatter trace. `points` are lists with a value for each point, named like "marker.color"."""
    drawn: dict[str, Any] = {"type": "scatter", **deepcopy(style)}
    for name, values in points.items():
        *parents, key = name.split(".")
        reduce(lambda inner, parent: inner.setdefault(parent, {}), parents, drawn)[key] = values
    return drawn


def figure(traces: list[Any], height: int, **layout: Any) -> dict[str, Any]:
    axis = {"gridcolor": GRID, "linecolor": GRID, "zeroline": False, "automargin": True, "ticklabelstandoff": 6}
    usual = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 10, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "var(--font)", "size": 12, "color": MUTED},
        "hoverlabel": {"bgcolor": SURFACE, "bordercolor": GRID, "font": {"color": TEXT}, "align": "left"},
        "hovermode": "closest",
        "showlegend": False,
    }
    axes = {
        "xaxis": {**axis, "showgrid": False, **layout.get("xaxis", {})},
        "yaxis": {**axis, "fixedrange": True, **layout.get("yaxis", {})},
    }
    return {
        "data": [trace if isinstance(trace, dict) else trace.to_plotly_json() for trace in traces],
        "layout": usual | layout | axes,
    }


def run_chart(title: str, drawn: dict[str, Any], frame: pd.DataFrame, columns: dict[str, str], note: str = "") -> Chart:
    """Return a chart whose table view has a row for each of the latest runs."""
    latest = frame.tail(TABLE_ROWS).iloc[::-1]
    cells = zip(latest["name"], (time[:16] for time in times(latest)), *(latest[c] for c in columns), strict=True)
    rows = [(int(run), list(row)) for run, row in zip(latest["id"], cells, strict=True)]
    return Chart(title, drawn, ["Run", "Time", *columns.values()], list(rows), note, len(frame))
