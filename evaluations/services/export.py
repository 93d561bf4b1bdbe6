"""Runs in the public JSON shape, and as CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from evaluations.core.report import Report
from evaluations.ingest.exports.imported import unpacked
from evaluations.ingest.exports.keys import keys_of
from evaluations.ingest.exports.seal import FORMAT, FORMAT_FIELD, seal
from evaluations.ingest.items import FoundRun, ImportedRun, Item
from evaluations.ingest.storage.cases import own_case
from evaluations.models import Label, Run
from evaluations.rubrics import rubric_of
from evaluations.text.printing import printable, timestamp

_CHUNK = 400
_COLUMNS = ("id", "rubric", "judge", "name", "subject", "occurred_at", "overall", "default_overall", "band", "severity")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def _whole(value: float | None) -> float | None:
    return int(value) if value is not None and value.is_integer() else value


def _content(report: Report, measured: dict[str, Any]) -> dict[str, Any]:
    return {
        "scores": {key: _whole(score.value) for key, score in report.scores.items()},
        "justifications": {key: score.evidence for key, score in report.scores.items() if score.evidence},
        "reported": {"overall": None if report.overall is None else float(report.overall), "band": report.band},
        "previous_overall": report.previous_overall,
        "metrics": report.metrics | measured,
        "reported_metrics": report.metrics,
        "bugs": [bug.to_json() for bug in report.bugs],
        "recommendations": [asdict(item) for item in report.recommendations],
        "details": report.details,
        "warnings": [*report.warnings, *filter(None, [report.unread_date])],
    }


def _found_case(found: FoundRun, item: Item) -> str:
    if isinstance(found, ImportedRun) and found.case:
        return found.case
    session = item.artifact if item.artifact and item.artifact.kind == "session" else None
    details = found.report.details
    stated = own_case(details, session.name, session.details) if session else own_case(details)
    return item.folder_note.case or stated


def found_json(found: FoundRun, measured: dict[str, Any], item: Item | None = None) -> dict[str, Any]:
    """Return a run that is not stored. `item` is the one that holds it."""
    item = item or Item(found.path)
    note = item.folder_note
    report, measured = unpacked(found.report, note.metrics | measured)
    grade = rubric_of(report).grade(report, measured)
    return {
        "rubric": report.rubric,
        "judge": report.judge,
        "name": found.name,
        "subject": note.subject or found.subject,
        "case": _found_case(found, item),
        "path": found.path,
        "occurred_at": timestamp(found.moment.at),
        "time_source": found.moment.source,
        "labels": found.labels if isinstance(found, ImportedRun) else report.source.get("labels", {}) | note.labels,
        "overall": grade.overall,
        "default_overall": grade.default_overall,
        "band": grade.band,
        "severity": grade.severity,
        "weights": grade.weights,
        "audit": [{"code": finding.code, "message": finding.message} for finding in grade.audit],
        **_content(report, measured),
    }


def run_json(run: Run) -> dict[str, Any]:
    return {
        "id": run.pk,
        "rubric": run.rubric,
        "judge": run.judge,
        "name": run.name,
        "subject": run.subject,
        "case": run.case,
        "occurred_at": timestamp(run.occurred_at),
        "time_source": run.time_source,
        "labels": run.label_map,
        "excluded": run.excluded,
        "previous": run.previous_id,
        "overall": run.overall,
        "default_overall": run.default_overall,
        "band": run.band,
        "severity": run.severity or None,
        "weights": run.weights,
        "audit": [{"code": finding["code"], "message": finding["message"]} for finding in run.audit],
        **_content(*unpacked(run.report, run.measured)),
    }


def _stated(report: Report, measured: dict[str, Any]) -> dict[str, Any]:
    """Return what it takes, beside the public fields, to grade and audit the run again."""
    return {
        "name": report.name,
        "variant": report.variant,
        "version": report.version,
        "date": report.date and report.date.isoformat(),
        "unread_date": report.unread_date,
        "overall": None if report.overall is None else str(report.overall),
        "weights": {key: score.weight for key, score in report.scores.items() if score.weight is not None},
        "passed": {key: score.passed for key, score in report.scores.items() if score.passed is not None},
        "measured": sorted(measured),
    }


def _exported(run: Run, keys: dict[int, str]) -> dict[str, Any]:
    assert run.revision is not None
    row = {FORMAT_FIELD: FORMAT, **run_json(run), "stated": _stated(*unpacked(run.report, run.measured))}
    if run.edited_at:
        row["edited_at"] = run.edited_at.isoformat()
    row["identity"] = {
        "key": keys.get(run.pk, run.revision.digest),  # It may have been deleted since it was loaded.
        "digest": run.revision.digest,
        "narrative": run.revision.narrative_digest,
        "previous": keys.get(run.previous_id or 0),
        "seal": seal(row),
    }
    return row


def _loaded(runs: QuerySet[Run]) -> Iterator[Run]:
    loaded = runs.select_related("revision", "snapshot").defer("snapshot__manifest").prefetch_related("labels")
    return loaded.order_by("occurred_at", "pk").iterator(_CHUNK)


def _exported_rows(runs: Iterator[Run]) -> Iterator[dict[str, Any]]:
    while chunk := list(islice(runs, _CHUNK)):
        keys = keys_of({pk for run in chunk for pk in (run.pk, run.previous_id) if pk})
        yield from (_exported(run, keys) for run in chunk)


def as_json(runs: QuerySet[Run]) -> Iterator[str]:
    """Yield one run to a line, each with what `ingest` needs to store it again."""
    yield "["
    for index, row in enumerate(_exported_rows(_loaded(runs))):
        yield (",\n" if index else "\n") + json.dumps(row)
    yield "\n]\n"


def as_csv(runs: QuerySet[Run]) -> Iterator[str]:
    """Yield one row for each run, with a column for each label, criterion and numeric metric."""
    labels = sorted(set(Label.objects.filter(run__in=runs.values("pk")).values_list("key", flat=True).distinct()))
    scores: dict[str, None] = {}
    first_runs: dict[str, int] = {}
    for pk, scored, numbers in runs.values_list("pk", "scores", "numbers").iterator(2000):
        scores.update(dict.fromkeys(scored))
        for name in numbers:
            first_runs.setdefault(name, pk)
    names = _without_map_entries(first_runs)
    stated = ("reported_overall", "reported_band", "audit", "excluded", "case")
    yield _line([*_COLUMNS, *stated, *scores, *(f"label:{k}" for k in labels), *(f"metric:{k}" for k in names)])
    for row in map(run_json, _loaded(runs)):
        audit = " ".join(finding["code"] for finding in row["audit"])
        cells = [*(row[column] for column in _COLUMNS), *row["reported"].values(), audit, row["excluded"], row["case"]]
        yield _line(
            [*cells, *map(row["scores"].get, scores), *map(row["labels"].get, labels), *map(row["metrics"].get, names)]
        )


def _without_map_entries(first_runs: dict[str, int]) -> list[str]:
    """Sort the names of numbers, leaving out entries of maps. A run that has a name shows if its dot is its own."""
    samples = {name.partition(".")[0]: pk for name, pk in first_runs.items() if "." in name}
    runs = Run.objects.select_related("revision", "snapshot").in_bulk(set(samples.values()))
    maps = [f"{head}." for head, pk in samples.items() if pk in runs and isinstance(runs[pk].metrics.get(head), dict)]
    return sorted(name for name in first_runs if not name.startswith(tuple(maps)))


def _line(cells: Iterable[Any]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerow(map(_cell, cells))
    return buffer.getvalue()


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # A spreadsheet would run these as a formula.
    return printable(f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value)
