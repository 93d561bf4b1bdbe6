"""Reads a plain table of cases, as CSV or as JSON Lines."""

import csv
import io
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from evaluations.core import bounds, limits
from evaluations.core.errors import NotAReport, Refusal, quote
from evaluations.core.files import File
from evaluations.core.report import Score
from evaluations.readers import loose_json
from evaluations.readers.fields import values
from evaluations.readers.fields.basics import filled
from evaluations.readers.fields.dates import parse_typed_date
from evaluations.readers.fields.scores import criterion_named
from evaluations.readers.own.report import own_rubric
from evaluations.readers.results.cases import Case, Check, Results, text_from
from evaluations.rubrics import RubricSet
from evaluations.rubrics.own import OwnRubric
from evaluations.text.decoding import Decoded, normal, unfenced
from evaluations.text.slugs import slug

Row = dict[str, Any]
_VERDICTS = {
    **dict.fromkeys(("true", "yes", "y", "1", "1_0", "pass", "passed", "ok", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0_0", "fail", "failed", "falsch", "faux", "falso"), False),
}
_TEXTS = ("input", "output", "expected", "error")
_EVIDENCE = ("evidence", "reason", "explanation", "comment", "note", "notes")
_ALWAYS_LABELS = ("version", "commit", "model", "arm", "grader", "prompt_version")  # Even if they look like numbers.
_OWN_COLUMNS = ("case", "passed", "score", "date", "subject", "rubric")
_JSON_START = re.compile(r"(?:\s|```\w*|//.*)*+(?:\{|\[[{\s])")
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}([,.'\s])\d{3}(?:\2\d{3})*)(?!\2)[.,](\d+)")  # 1,234.5 or 1 234,5
_TOTALS = ("total", "totals", "sum", "mean", "average")
_LONGEST_LABEL = 80
_MOST_TITLES = 12
_NOT_A_TABLE = (
    "It has a “case” column, but no “passed”, no “score”, and none of the criteria of this project's rubrics. "
    "Add one of those columns, or upload the rubric's *.rubric.yaml with it."
)


class NoTable(Exception):
    """The file only looked like a table of cases, and may be a report."""


def read(file: File, rubrics: RubricSet) -> tuple[Results, list[Row]]:
    """Return the results, and each row that was read, with its values as they were understood."""
    bounds.check(limits.REPORT_BYTES, file.size)
    decoded = Decoded(file.read())
    text = unfenced(normal(decoded.text))
    is_json = bool(_JSON_START.match(text))
    results = Results("table")
    rows = list(_json_rows(text) if is_json else _delimited_rows(text))
    columns = {name: None for _, row in rows if isinstance(row, dict) for name in row}
    if "case" not in columns or columns.keys() & {"scores", "dimensions", "session"}:
        raise NoTable
    if decoded.unreadable:
        raise decoded.unreadable
    results.rubric = _rubric_of(list(columns), [row for _, row in rows if isinstance(row, dict)], rubrics)
    if not (results.rubric or columns.keys() & {"passed", "score"}):
        raise NoTable if is_json and len(rows) == 1 else NotAReport(_NOT_A_TABLE)
    results.notes += filter(None, [decoded.note])
    kinds = {name: _kind(name, [row.get(name) for _, row in rows if isinstance(row, dict)]) for name in columns}
    if not is_json and _is_total(rows[-1][1]):
        results.notes.append(f"Line {rows.pop()[0]} was taken for the table's totals, and not for a case.")
    understood = []
    for line, row in rows:
        try:
            if isinstance(row, Refusal):
                raise row
            case = _case(row, kinds, results.rubric)
            understood.append(_as_row(case))
            results.add(case)
        except Refusal as refusal:
            results.leave_out(f"Line {line} was left out. {refusal.cause}")
    return results, understood


def why_no_table(text: str) -> Refusal | None:
    """Return what a text lacks, if it begins like a table of cases."""
    first, _, rest = normal(text).strip().partition("\n")
    _, header = _as_header(first)
    if "case" in header and not slug(rest):
        return Refusal("It has a header, but no rows. Check that the results were saved.")
    if "case" not in header and {"passed", "score"} & set(header):
        return Refusal("It has no “case” column. Give that name to the column that says which task each row tried.")
    return None


def _is_total(row: Row | Refusal) -> bool:
    """Say whether a last row sums up the others. A case of that name would have a verdict."""
    return (
        isinstance(row, dict) and slug(row.get("case", "")) in _TOTALS and slug(row.get("passed", "")) not in _VERDICTS
    )


def _as_row(case: Case) -> Row:
    own = {"case": case.name, "subject": case.suite, "date": case.date and case.date.isoformat()}
    verdict = {"passed": case.passed, "score": case.score, "evidence": "".join(c.evidence for c in case.checks)}
    scores = {key: score.value for key, score in case.scores.items()}
    return filled(**(own | verdict | scores | case.labels | case.metrics | case.texts))


def _json_rows(text: str) -> Iterator[tuple[int, Row | Refusal]]:
    for fragment in loose_json.fragments(text):
        if fragment.refusal:
            yield fragment.refusal.line or fragment.line, fragment.refusal
            continue
        for entry in fragment.value if isinstance(fragment.value, list) else [fragment.value]:
            if not isinstance(entry, loose_json.Object):
                yield fragment.line, Refusal("It is not a JSON object.")
                continue
            row = {slug(name): value for name, value in entry.items()}
            for group in ("labels", "metrics"):
                if isinstance(row.get(group), dict):
                    row = {slug(name): value for name, value in row.pop(group).items()} | row
            yield entry.line, row


def _delimited_rows(text: str) -> Iterator[tuple[int, Row | Refusal]]:
    lines = text.split("\n")
    for start, line in enumerate(lines[:_MOST_TITLES]):
        mark, header = _as_header(line)
        if "case" in header:
            yield from _rows_under("\n".join(lines[start:]), mark, start)
            return


def _as_header(line: str) -> tuple[str, list[str]]:
    """Return the mark between a line's cells, and the columns that they name. A line of one cell names none."""
    mark = max(",;\t|", key=line.count)
    return mark, [slug(cell) for cell in line.split(mark)] if mark in line else []


def _rows_under(text: str, mark: str, lines_before: int) -> Iterator[tuple[int, Row | Refusal]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True, strict=mark != "\t")
    try:
        header = [slug(cell) for cell in next(reader)]
        if repeated := [name for name in header if name and header.count(name) > 1]:
            raise Refusal(f"Two columns are named {quote(repeated[0])}. Rename one.", lines_before + 1)
        line = lines_before + reader.line_num + 1
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells[len(header) :]):
                yield (
                    line,
                    Refusal(
                        f"It has more cells than the header's {len(header)}. Put quotes round text with a “{mark}”."
                    ),
                )
            elif any(cell.strip("-: ") for cell in cells) and [slug(cell) for cell in cells] != header:
                named = [name or f"column_{place}" for place, name in enumerate(header, 1)]
                yield line, dict(zip(named, cells, strict=False))
            line = lines_before + reader.line_num + 1
    except csv.Error:
        cause = "A quotation mark is out of place, or is never closed. Double each one inside a quoted cell."
        raise Refusal(cause, lines_before + reader.line_num) from None


def _rubric_of(columns: list[str], rows: list[Row], rubrics: RubricSet) -> OwnRubric | None:
    """Return the rubric that the table names, or else the one with the most of its criteria among the columns."""
    named = {text_from(row.get("rubric")).lower() for row in rows} - {"", "checks"}
    if len(named) > 1:
        raise Refusal("Its “rubric” column names several rubrics. Send a table for each.")
    if named:
        return own_rubric(named.pop()[:40], rubrics)
    fits = []
    for rubric in rubrics.values():
        found = {criterion_named(name, rubric.criteria) for name in columns} - {None}
        # Beside “passed” or “score”, a column that shares a criterion's name may be a mere metric.
        needed = len(rubric.criteria) if {"passed", "score"} & set(columns) else len(rubric.criteria) / 2
        if isinstance(rubric, OwnRubric) and len(found) >= needed:
            fits.append(((len(found), len(found) - len(rubric.criteria)), rubric))
    best = [rubric for fit, rubric in fits if fit == max(fit for fit, _ in fits)]
    if len(best) > 1:
        both = " and ".join(rubric.key for rubric in best)
        raise Refusal(f"Its columns fit the rubrics {both} alike. Add a “rubric” column that names one.")
    return best[0] if best else None


def _number(cell: Any) -> float | None:
    """Return the number in a cell, which may have a currency sign, a percent sign or an exponent."""
    if isinstance(cell, str) and re.fullmatch(r"[-+]?\d+(?:[.,]\d+)?[eE][-+]?\d{1,2}", cell):
        cell = Decimal(cell.replace(",", "."))
    is_percent = isinstance(cell, str) and cell.endswith("%")
    if isinstance(cell, str):
        cell = cell.strip("$% ")
        if grouped := _GROUPED.fullmatch(cell):
            cell = f"{grouped[1].replace(grouped[2], '')}.{grouped[3]}"
    number = values.count(cell)
    if type(number) not in (int, float) or abs(number) > 1e18:
        return None
    return float(Decimal(str(number)) / 100) if is_percent else number


def _is_empty(cell: Any) -> bool:
    return cell is None or (
        isinstance(cell, str) and (cell in ("", "-", "–") or (bool(slug(cell)) and values.is_nothing(cell)))
    )


def _kind(name: str, cells: list[Any]) -> str:
    """Return what a column holds, so that all of its cells are read alike."""
    cells = [cell for cell in cells if not _is_empty(cell)]
    if name in _ALWAYS_LABELS:
        return "label"
    if name in (*_TEXTS, *_EVIDENCE):
        return "text"
    if 2 * sum(_number(cell) is not None for cell in cells) > len(cells):
        return "metric"
    is_short = all(len(str(cell)) <= _LONGEST_LABEL and "\n" not in str(cell) for cell in cells)
    return "label" if is_short and len(name) <= 40 and not any(isinstance(c, dict | list) for c in cells) else "text"


def _written(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(cell) if isinstance(cell, str | Decimal) else text_from(values.plain(cell))


def _case(row: Row, kinds: dict[str, str], rubric: OwnRubric | None) -> Case:
    if row.get("case") in (None, ""):
        raise Refusal("Its case is empty.")
    case = Case(_written(row["case"]), suite=_written(row.get("subject")))
    if not _is_empty(row.get("date")):
        case.date = parse_typed_date(_written(row["date"]))
    case.scores = {criterion.key: Score(None) for criterion in rubric.criteria} if rubric else {}
    for name, cell in row.items():
        criterion = criterion_named(name, rubric.criteria) if rubric else None
        if rubric and criterion:
            case.scores[criterion.key] = Score(values.score(cell, criterion.label, scale=rubric.scale))
        elif _is_empty(cell) or (name in _OWN_COLUMNS and not (rubric and name in ("passed", "score"))):
            continue
        elif kinds[name] == "metric" and _number(cell) is not None:
            case.metrics[name] = _number(cell)
        elif kinds[name] == "label":
            case.labels[name] = _written(cell)
        else:
            case.texts[name] = _written(cell)
    if not rubric:
        _add_verdict(case, row)
    return case


def _add_verdict(case: Case, row: Row) -> None:
    if not _is_empty(cell := row.get("passed")):
        case.passed = _VERDICTS.get(slug(_written(cell)), values.status(cell))
        if case.passed is None:
            raise Refusal(f"“passed” is {quote(_written(cell))}, but must be true or false.")
    if not _is_empty(cell := row.get("score")):
        case.score = _number(cell)
        if case.score is None or not 0 <= case.score <= 1:
            advice = "For another scale, define a rubric."
            raise Refusal(f"“score” is {quote(_written(cell))}, but must be a number from 0 to 1. {advice}")
    if case.passed is not None or case.score is not None:
        evidence = " ".join(case.texts.pop(name) for name in _EVIDENCE if name in case.texts)
        case.checks = [Check("Result", case.score == 1 if case.passed is None else case.passed, evidence, case.score)]
