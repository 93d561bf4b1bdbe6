"""Reviews a table, or all the tables of a file together."""

import re
from collections.abc import Iterator

from evaluations.core.errors import quote
from evaluations.evaluators.output.findings import Fault, Probe, Review, each, share
from evaluations.evaluators.output.source import Source
from evaluations.evaluators.output.tables import formats, totals
from evaluations.evaluators.output.tables.cells import amount, date
from evaluations.evaluators.output.tables.parsing import Table, read_tables
from evaluations.evaluators.output.tables.sums import Unchecked
from evaluations.rubrics.critic import TYPES

_MOST_NAMED = 5
_REMARKS = re.compile(r"(?i)\W*(?:notes?|comments?|remarks?|reason|explanation)\W*")
_EXPLAINS = re.compile(r"(?i)\b(?:blanks?|empty|missing|null|n/a|not (?:available|applicable|reported))\b")
_MEANINGLESS = re.compile(
    r"(?i)(?:col(?:umn)?|field|var|unnamed|untitled|header)[ _:]*\d*|[a-w]|foo|bar|te?mp|\W+(?<![#%])"
)
_ERROR = re.compile(r"#(?:REF!|DIV/0!|VALUE!|NAME\?|NUM!)")


def review(source: Source) -> Review:
    tables = [table for table in read_tables(source) if table.rows]
    if not tables:
        reason = "No table with rows was found. Give CSV, TSV, a Markdown table or a list of JSON records."
        return Review(unscored={criterion.key: reason for criterion in TYPES["data"]}, metrics={"data_rows": 0})
    sums = [totals.check(table) for table in tables]
    rows, width = sum(len(table.rows) for table in tables), sum(len(table.header) for table in tables)
    gaps = [gap for table, table_sums in zip(tables, sums, strict=True) for gap in _gaps(table, table_sums.rows)]
    blank, cells = sum(count for count, _ in gaps), sum(len(table.rows) * len(table.header) for table in tables)
    ragged = [fault for table in tables for fault in _ragged(table)]
    mixed = [fault for table in tables for column in table.columns for fault in formats.mixed(table, column)]
    headers = [fault for table in tables for fault in _headers(table)]
    probes = [
        *_accuracy(tables, sums, rows),
        Probe(
            "completeness",
            "nulls",
            "Columns with gaps",
            [fault for _, fault in gaps],
            share(blank, cells, 0.25),
            "No value is missing without a reason.",
            3,
            9,
        ),
        Probe(
            "completeness",
            "ragged_rows",
            "Ragged rows",
            ragged,
            share(len(ragged), rows, 0.25),
            f"Every row ({rows:,} in all) has the header's columns.",
            1,
            6,
        ),
        Probe(
            "format_consistency",
            "mixed_formats",
            "Mixed formats",
            mixed,
            each(mixed, 0.3),
            "Each column keeps to one unit, currency, decimal mark and date format.",
            1,
            6,
        ),
        Probe(
            "readability",
            "headers",
            "Poor headers",
            headers,
            share(len(headers), width),
            "Every column has a name of its own.",
            1,
            7,
        ),
    ]
    metrics = {"data_tables": len(tables), "data_rows": rows, "data_columns": width, "data_nulls": blank}
    metrics["data_totals_checked"] = sum(table_sums.checked for table_sums in sums)
    return Review(probes, unscored_by_totals(sums), metrics)


def totals_probe(sums: list[totals.Totals]) -> Iterator[Probe]:
    checked, wrong = (
        sum(table_sums.checked for table_sums in sums),
        [fault for table_sums in sums for fault in table_sums.faults],
    )
    caveat = _not_checked([total for table in sums for total in table.unchecked])
    if checked:
        strength = (
            f"Totals checked and found right: {checked:,}." if caveat else f"Every total adds up ({checked:,} checked)."
        )
        yield Probe("accuracy", "totals", "Wrong totals", wrong, share(len(wrong), checked, 0.5), strength, 4, 4)
    if caveat:
        yield Probe("accuracy", "unchecked_totals", "Unchecked totals", [], 1, weight=0, caveat=caveat)


def unscored_by_totals(sums: list[totals.Totals]) -> dict[str, str]:
    """Leaves Accuracy unscored, with the reason, if a total that must be a sum could not be checked."""
    needed = [total for table in sums for total in table.unchecked if total.needed]
    return {"accuracy": _not_checked(needed)} if needed else {}


def _not_checked(unchecked: list[Unchecked]) -> str:
    by_column: dict[str, str] = {}
    for total in unchecked:
        subject = f"The total of {quote(total.column)} was" if total.column else "The totals were"
        by_column.setdefault(total.column, f"{subject} not checked: at line {total.line}, {total.reason}.")
    sentences = list(by_column.values())
    rest = [f"Nor were those of {len(sentences) - _MOST_NAMED:,} more columns."] if len(sentences) > _MOST_NAMED else []
    return " ".join([*sentences[:_MOST_NAMED], *rest])


def _accuracy(tables: list[Table], sums: list[totals.Totals], rows: int) -> Iterator[Probe]:
    yield from totals_probe(sums)
    repeats = [
        fault for table, table_sums in zip(tables, sums, strict=True) for fault in _repeats(table, table_sums.rows)
    ]
    met = share(len(repeats), rows, 0.25)
    yield Probe("accuracy", "duplicates", "Duplicate rows", repeats, met, "No row is repeated.", 1, 7)
    odd = [
        fault for table, table_sums in zip(tables, sums, strict=True) for fault in _impossible(table, table_sums.rows)
    ]
    strength = "Numbers and dates are well formed; they were not compared with any source."
    yield Probe("accuracy", "bad_values", "Bad values", odd, share(len(odd), rows, 0.25), strength, 1, 7)


def _gaps(table: Table, total_rows: set[int]) -> Iterator[tuple[int, Fault]]:
    if _EXPLAINS.search(table.notes):
        return
    remarks = [column for column in table.columns if _REMARKS.fullmatch(column.name)]
    excused = total_rows | {p for column in remarks for p, cell in enumerate(column.cells) if cell not in column.blanks}
    short = {line for line, cells in table.rows if len(cells) < len(table.header)}  # Reported as ragged.
    for column in table.columns:
        if column.blanks and not _REMARKS.fullmatch(column.name):
            places = (
                place for place, cell in enumerate(column.cells) if cell in column.blanks and place not in excused
            )
            if lines := [line for place in places if (line := table.regular[place][0]) not in short]:
                detail = f"{quote(column.name)} has none in {len(lines):,} of {len(table.rows):,} rows"
                detail += f" (also line {', line '.join(map(str, lines[1:4]))})" if lines[1:] else ""
                fix = f"fill in {quote(column.name)}, or say in a note why it is empty"
                yield len(lines), Fault(lines[0], "Missing value", detail, fix, column.name)


def _ragged(table: Table) -> Iterator[Fault]:
    width = len(table.header)
    for line, cells in table.rows:
        if len(cells) != width:
            fix = f"give the row {width} cells" + (", quoting any that holds the separator" * (len(cells) > width))
            yield Fault(line, "Ragged row", f"it has {len(cells)} of the header's {width} cells", fix, cells[0])


def _repeats(table: Table, total_rows: set[int]) -> Iterator[Fault]:
    seen: dict[tuple[str, ...], int] = {}
    for place, (line, cells) in enumerate(table.regular if len(table.header) > 1 else ()):
        first = seen.setdefault(tuple(cells), place)
        if first != place and place not in total_rows:
            detail = f"it repeats line {table.regular[first][0]}"
            yield Fault(line, "Duplicate row", detail, "remove the row, or add what tells it apart", " ".join(cells))


def _impossible(table: Table, total_rows: set[int]) -> Iterator[Fault]:
    for column in table.columns:
        odd = {text: "is a spreadsheet error" for text in column.counts if _ERROR.fullmatch(text)}
        odd |= {text: "is not a day in the calendar" for text, day in column.dates.items() if not day.exists}
        if (known := column.amounts or column.dates) and not table.lists_measures:
            # Something like "<5" or "10-12" is a number that was meant so.
            words = (text for text in column.counts if text not in known and not re.search(r"\d", text))
            kind = "is not a number" if column.amounts else "is not a date"
            odd = {text: kind for text in words if text not in column.blanks} | odd
        for place, cell in enumerate(column.cells if odd else ()):
            if cell in odd and (place not in total_rows or _ERROR.fullmatch(cell)):
                detail, fix = f"{quote(cell)} in {quote(column.name)} {odd[cell]}", f"correct {quote(cell)}"
                yield Fault(table.regular[place][0], "Bad value", detail, fix, f"{column.name} {cell}")


def _headers(table: Table) -> Iterator[Fault]:
    seen = set()
    for place, name in enumerate(table.header, 1):
        number = amount(name)
        is_value = number and not number.unit and not re.fullmatch(r"(?:19|20)\d\d", name)
        if not name:
            # The corner above row labels is often left empty.
            flaw = "has no name" if place > 1 or table.columns[0].amounts else ""
        elif name.casefold() in seen:
            flaw = f"repeats the name {quote(name)}"
        elif is_value or (place == 1 and date(name)):
            flaw = f"is headed by the value {quote(name)}, so the header may be missing"
        else:
            flaw = f"is called only {quote(name)}" if _MEANINGLESS.fullmatch(name[:40]) and name != "n" else ""
        seen.add(name.casefold())
        if flaw:
            fix = f"name column {place} for what it holds"
            yield Fault(table.line, "Poor header", f"column {place} {flaw}", fix, flaw)
