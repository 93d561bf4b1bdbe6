"""Scores and metrics over time."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dashboards.analysis.cases.levels import mostly_recur
from dashboards.analysis.cases.units import units_in
from dashboards.analysis.memo import per_frame
from dashboards.analysis.trends import WINDOW, case_numbers, evened, known_values, smoothed, thinned
from dashboards.charts import base
from dashboards.charts.base import ACCENT, SURFACE, TEXT, Chart, numbers, plain, times, tone_colour
from evaluations.rubrics import OUT_OF_TEN, Criterion, Rubric, Scale

CASE_LINES = "Lines join the runs of one case."
_COLOURS = 6
_HEAT_MAP_RUNS = 20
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
    chart = base.run_chart("Overall score", drawn, frame, {"overall": "Overall", "band": "Band"}, " ".join(notes))
    return replace(chart, line_note=note, bands=_band_key(rubric, shown["overall"]))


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
    """Chart the latest runs' scores, a row for each run, named by its case and its version."""
    shown = frame.tail(_HEAT_MAP_RUNS).iloc[::-1]
    scores = [numbers(row) for row in shown[[criterion.key for criterion in criteria]].to_numpy(float)]
    merits, hover = [], []
    for row, name, time in zip(scores, shown["name"], times(shown), strict=True):
        pairs = list(zip(criteria, row, strict=True))
        merits.append([None if score is None else float(c.merit(score, scale)) for c, score in pairs])
        hover.append([f"<b>{score}</b> {plain(c.label)}<br>{plain(name)}<br>{time[:16]}" for c, score in pairs])
    cells = {
        "type": "heatmap",
        "z": merits,
        "x": list(range(len(criteria))),
        "y": list(range(len(shown))),
        "text": [["" if score is None else f"{score:g}" for score in row] for row in scores],
        "texttemplate": "%{text}",
        "textfont": {"size": 12},
        "hovertext": hover,
        "customdata": [[int(run)] * len(criteria) for run in shown["id"]],
        "hovertemplate": "%{hovertext}<extra></extra>",
        "hoverongaps": False,
        "zmin": scale.lowest,
        "zmax": scale.highest,
        "xgap": 2,
        "ygap": 20,
        "colorscale": [[stop, f"var(--heat-{step})"] for step, stop in enumerate((0, 0.4, 0.6, 0.8, 1))],
        "showscale": False,
    }
    columns = {
        "tickvals": list(range(len(criteria))),
        "ticktext": [plain(c.label, 24).replace(" ", "<br>", 1) for c in criteria],
    }
    # Names sit above their rows, since beside them they would leave a phone no room for the scores.
    place = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "yshift": 11, "showarrow": False}
    names = [{"text": name, "y": row, "font": {"color": TEXT}, **place} for row, name in enumerate(_row_names(shown))]
    drawn = base.figure(
        [cells],
        46 * len(shown) + 70,
        xaxis={**columns, "side": "top", "fixedrange": True, "ticks": "", "autotickangles": [0, -90]},
        yaxis={"range": [len(shown) - 0.6, -0.75], "showgrid": False, "showticklabels": False, "ticks": ""},
        annotations=names,
    )
    note = f"The latest {len(shown)} runs. " * (len(shown) < len(frame)) + "Blue is better, and orange worse."
    return base.run_chart("Criteria by run", drawn, frame, {c.key: c.label for c in criteria}, note)


def _row_names(shown: pd.DataFrame) -> list[str]:
    names = []
    columns = (shown[column] for column in ("case:name", "name", "label:version", "label:commit"))
    for case, name, version, commit, time in zip(*columns, times(shown), strict=True):
        names.append(f"{plain(case or name, 36)} · {plain(version or commit[:7] or time[:10], 12)}")
    return names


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


@per_frame
def has_lines(frame: pd.DataFrame, rubric: Rubric) -> bool:
    """Return whether there are several cases, and any of them ran twice."""
    return bool(0 < units_in(frame, rubric).codes.max(initial=0) < len(frame) - 1)


def case_lines(frame: pd.DataFrame, column: str, rubric: Rubric, *, coloured: bool = True) -> list[dict[str, Any]]:
    """Return lines through each case's latest runs: one trace for each case, or one for all where they are many."""
    units, values = units_in(frame, rubric), known_values(frame, column)
    rows = np.flatnonzero(~np.isnan(values))[-2000:]
    points: dict[int, list[tuple[str | None, float | None]]] = {}
    for code, time, value in zip(
        units.codes[rows].tolist(), times(frame.iloc[rows]), numbers(values[rows]), strict=True
    ):
        points.setdefault(code, []).append((time, value))
    lines = {code: line for code, line in points.items() if len(line) > 1}

    def trace(line: list[tuple[str | None, float | None]], colour: str, **style: Any) -> dict[str, Any]:
        along: dict[str, list[Any]] = {"x": [time for time, _ in line], "y": [value for _, value in line]}
        return base.scatter(along, mode="lines", hoverinfo="skip", line={"color": colour, "width": 2}, **style)

    if coloured and 1 < len(lines) <= _COLOURS:
        colours = (f"var(--series-{(place + 1) % _COLOURS})" for place in range(_COLOURS))
        return [trace(lines[code], next(colours), name=plain(units[code], 36)) for code in sorted(lines)]
    joined = [point for line in lines.values() for point in ((None, None), *line)][1:]
    return [trace(joined, ACCENT, opacity=0.4 if len(lines) > 1 else 1)]


def _line(frame: pd.DataFrame, column: str, rubric: Rubric) -> tuple[dict[str, Any], str]:
    style = {"mode": "lines", "hoverinfo": "skip", "line": {"color": ACCENT, "width": 2}}
    values = known_values(frame, column)
    known = np.flatnonzero(~np.isnan(values))
    # One skill's score says nothing about the next skill's, nor one topic's about the next topic's.
    if rubric.grades == "skill" and frame["subject"].iloc[known].nunique() > 1:
        return case_lines(frame, column, rubric, coloured=False)[0], "Lines join the runs of one skill."
    if len(known) < _SMOOTH_FROM:
        return case_lines(frame, column, rubric, coloured=False)[0], CASE_LINES * has_lines(frame, rubric)
    cases = case_numbers(frame)[known]
    values[known] = evened(values[known], cases, max(WINDOW, len(known) // 300))
    allowing = ", allowing for their cases" * mostly_recur(cases)
    if len(known) > _AVERAGE_FROM:
        stretches = np.array_split(known, min(len(known) // 10, 300))
        known, line = np.array([s[len(s) // 2] for s in stretches]), np.array([values[s].mean() for s in stretches])
        note = f"The line is the mean of each {len(stretches[-1]):,} runs{allowing}."
    else:
        line, note = smoothed(values[known]), f"The line is the median of 7 runs{allowing}."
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
    shapes, top = [], rubric.scale.highest
    for band in rubric.bands:
        if band.floor is None or top <= floor:
            break
        across = {"xref": "paper", "x0": 0, "x1": 1, "y0": band.floor, "y1": top, "line": {"width": 0}}
        shapes.append(
            {"type": "rect", "layer": "below", "fillcolor": tone_colour(band.tone), "opacity": 0.09, **across}
        )
        top = band.floor
    return {"shapes": shapes}


def _band_key(rubric: Rubric, overalls: "pd.Series[float]") -> list[tuple[str, str]]:
    """Return the tone and title of each band in sight. They go under the chart: on it they would cover points."""
    key, bottom = [], _axis_bottom(overalls, rubric.scale)
    for band in rubric.bands:
        start = f" from {band.floor:g}" if band.floor and band.floor > rubric.scale.lowest else ""
        key.append((band.tone, band.name.replace("_", " ") + start))
        if band.floor is not None and band.floor <= bottom:
            break
    return key
