"""The rows of criterion scores in a Markdown report: a table, or failing that a list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from evaluations.core.errors import Refusal, quote
from evaluations.readers.fields.extras import extra_lines, is_extra_name
from evaluations.readers.fields.scores import COLUMNS, TOTAL, Row, criterion_named, known
from evaluations.readers.markdown.lines import Line
from evaluations.rubrics import Criterion
from evaluations.text.slugs import label_key

_SCORE_HEADING = re.compile("score|rating|value", re.I)
_SCALE = re.compile(r"(?:/|out of|\b[01] ?[-–] ?|max\.? )\s*(\d+)|(%)", re.I)
_LISTED = re.compile(
    r"(?P<label>[^:=]{3,60}?(?:\([^()]{1,20}\))?)[\s*_]{0,30}(?:[:=—–]|\s-\s|\s)[\s*_]{0,30}"
    r"(?P<value>-?\d{1,3}(?:[.,]\d+)?(?: ?(?:/|out of) ?\d+|(?=[*_]*(?:$| [-–—(]|  )))|N/A)(?P<rest>.*)",
    re.I,
)
_NUMBER_CELL = re.compile(r"\W{0,5}\d{1,3}(?:[.,]\d{1,3})?(?: ?/ ?10)?\W{0,5}")
_STATUS = re.compile(r"[\W_]*(PASS|FAIL)(?:ED)?\b\**\)?|.*\W(PASS|FAIL)\W*$")


def score_rows(lines: list[Line], criteria: Sequence[Criterion]) -> list[Row]:
    return table_rows(lines, criteria) or _list_rows(lines, criteria)


def has_all(lines: list[Line], criteria: Sequence[Criterion]) -> bool:
    """Return whether every criterion has a row. That tells a report pasted without its title."""
    return known(score_rows(lines, criteria), criteria) == len(criteria)


def table_rows(lines: list[Line], criteria: Sequence[Criterion]) -> list[Row]:
    """Return the rows of the score tables among these lines, with columns found by their headings."""
    rows: list[Row] = []
    columns: tuple[str, ...] = ()
    for head, *body in _tables(lines, criteria):
        roles = _roles(head)
        table = _join_wrapped([_row(line, roles) for line in body])
        # Extra criteria may have a table of their own, laid out as the first is.
        adds_extras = bool(body) and head.cells == columns and all(map(_has_number, table))
        if known(table, criteria) or adds_extras:
            columns = head.cells
            _check_scale(head, roles)
            _check_last_row(head, body[-1], lines)
            rows += table
    # A row that lost a pipe still holds its score.
    broken = [line for line in lines[:-1] if rows and len(line.cells) == 1]
    return sorted([*rows, *_listed(broken, criteria)], key=lambda row: row.line)


def is_table_head(line: Line) -> bool:
    if not _SCORE_HEADING.search(line.text[:1000]):
        return False
    keys = {label_key(cell) for cell in line.cells}
    return not keys.isdisjoint(COLUMNS["label"]) and not keys.isdisjoint(COLUMNS["value"])


def _tables(lines: list[Line], criteria: Sequence[Criterion]) -> list[list[Line]]:
    tables: list[list[Line]] = []
    table: list[Line] = []
    for line in lines:
        if line.cells and is_table_head(line):
            tables.append(table := [line])
        elif table and len(line.cells) > 1 and not _is_field(line):
            adjoins = line.number <= table[-1].number + (2 if len(table) == 1 or line.text[0] in "│┃" else 1)
            # A blank line or a wrapped cell may part two rows of one table.
            table = table if adjoins or _is_score_row(line, table[0], criteria) else []
            if table:
                table.append(line)
        elif line.heading:
            table = []
    return tables


def _is_score_row(line: Line, head: Line, criteria: Sequence[Criterion]) -> bool:
    row = _row(line, _roles(head))
    is_extra = len(line.cells) == len(head.cells) and _has_number(row)
    return row.is_total or is_extra or bool(criterion_named(row.label, criteria))


def _has_number(row: Row) -> bool:
    return bool(_NUMBER_CELL.fullmatch(row.value or ""))


def _is_field(line: Line) -> bool:
    return line.text[0] not in "|│┃" and bool(line.value) and bool(TOTAL.fullmatch(line.key))


def _roles(head: Line) -> list[str]:
    keys = [label_key(cell) for cell in head.cells]
    roles = [""] * len(keys)
    for role, names in COLUMNS.items():
        if name := next((name for name in names if name in keys), None):
            roles[keys.index(name)] = role
    return roles


def _row(line: Line, roles: list[str]) -> Row:
    cells = list(line.cells)
    if len(cells) > len(roles) and "evidence" in roles:  # Bare pipes in the evidence.
        start = roles.index("evidence")
        end = start + len(cells) - len(roles) + 1
        cells[start:end] = [" | ".join(cells[start:end])]
    named = {role: cell for role, cell in zip(roles, cells, strict=False) if role}
    if "evidence" not in roles:  # Its column has a heading of the judge's own.
        others = [cell for role, cell in zip(roles, cells, strict=False) if not role and re.search(r"[^\W\d]{3}", cell)]
        named["evidence"] = max(others, key=len, default="")
    return Row(line.number, **named)


def _join_wrapped(rows: list[Row]) -> list[Row]:
    # A terminal wraps long evidence onto rows with no label.
    groups: list[list[Row]] = []
    for row in rows:
        if groups and not row.label and not row.value:
            groups[-1].append(row)
        else:
            groups.append([row])
    return [replace(g[0], evidence=" ".join(filter(None, (row.evidence for row in g)))) for g in groups]


def _check_scale(head: Line, roles: list[str]) -> None:
    heading = head.cells[roles.index("value")]
    if (scale := _SCALE.search(heading[:100])) and scale[1] != "10":
        raise Refusal(f"The column is headed {quote(heading)}, but scores are out of 10. Convert them.", head.number)


def _check_last_row(head: Line, last: Line, lines: list[Line]) -> None:
    if last is lines[-1] and head.text[-1] == "|" and last.text[-1] != "|":
        raise Refusal("The file is cut off in the middle of the score table. Send the whole report.", last.number)


def _list_rows(lines: list[Line], criteria: Sequence[Criterion]) -> list[Row]:
    rows = list(_listed(lines, criteria))
    if known(rows, criteria) <= 2:
        return []
    for line in extra_lines(lines, {row.line for row in rows}):
        match = _LISTED.fullmatch(line.text[:5000])
        if match and is_extra_name(match["label"]):
            rows.append(row_with_remark(line.number, match["label"], match["value"], match["rest"]))
    return sorted(rows, key=lambda row: row.line)


def _listed(lines: list[Line], criteria: Sequence[Criterion]) -> Iterator[Row]:
    labels = tuple(label_key(name)[:5] for c in criteria for name in (c.label, *c.aliases))
    for line in lines:
        match = _LISTED.fullmatch(line.text) if line.key.startswith(labels) and len(line.text) < 5000 else None
        if match and criterion_named(match["label"], criteria):
            yield row_with_remark(line.number, match["label"], match["value"], match["rest"])


def row_with_remark(line: int, label: str, value: str, remark: str) -> Row:
    """Return a row from a score followed by its PASS or FAIL, its evidence, or both."""
    status = _STATUS.match(remark)
    if status:
        remark = remark[status.end() :] if status[1] else remark[: status.start(2)].rstrip(" (*✅❌")
    return Row(line, label, value, None, status and (status[1] or status[2]), remark.strip(" ,;:|*—–-·•"))


def check_whole(rows: list[Row], lines: list[Line], criteria: Sequence[Criterion]) -> None:
    """Refuse a report that stops inside its scores, which would otherwise pass for partly scored."""
    if not rows or rows[-1].is_total or known(rows, criteria) == len(criteria):
        return
    stub = lines[-1].text.startswith("|") and lines[-1].number == rows[-1].line + 1
    if rows[-1].line == lines[-1].number or stub:
        cause = f"The report is cut off: its scores stop after {known(rows, criteria)} of {len(criteria)} criteria."
        raise Refusal(f"{cause} Send the whole report.", lines[-1].number)
