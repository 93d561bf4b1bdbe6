"""The JSON that a command prints and the API gives, so that the two cannot drift apart."""

from collections.abc import Sequence
from math import isnan
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from dashboards.models import Topic
from dashboards.queries.filters import Series, all_series, pick_series
from dashboards.queries.frames import run_frame
from dashboards.services import comparison
from dashboards.services.shifts import shifts_in
from dashboards.topics.lists.spread import Spread
from dashboards.versions import sides
from evaluations.core.labels import case_key
from evaluations.models import Project, Run
from evaluations.services.export import run_json
from evaluations.text.printing import timestamp

if TYPE_CHECKING:
    from dashboards.analysis.shifts.detection import Shift


def series_for(
    project: Project, rubric: str | None, judge: str | None, subject: str | None, case: str | None = None
) -> tuple[Series, QuerySet[Run]]:
    """Choose a series and its runs. With no fitting runs, a series that is empty."""
    return _fitting(project, rubric, judge, subject, case)[0]


def _fitting(
    project: Project,
    rubric: str | None,
    judge: str | None,
    subject: str | None,
    case: str | None = None,
    labels: Sequence[str] = (),
) -> list[tuple[Series, QuerySet[Run]]]:
    """Return each series that has such runs, with them. With none, one that is empty."""
    project.check_rubric(rubric)
    narrowed = {} if subject is None else {"subject": subject}
    narrowed |= {"case_key": case_key(case)} if case else {}
    asked = (series.asked_about(labels) for series in all_series(project) if pick_series([series], rubric, judge))
    empty = Series(project, project.rubric(rubric or next(iter(project.rubrics))), judge or "reported")
    fitting = [series for series in asked if series.runs.filter(**narrowed).exists()] or [empty]
    return [(series, series.runs.filter(**narrowed)) for series in fitting]


def compare_versions(project: Project, base: Sequence[str], new: Sequence[str], **which: str | None) -> dict[str, Any]:
    """Compare the runs that two lists of KEY=VALUE choose. `which` is as for `series_for`."""
    from dashboards.versions.answer import comparison_json
    from dashboards.versions.picking import compare_labels

    labels = [sides.typed_labels(pairs) for pairs in (base, new)]
    choices = _fitting(project, **which, labels=[*base, *new])
    # Of several series, the first in which both sides have runs is meant.
    complete = (c for c in choices if all(sides.labelled(c[1], side).runs.exists() for side in labels))
    return comparison_json(compare_labels(*next(complete, choices[0]), *labels))


def trend(series: Series, runs: QuerySet[Run]) -> dict[str, Any]:
    from dashboards.analysis.shifts import detection

    frame = run_frame(series, runs)
    moments = frame["occurred_at"].dt.tz_convert(None).to_numpy("datetime64[s]").astype(str).tolist()
    columns = (frame[key].tolist() for key in ("id", "name", "overall", "band", "partial"))
    return {
        **series.key,
        **({} if series.suite is None else {"subject": series.suite}),
        "points": [
            {
                "run": pk,
                "name": name,
                "occurred_at": f"{at}Z",
                "overall": None if isnan(overall) else overall,
                "band": band,
                "partial": partial,
            }
            for at, pk, name, overall, band, partial in zip(moments, *columns, strict=True)
        ],
        "band_changes": [vars(change) for change in detection.band_changes(frame, series.rubric).listed()],
        "shifts": [shift(reviewed.shift) for reviewed in shifts_in(series, frame)],
        "enough_runs": bool(detection.latest_rows(frame, series.rubric)),
    }


def shift(found: "Shift") -> dict[str, Any]:
    size = found.size
    return {
        "index": found.index,
        "before": round(size.before, 2),
        "after": round(size.after, 2),
        "interval": [None if end is None else round(end, 2) for end in (size.low, size.high)],
        "runs_before": size.runs_before,
        "runs_after": size.runs_after,
        "subject": found.subject,
    }


def comparison_rows(
    runs: list[Run], differences: bool
) -> tuple[dict[str, list[comparison.Row]], list[comparison.BugRow]]:
    groups = {"scores": comparison.score_rows, "metrics": comparison.metric_rows, "labels": comparison.label_rows}
    rows = {name: [row for row in of(runs) if row.differs or not differences] for name, of in groups.items()}
    return rows, [bug for bug in comparison.bug_rows(runs) if not (differences and all(bug.present))]


def side_by_side(runs: list[Run], differences: bool) -> dict[str, Any]:
    rows, bugs = comparison_rows(runs, differences)
    return {
        "runs": list(map(run_json, runs)),
        **{name: {row.key: _row(row) for row in group} for name, group in rows.items()},
        "bugs": [{"id": b.topic.pk, "title": b.topic.title, "present": b.present, "change": b.change} for b in bugs],
    }


def as_shown(runs: list[Run], differences: bool) -> dict[str, Any]:
    """Return what a table of runs needs beyond `side_by_side`: its rows' titles, and which changes are good."""
    table = []
    for group in comparison_rows(runs, differences)[0].values():
        for row in group:
            table.append({"title": row.title, **_row(row), "judgements": [cell.judgement for cell in row.cells]})
    return {"table": table, "cautions": list(comparison.cautions(runs))}


def _row(row: comparison.Row) -> dict[str, list[Any]]:
    return {"values": [cell.value for cell in row.cells], "changes": [cell.change for cell in row.cells]}


def topic(found: Topic, spread: Spread) -> dict[str, Any]:
    return {
        "id": found.pk,
        "title": found.title,
        "status": found.state,
        "owner": found.owner.name if found.owner else None,
        "classification": found.classification,
        "share": round(spread.share, 4),
        "first_seen": spread.first_seen and timestamp(spread.first_seen),
        "last_seen": spread.last_seen and timestamp(spread.last_seen),
    }
