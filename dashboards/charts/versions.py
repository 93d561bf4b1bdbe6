"""Other ways to draw a chart of runs: a line for each case, or a point for each version."""

from collections import Counter
from dataclasses import replace
from math import ceil, nan
from typing import Any

import pandas as pd

from dashboards.analysis.cases.levels import Codes
from dashboards.analysis.versions import VersionLevel, cells_in, levels_in, share_cases, versions_in
from dashboards.charts import base, trends
from dashboards.charts.base import ACCENT, MUTED, SURFACE, TEXT, Chart, numbers, plain
from evaluations.rubrics import Rubric

RUNS, CASES, VERSIONS = "runs", "cases", "versions"
_MOST_VERSIONS = 40
_MOST_LABELS = 12


def views_of(frame: pd.DataFrame, rubric: Rubric, asked: str | None) -> tuple[str, list[str]]:
    """Return the view to draw, and those that these runs allow."""
    views = [VERSIONS] if len(levels_in(frame, rubric, "overall")) > 1 else []
    views += [CASES, RUNS] if trends.has_lines(frame, rubric) else [RUNS]
    usual = VERSIONS if share_cases(frame, rubric) else RUNS
    return asked if asked in views else usual, views


def in_view(chart: Chart, frame: pd.DataFrame, rubric: Rubric, column: str, view: str) -> Chart:
    """Return a chart of runs from `trends`, drawn again in this view."""
    if view == VERSIONS:
        return _by_version(chart, frame, rubric, column)
    if view == CASES:
        lines, layout = trends.case_lines(frame, column, rubric), chart.figure["layout"]
        legend = {
            "showlegend": column == "overall" and len(lines) > 1,
            "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
        }
        figure = {"data": [*lines, chart.figure["data"][-1] | {"showlegend": False}], "layout": layout | legend}
        return replace(chart, figure=figure, note=_with_note(chart, trends.CASE_LINES, column))
    return chart


def _with_note(chart: Chart, note: str, column: str) -> str:
    """Put this note in place of what the chart says of its line. The small charts have no room for one."""
    return f"{note} {chart.note.removeprefix(chart.line_note).strip()}".strip() if column == "overall" else ""


def _by_version(chart: Chart, frame: pd.DataFrame, rubric: Rubric, column: str) -> Chart:
    versions = versions_in(frame)
    first = max(len(versions.listed) - _MOST_VERSIONS, 0)
    shown, levels = versions.listed[first:], [v for v in levels_in(frame, rubric, column) if v.place >= first]
    step = ceil(len(shown) / (8 if column == "overall" else 4)) or 1
    ticks = sorted(range(len(shown) - 1, -1, -step))
    axis = {"type": "linear", "range": [-0.5, len(shown) - 0.5], "fixedrange": True, "tickangle": None}
    axis |= {"tickvals": ticks, "ticktext": [plain(shown[tick].title, 16) for tick in ticks]}
    layout = chart.figure["layout"] | {"xaxis": chart.figure["layout"]["xaxis"] | axis}
    hover = [_hover(versions.listed[level.place].title, level) for level in levels]
    points = base.scatter(
        {
            "x": [level.place - first for level in levels],
            "y": numbers(level.mean for level in levels),
            "text": hover,
            "error_y.array": [level.margin and round(level.margin, 3) for level in levels],
        },
        name="versions",
        mode="markers",
        marker={"size": 11 if column == "overall" else 7, "color": ACCENT, "line": {"color": SURFACE, "width": 1.5}},
        error_y={"type": "data", "color": ACCENT, "thickness": 1.5, "width": 4},
        hovertemplate="%{text}<extra></extra>",
    )
    runs = _beside_versions(chart.figure["data"][-1], frame, versions.codes - first)
    notes = ["Large points are versions' means, allowing for which cases each ran, with 95% intervals."]
    if len({level.chain for level in levels}) > 1:
        notes.append("No line joins versions that share no case.")
    if left_out := int((versions.codes < first).sum()):
        notes.append(f"Runs of {'an older version or of none' if first else 'no version'} are not drawn: {left_out:,}.")
    rows = [[versions.listed[v.place].title, v.cases, v.mean, v.margin] for v in reversed(levels)]
    return Chart(
        chart.title,
        {"data": [_chains(levels, first), runs, points], "layout": layout},
        ["Version", "Cases", "Mean", "95% margin"],
        [(None, row) for row in rows],
        _with_note(chart, " ".join(notes), column),
        days=[version.started.date() for version in shown],
        bands=chart.bands,
    )


def _hover(title: str, level: VersionLevel) -> str:
    margin = "" if level.margin is None else f" ± {level.margin:,.2f}"
    return f"<b>{level.mean:,.2f}</b>{margin}<br>{plain(title)}, {level.cases:,} case{'s' * (level.cases != 1)}"


def _chains(levels: list[VersionLevel], first: int) -> dict[str, Any]:
    """Return a line through the versions that shared cases link."""
    x: list[int | None] = []
    y: list[float | None] = []
    for chain in sorted({level.chain for level in levels}):
        linked = [level for level in levels if level.chain == chain]
        x += [*(level.place - first for level in linked), None]
        y += [*numbers(level.mean for level in linked), None]
    return base.scatter({"x": x, "y": y}, mode="lines", hoverinfo="skip", line={"color": ACCENT, "width": 2})


def _beside_versions(runs: dict[str, Any], frame: pd.DataFrame, places: Codes) -> dict[str, Any]:
    """Move each run's point beside its version. A run with none gets no place, and so is not drawn."""
    own_places = places[pd.Index(frame["id"]).get_indexer(runs["customdata"])].tolist()
    sizes, placed = Counter(own_places), Counter[int]()
    x = []
    # Spread out in the order of time, so that equal scores do not hide each other.
    for place in own_places:
        x.append(nan if place < 0 else place + 0.08 + 0.24 * (placed[place] / sizes[place]))
        placed[place] += 1
    size = min(runs["marker"]["size"], 7)
    return runs | {"x": numbers(x), "marker": runs["marker"] | {"size": size, "opacity": 0.55}}


def score_against_cost(frame: pd.DataFrame, rubric: Rubric, by: str, cost: str, chosen: list[str]) -> Chart | None:
    """Return a point for each version that has both a score and a cost, if two or more do."""
    if cells_in(frame, rubric, cost, by).empty:
        return None
    listed, costs = versions_in(frame, by).listed, {v.place: v.mean for v in levels_in(frame, rubric, cost, by)}
    levels = [level for level in levels_in(frame, rubric, "overall", by) if level.place in costs][-_MOST_VERSIONS:]
    if len(levels) < 2:
        return None
    versions = [listed[level.place] for level in levels]
    is_labelled = [len(levels) <= _MOST_LABELS or version.name in chosen for version in versions]
    points = base.scatter(
        {
            "x": [round(costs[level.place], 6) for level in levels],
            "y": numbers(level.mean for level in levels),
            "text": [plain(v.title, 16) * labelled for v, labelled in zip(versions, is_labelled, strict=True)],
            "hovertext": [_hover(version.title, level) for version, level in zip(versions, levels, strict=True)],
            "marker.color": [ACCENT if version.name in chosen else MUTED for version in versions],
        },
        mode="markers+text",
        marker={"size": 11},
        textposition="top center",
        textfont={"color": TEXT},
        cliponaxis=False,
        hovertemplate="%{hovertext}<br>$%{x:,} a run<extra></extra>",
    )
    most = max(costs[level.place] for level in levels)
    xaxis = {
        "title": {"text": "Cost of a run", "standoff": 12},
        "tickprefix": "$",
        "range": [0, most * 1.15 or 1],
        "fixedrange": True,
    }
    means, room = [level.mean for level in levels], rubric.scale.span / 20  # With less, noise would look large.
    yaxis = {"title": {"text": "Overall"}, "range": [min(means) - room, max(means) + room]}
    drawn = base.figure([points], 280, xaxis=xaxis, yaxis=yaxis)
    rows = [[version.title, level.mean, costs[level.place]] for version, level in zip(versions, levels, strict=True)]
    note = "Higher and further left is better. Both allow for which cases each ran."
    return Chart("Score against cost", drawn, ["Version", "Overall", "Cost"], [(None, row) for row in rows], note)
