"""Scores and metrics over time."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboards.analysis.memo import per_frame
from dashboards.analysis.trends import known_values, smoothed, thinned
from dashboards.charts import base
from dashboards.charts.base import ACCENT, MUTED, SURFACE, Chart, numbers, plain, run_ticks, times, tone_colour
from evaluations.rubrics import OUT_OF_TEN, Criterion, Rubric, Scale

_HEAT_MAP_RUNS = 120
_SMOOTH_FROM, _AVERAGE_FROM = 8, 600


@per_frame
def overall(frame: pd.DataFrame, rubric: Rubric, height: int = 340) -> Chart:
    shown = frame.iloc[thinned(frame["overall"].to_numpy(float))]
    hover = [
        f"<b>{run.overall:.1f}</b> {plain(run.band)}{' (partly scored)' if run.partial else ''}<br>{plain(run.name)}"
        for run in shown.itertuples()
    ]
    marker = {
        "size": 9 if len(shown) < 150 else 5,
        "opacity": 1 if len(shown) < 600 else 0.6,
        "line": {"color": SURFACE},
    }
    each: dict[str, list[Any]] = {
        "text": hover,
        "marker.color": [tone_colour(rubric.tone(band)) for band in shown["band"].tolist()],
        "marker.symbol": ["diamond-open" if partial else "circle" for partial in shown["partial"]],
        "marker.line.width": [2 if partial else 1 for partial in shown["partial"]],
    }
    line, note = _line(frame, "overall", rubric)
    drawn = base.figure(
        [line, _points(shown, "overall", each, marker)],
        height,
        xaxis=base.time_axis(shown),
        **_overall_axis(rubric, shown["overall"]),
    )
    notes = [note] if note else []
    if shown["partial"].any():
        notes.append("An open diamond is a partly scored run.")
    if missing := frame["overall"].isna().sum():
        notes.append(f"Runs with no overall are not drawn: {missing:,}.")
    if len(shown) + missing < len(frame):
        notes.append("Each stretch's highest and lowest runs are drawn.")
    return base.run_chart("Overall score", drawn, frame, {"overall": "Overall", "band": "Band"}, " ".join(notes))


@per_frame
def criterion(frame: pd.DataFrame, rubric: Rubric, which: Criterion, height: int = 170) -> Chart:
    scale = rubric.scale
    axis = {"range": [scale.from_tenths(-0.4), scale.from_tenths(10.5)], "tick0": scale.lowest, "dtick": scale.span / 2}
    return _simple(frame, rubric, which.key, which.title, height, axis if rubric.is_known else {})


@per_frame
def metric(frame: pd.DataFrame, rubric: Rubric, name: str) -> Chart:
    return _simple(frame, rubric, f"metric:{name}", name, 240, {"rangemode": "tozero"})


@per_frame
def heat_map(frame: pd.DataFrame, criteria: tuple[Criterion, ...], scale: Scale = OUT_OF_TEN) -> Chart:
    lowest, middle, highest = scale.lowest, scale.from_tenths(5), scale.highest
    shown = frame.tail(_HEAT_MAP_RUNS)
    names = [f"{plain(name)}<br>{time[:16]}" for name, time in zip(shown["name"], times(shown), strict=True)]
    cells = go.Heatmap(
        z=[numbers(lowest + highest - shown[c.key] if c.lower_is_better else shown[c.key]) for c in criteria],
        x=list(range(len(shown))),
        y=[c.label for c in criteria],
        text=[[f"<b>{v:g}</b> {c.label}<br>{n}" for v, n in zip(shown[c.key], names, strict=True)] for c in criteria],
        customdata=[[int(run) for run in shown["id"]]] * len(criteria),
        hovertemplate="%{text}<extra></extra>",
        hoverongaps=False,
        zmin=lowest,
        zmax=highest,
        xgap=1,
        ygap=2,
        colorscale=[[stop, f"var(--heat-{step})"] for step, stop in enumerate((0, 0.4, 0.6, 0.8, 1))],
        colorbar={
            "thickness": 8,
            "outlinewidth": 0,
            "tickvals": [lowest, middle, highest],
            "ticktext": ["worst", f"{middle:g}", "best"],
        },
    )
    drawn = base.figure(
        [cells],
        max(30 * len(criteria), 120) + 40,
        xaxis=run_ticks(shown),
        yaxis={"autorange": "reversed", "showgrid": False},
    )
    note = f"The latest {len(shown)} runs." if len(shown) < len(frame) else ""
    return base.run_chart("Criteria by run", drawn, frame, {c.key: c.label for c in criteria}, note)


def _simple(frame: pd.DataFrame, rubric: Rubric, column: str, title: str, height: int, yaxis: dict[str, Any]) -> Chart:
    shown = frame.iloc[thinned(frame[column].to_numpy(float), 600)]
    hover = [f"<b>{value:,g}</b><br>{plain(name)}" for value, name in zip(shown[column], shown["name"], strict=True)]
    points = _points(
        shown, column, {"text": hover}, {"size": 5, "color": ACCENT, "opacity": 0.5 if len(shown) < 300 else 0.15}
    )
    known = np.flatnonzero(frame[column].notna())
    drawn = base.figure([_line(frame, column, rubric)[0], points], height, xaxis=base.time_axis(shown), yaxis=yaxis)
    chart = base.run_chart(title, drawn, frame.iloc[known[-base.TABLE_ROWS :]], {column: "Value"})
    return replace(chart, total_rows=len(known))


def _points(shown: pd.DataFrame, column: str, each: dict[str, list[Any]], marker: dict[str, Any]) -> dict[str, Any]:
    moments = times(shown)
    hover = [f"{text}<br>{moment[:16]}" for text, moment in zip(each["text"], moments, strict=True)]
    return base.scatter(
        {"x": moments, "y": numbers(shown[column]), "customdata": shown["id"].tolist(), **each, "text": hover},
        name="runs",
        mode="markers",
        marker=marker,
        hovertemplate="%{text}<extra></extra>",
        cliponaxis=False,
    )


def _line(frame: pd.DataFrame, column: str, rubric: Rubric) -> tuple[dict[str, Any], str]:
    style = {"mode": "lines", "hoverinfo": "skip", "line": {"color": ACCENT, "width": 2}}
    values = known_values(frame, column)
    known = np.flatnonzero(~np.isnan(values))
    if rubric.grades == "skill" and frame["subject"].iloc[known].nunique() > 1:
        # One skill's score says nothing about the next skill's.
        latest = frame.iloc[known[-2000:]]
        points: dict[str, list[tuple[str | None, float | None]]] = {}
        for subject, time, value in zip(latest["subject"], times(latest), numbers(latest[column]), strict=True):
            points.setdefault(subject, []).append((time, value))
        joined = [
            point for line_points in points.values() if len(line_points) > 1 for point in (*line_points, (None, None))
        ]
        x, y = [time for time, _ in joined], [value for _, value in joined]
        return base.scatter({"x": x, "y": y}, opacity=0.4, **style), "Lines join the runs of one skill."
    line, note = values[known], ""
    if len(known) > _AVERAGE_FROM:
        stretches = np.array_split(known, min(len(known) // 10, 300))
        known, line = np.array([s[len(s) // 2] for s in stretches]), np.array([values[s].mean() for s in stretches])
        note = f"The line is the mean of each {len(stretches[-1]):,} runs."
    elif len(known) >= _SMOOTH_FROM:
        line, note = smoothed(line), "The line is the median of 7 runs."
    return base.scatter({"x": times(frame.iloc[known]), "y": numbers(line)}, **style), note


def _overall_axis(rubric: Rubric, overalls: "pd.Series[float]") -> dict[str, Any]:
    """Return the layout of the overall's axis, with the bands behind it. An unknown scale is left to Plotly."""
    if not rubric.is_known:
        return {}
    bottom, top = _axis_bottom(overalls, rubric.scale), rubric.scale.from_tenths(10.2)
    axis = {"range": [bottom, top], "dtick": base.tick_step(top - bottom, most_ticks=9)}
    return {"yaxis": axis, **_bands(rubric, bottom)}


def _axis_bottom(overalls: "pd.Series[float]", scale: Scale) -> float:
    """Return where the axis starts: a step below the lowest run, and never so high that noise looks large."""
    lowest = 0 if overalls.empty else scale.to_tenths(overalls.min())
    return scale.from_tenths(-0.2 if lowest < 2.5 else min(4.0, (lowest - 0.5) // 2 * 2))


def _bands(rubric: Rubric, floor: float) -> dict[str, Any]:
    shapes, labels, top = [], [], rubric.scale.highest
    for band in rubric.bands:
        if band.floor is None or top <= floor:
            break
        across = {"xref": "paper", "x0": 0, "x1": 1, "y0": band.floor, "y1": top, "line": {"width": 0}}
        shapes.append(
            {"type": "rect", "layer": "below", "fillcolor": tone_colour(band.tone), "opacity": 0.09, **across}
        )
        place = {"xref": "paper", "x": 0, "y": top, "xanchor": "left", "yanchor": "top", "xshift": 4}
        font = {"size": 11, "color": MUTED}
        labels.append({"text": band.name.replace("_", " "), "showarrow": False, "font": font, **place})
        top = band.floor
    return {"shapes": shapes, "annotations": labels}
