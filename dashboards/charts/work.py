"""Charts of bands, comparisons, bugs and fixes."""

from collections.abc import Collection, Sequence

import pandas as pd

from dashboards.analysis import fixes
from dashboards.analysis.memo import per_frame
from dashboards.analysis.trends import case_numbers
from dashboards.charts import base
from dashboards.charts.base import ACCENT, GRID, MUTED, TEXT, Chart, plain, times, tone_colour
from evaluations.rubrics import BUILT_IN, Rubric, Scale

_MOST_RUNS = 120


@per_frame
def band_timeline(frame: pd.DataFrame, rubric: Rubric | None = None) -> Chart:
    """Chart the bands: one row for each band, with a mark for each run in it."""
    shown = frame.tail(4 * _MOST_RUNS)
    tone = (rubric or BUILT_IN).tone
    order = ("failed", "poor", "fair", "good", "great")
    bands = sorted(set(shown["band"]), key=lambda band: order.index(tone(band)) if tone(band) in order else -1)
    path = base.scatter(
        {
            "x": times(shown),
            "y": [bands.index(band) for band in shown["band"]],
            "marker.color": [tone_colour(tone(band)) for band in shown["band"]],
            "text": [f"<b>{plain(run.band)}</b><br>{plain(run.name)}" for run in shown.itertuples()],
            "customdata": shown["id"].tolist(),
        },
        name="runs",
        mode="markers" if case_numbers(frame).any() else "lines+markers",  # No line joins different cases.
        line={"shape": "hv", "color": MUTED, "width": 1},
        marker={"symbol": "square", "size": 9},
        hovertemplate="%{text}<extra></extra>",
    )
    names = {"tickvals": list(range(len(bands))), "ticktext": [band.replace("_", " ") for band in bands]}
    yaxis = {**names, "range": [-0.5, len(bands) - 0.5]}
    drawn = base.figure([path], 30 * len(bands) + 60, xaxis=base.time_axis(shown), yaxis=yaxis)
    note = f"The latest {len(shown)} runs." if len(shown) < len(frame) else ""
    return base.run_chart("Bands", drawn, frame, {"band": "Band"}, note)


def bugs_by_run(frame: pd.DataFrame, bugs: Sequence[tuple[str, Collection[int]]]) -> Chart:
    """Chart bugs against runs. `bugs` are titles, each with the runs that have it."""
    shown = frame.tail(_MOST_RUNS)
    runs = list(zip(map(int, shown["id"]), shown["name"], strict=True))
    hits = [(x, y, run, name) for y, (_, has) in enumerate(bugs) for x, (run, name) in enumerate(runs) if run in has]
    marks = {
        "type": "scatter",
        "name": "runs",
        "x": [hit[0] for hit in hits],
        "y": [hit[1] for hit in hits],
        "mode": "markers",
        "marker": {"symbol": "square", "size": 9, "color": tone_colour("poor")},
        "text": [f"<b>{plain(bugs[y][0])}</b><br>{plain(name)}" for _, y, _, name in hits],
        "customdata": [hit[2] for hit in hits],
        "hovertemplate": "%{text}<extra></extra>",
    }
    # Titles sit above their rows, since beside them they would leave a phone no room for the marks.
    place = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "yshift": 6, "showarrow": False}
    drawn = base.figure(
        [marks],
        44 * len(bugs) + 50,
        xaxis={**base.run_ticks(shown), "range": [-1, len(shown)]},
        yaxis={"tickvals": list(range(len(bugs))), "showticklabels": False, "range": [len(bugs) - 0.6, -0.7]},
        annotations=[
            {"text": plain(title, 48), "y": y, "font": {"color": TEXT}, **place} for y, (title, _) in enumerate(bugs)
        ],
    )
    listed = frame.assign(bugs=["; ".join(title for title, has in bugs if run in has) for run in frame["id"]])
    return base.run_chart(
        "Bugs by run", drawn, listed, {"bugs": "Bugs"}, "Each column is a run, the latest on the right."
    )


def side_by_side(
    runs: Sequence[tuple[int, str]], rows: Sequence[tuple[str, list[float | None]]], rubrics: Sequence[Rubric] = ()
) -> Chart:
    """Chart runs side by side. `rows` are criteria, each with a score for every run."""
    bars = [
        {
            "type": "bar",
            "name": plain(name, 30),
            "y": [title for title, _ in rows],
            "x": [values[index] for _, values in rows],
            "orientation": "h",
            "marker": {"color": f"var(--series-{index})"},
            "text": ["" if values[index] is None else f"{values[index]:g}" for _, values in rows],
            "textposition": "outside",
            "textfont": {"size": 10},
            "constraintext": "none",
            "cliponaxis": False,
            "hovertext": [plain(name)] * len(rows),
            "customdata": [run] * len(rows),
            "hovertemplate": "<b>%{x}</b> %{y}<br>%{hovertext}<extra></extra>",
        }
        for index, (run, name) in enumerate(runs)
    ]
    drawn = base.figure(
        bars,
        len(rows) * (12 * len(runs) + 14) + 80,
        showlegend=True,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0},
        bargroupgap=0.15,
        barcornerradius=2,
        xaxis={**_bar_axis(rubrics), "showgrid": True, "fixedrange": True},
        yaxis={"autorange": "reversed", "showgrid": False},
    )
    table = [(run, [name, *(values[index] for _, values in rows)]) for index, (run, name) in enumerate(runs)]
    return Chart("Scores side by side", drawn, ["Run", *(title for title, _ in rows)], list(table))


def _bar_axis(rubrics: Sequence[Rubric]) -> dict[str, object]:
    """Return an axis from zero that holds every rubric's scale. Where one is unknown, Plotly fits it to the bars."""
    if not rubrics or not all(rubric.is_known for rubric in rubrics):
        return {}
    scale = Scale.covering([Scale(0, 0), *(rubric.scale for rubric in rubrics)])
    return {"range": [scale.lowest, scale.from_tenths(10.4)], "dtick": base.tick_step(scale.span, most_ticks=5)}


def before_and_after(
    title: str, before: Sequence[tuple[int, str, float]], after: Sequence[tuple[int, str, float]]
) -> Chart:
    """Chart a fix's two sides. Each side is a list of run id, name and value."""
    points = [*before, *after]
    cut = len(before) - 0.5
    marks = {
        "type": "scatter",
        "name": "runs",
        "y": [value for _, _, value in points],
        "mode": "markers",
        "marker": {"size": 9, "color": [MUTED] * len(before) + [ACCENT] * len(after)},
        "text": [f"<b>{value:,g}</b><br>{plain(name)}" for _, name, value in points],
        "customdata": [run for run, _, _ in points],
        "hovertemplate": "%{text}<extra></extra>",
        "cliponaxis": False,
    }
    shapes = [
        {"type": "line", "x0": cut, "x1": cut, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GRID, "width": 2}}
    ]
    for side, start, colour in ((before, -0.5, MUTED), (after, cut, ACCENT)):
        if side:
            mean = sum(value for _, _, value in side) / len(side)
            span = {"x0": start, "x1": start + len(side), "y0": mean, "y1": mean}
            shapes.append({"type": "line", "line": {"color": colour, "width": 1.5, "dash": "dash"}, **span})
    labels = ["Before" if len(before) > fixes.FEW_BEFORE else "", "Shipped", "After"]  # A short side has no room.
    ticks = {"tickvals": [cut / 2, cut, cut + max(len(after), 10) / 2], "ticktext": labels, "tickangle": 0}
    drawn = base.figure(
        [marks], 200, shapes=shapes, xaxis={**ticks, "range": [-1, cut + max(len(after), 10) + 0.5], "fixedrange": True}
    )
    rows = [
        (run, [name, "Before" if i < len(before) else "After", value]) for i, (run, name, value) in enumerate(points)
    ]
    return Chart(title, drawn, ["Run", "Side", "Value"], list(rows), "Dashes are the means.")
