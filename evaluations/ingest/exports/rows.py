"""One row of an export, as a run to store."""

import sys
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from evaluations.core import limits
from evaluations.core.errors import Refusal, quote
from evaluations.core.files import File
from evaluations.core.labels import parse_labels, tidy_case
from evaluations.core.report import Bug, Recommendation, Report, Score
from evaluations.core.storable import storable
from evaluations.ingest.exports import imported
from evaluations.ingest.exports.keys import key_from
from evaluations.ingest.exports.schema import Row
from evaluations.ingest.exports.seal import FORMAT, FORMAT_FIELD, seal
from evaluations.ingest.items import ImportedRun, Moment
from evaluations.models import TimeSource
from evaluations.readers.fields.dates import parse_date
from evaluations.readers.fields.scores import extra_key
from evaluations.readers.own.definition import as_yaml, read_definition
from evaluations.rubrics import BUILT_IN, INCOMPLETE, RubricSet, rubric_of
from evaluations.rubrics.own import DEFINITION, OwnRubric


def found_run(data: Any, file: File, path: str) -> ImportedRun:
    if not isinstance(data, dict) or FORMAT_FIELD not in data:
        raise Refusal(f"It is not an exported run, which is an object with the field {FORMAT_FIELD}.")
    if data[FORMAT_FIELD] not in (FORMAT, str(FORMAT)):
        raise Refusal(f"It is in export format {quote(data[FORMAT_FIELD])}, and this reads {FORMAT}. Upgrade Evalsite.")
    data = _storable(data, limits.NESTING.value + 2)  # A report's own fields lie two levels down.
    row = _validated(data)
    report = _report(row, {key: value for key, value in data.get("details", {}).items() if key != imported.DETAIL})
    names = set(row.stated.measured)
    measured = {key: value for key, value in row.metrics.items() if key in names}
    _check_grade(report, measured)
    key, digest, narrative = row.identity.key, row.identity.digest, row.identity.narrative
    if (content := seal(data)) != row.identity.seal:  # Changed content is another run, here as anywhere.
        digest, narrative = report.digest(), None
        key = key_from(digest, [key, content])
    return ImportedRun(
        report=imported.packed(report, measured, row.identity.previous),
        path=path,
        file=file,
        position=0,
        digest=digest,
        moment=Moment(_time(row.occurred_at), row.time_source),
        name=row.name,
        subject=row.subject,
        key=key,
        narrative_digest=narrative or "",
        labels={k: v for k, v in parse_labels(f"{k}={v}" for k, v in row.labels.items()).items() if v},
        excluded=row.excluded,
        edited_at=_time(row.edited_at) if row.edited_at else None,
        case=None if row.case is None else tidy_case(row.case),
    )


def _storable(value: Any, depth: int) -> Any:
    if depth < 0:
        raise limits.NESTING.exceeded()
    if isinstance(value, dict):
        return {storable(key): _storable(inner, depth - 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_storable(inner, depth - 1) for inner in value]
    if isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
        raise Refusal(f"It holds {quote(value, 20)}, which is not a finite number.")
    return storable(value) if isinstance(value, str) else value


def _validated(data: dict[str, Any]) -> Row:
    try:
        row = Row.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = "Input should be an object" if fault["type"] == "model_type" else fault["msg"]
        raise Refusal(f"{quote('.'.join(map(str, fault['loc'])))}: {cause}.") from None
    rubrics = _carried(row) if DEFINITION in data.get("details", {}) else BUILT_IN
    for name, known in (("rubric", list(rubrics)), ("time_source", TimeSource.values)):
        if data.get(name, known[0]) not in known:
            raise Refusal(f"Its {name} is {quote(data[name])}, which is none of {', '.join(known)}.")
    rubric = rubrics[row.rubric]
    marks = {f"scores.{key}": score for key, score in row.scores.items()} | {"previous_overall": row.previous_overall}
    for name, mark in marks.items():
        if mark is not None and mark not in rubric.scale:
            raise Refusal(f"{quote(name)}: It is {mark:g}, outside the range {rubric.scale}.")
    criteria = [criterion.key for criterion in rubric.criteria_of(row.stated.variant)]
    extras = set(row.scores) - set(criteria)
    if set(criteria) - set(row.scores) or any(not key or extra_key(key) != key for key in extras):
        expected = ", ".join(criteria) or "none"
        rule = "with null where unscored, and any extra ones in snake case"
        raise Refusal(f"Its scores must be exactly these, {rule}: {expected}.")
    return row


def _carried(row: Row) -> RubricSet:
    """Return the rubric whose definition the row carries, if that is just as Evalsite would have stored it."""
    try:
        is_sound = read_definition(as_yaml(row.details.definition)) == row.details.definition
    except (Refusal, LookupError, TypeError, AttributeError):
        is_sound = False
    if not is_sound:
        raise Refusal("The definition of its rubric, in details.definition, has been damaged. Export it again.")
    return RubricSet([OwnRubric(row.details.definition)])


def _report(row: Row, details: dict[str, Any]) -> Report:
    stated = row.stated
    return Report(
        rubric=row.rubric,
        scores={
            key: Score(value, row.justifications.get(key, ""), stated.weights.get(key), stated.passed.get(key))
            for key, value in row.scores.items()
        },
        judge=row.judge,
        name=stated.name,
        variant=stated.variant,
        date=_time(stated.date) if stated.date else None,
        overall=_overall(row.reported.overall, stated.overall),
        band=row.reported.band,
        previous_overall=row.previous_overall,
        metrics=row.reported_metrics,
        bugs=tuple(Bug(**bug.model_dump()) for bug in row.bugs),
        recommendations=tuple(Recommendation(**item.model_dump()) for item in row.recommendations),
        details=details,
        warnings=tuple(warning for warning in row.warnings if warning != stated.unread_date),
        unread_date=stated.unread_date,
        version=stated.version,
    )


def _overall(number: float | None, written: str | None) -> Decimal | None:
    """Return the stated overall as it was written, since "7" and "7.0" claim different precision."""
    return None if number is None else Decimal(written if written and float(written) == number else str(number))


def _time(text: str) -> datetime:
    with suppress(ValueError):
        if text.startswith("1970-") and text.endswith("Z"):  # A file's time may be that early, though no date is.
            return datetime.fromisoformat(text)
    return parse_date(text)


def _check_grade(report: Report, measured: dict[str, Any]) -> None:
    rubric = rubric_of(report)
    try:
        grade = rubric.grade(report, measured)
    except (ArithmeticError, TypeError) as error:
        raise Refusal("No overall or audit can be computed from its scores, weights and metrics.") from error
    if grade.overall is not None and grade.overall not in rubric.scale:
        raise Refusal(f"Its overall is {grade.overall:g}, outside the range {rubric.scale}.")
    if grade.band not in (INCOMPLETE, *(band.name for band in rubric.bands)):
        raise Refusal(f"{quote(grade.band)} is not a band of the {rubric.key} rubric.")
