"""From a table or a JSON list of criteria to a rubric's scores."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from evaluations.errors import NotAReport, Refusal, quote
from evaluations.readers import values
from evaluations.readers.fields import first, prose
from evaluations.readers.loose_json import Fragment, keyed
from evaluations.readers.markdown import Line
from evaluations.readers.text import label_key
from evaluations.report import Score
from evaluations.rubrics import Criterion, Rubric

_COLUMNS = {
    "label": ("name", "dimension", "criterion", "criteria", "dimensions", "category"),
    "value": ("score", "scores", "score_10", "score_0_10", "rating", "value"),
    "weight": ("weight", "weights"),
    "status": ("result", "status", "pass_fail", "verdict"),
    "evidence": (
        *("justification", "key_evidence", "evidence", "summary", "note", "notes"),
        *("rationale", "reason", "reasoning", "comment", "comments", "explanation"),
    ),
}
_ROLES = {name: role for role, names in _COLUMNS.items() for name in names}
_TOTAL = re.compile(r"(?:weighted_|final_)?(?:overall|total|average|mean)(?:_score|_average|_weighted)?")


@dataclass(frozen=True)
class Row:
    line: int
    label: str = ""
    value: Any = None
    weight: Any = None
    status: Any = None
    evidence: Any = None

    @property
    def is_total(self) -> bool:
        return bool(_TOTAL.fullmatch(label_key(self.label)))


def criterion_named(label: str, criteria: Iterable[Criterion]) -> Criterion | None:
    def letters(text: str) -> str:
        return label_key(text).replace("_", "")

    wanted = letters(label)
    return next((c for c in criteria if wanted in map(letters, (c.label, *c.aliases))), None)


def known(rows: Iterable[Row], criteria: Sequence[Criterion]) -> int:
    """How many of these criteria the rows name."""
    return len({criterion_named(row.label, criteria) for row in rows} - {None})


def json_rows(value: Any, fragment: Fragment) -> list[Row]:
    """Rows from a list of objects, or from an object keyed by criterion."""
    if isinstance(value, dict):
        value = [{"name": key, **(v if isinstance(v, dict) else {"score": v})} for key, v in value.items()]
    rows = []
    for item in map(keyed, value if isinstance(value, list) else ()):
        cells = {role: first(item, *names) for role, names in _COLUMNS.items()}
        label = prose(cells.pop("label"))
        rows.append(Row(fragment.line_of(label), label, **cells))
    return rows


def table_rows(lines: list[Line], criteria: Sequence[Criterion]) -> list[Row]:
    """The rows of the score tables among these lines, with columns found by their headings."""
    tables: list[list[Row]] = []
    roles: list[str] = []
    last = 0
    for line in lines:
        heading = [_ROLES.get(label_key(cell), "") for cell in line.cells]
        if "label" in heading and "value" in heading:
            roles = heading
            tables.append([])
        elif roles and len(line.cells) > 1 and line.number <= last + 2 and not _is_field(line):
            tables[-1].append(_row(line, roles, line is lines[-1]))
        else:
            roles = []
        last = line.number
    return [row for table in tables if known(table, criteria) for row in table]


def _is_field(line: Line) -> bool:
    return line.text[0] not in "|│┃" and bool(line.field[1]) and bool(_TOTAL.fullmatch(line.field[0]))


def _row(line: Line, roles: list[str], is_last: bool) -> Row:
    cells = list(line.cells)
    if is_last and line.text[0] == "|" and line.text[-1] != "|" and len(cells) < len(roles):
        raise Refusal("The file is cut off in the middle of the score table.", line.number)
    if len(cells) > len(roles) and "evidence" in roles:  # Bare pipes in the evidence.
        start = roles.index("evidence")
        end = start + len(cells) - len(roles) + 1
        cells[start:end] = [" | ".join(cells[start:end])]
    named = {role: cell for role, cell in reversed(list(zip(roles, cells, strict=False))) if role}
    return Row(line.number, **named)


def check_whole(rows: list[Row], lines: list[Line], criteria: Sequence[Criterion]) -> None:
    """Refuse a report that stops inside its table, which would otherwise pass for partly scored."""
    if rows and rows[-1].line == lines[-1].number and not rows[-1].is_total and known(rows, criteria) < len(criteria):
        cause = f"The report is cut off: its table stops after {known(rows, criteria)} of {len(criteria)} criteria."
        raise Refusal(cause, rows[-1].line)


def read_scores(rows: list[Row], rubric: Rubric, variant: str = "") -> dict[str, Score]:
    criteria = rubric.criteria_of(variant)
    rows = [row for row in rows if not row.is_total]
    if known(rows, criteria) * 2 <= len({label_key(row.label) for row in rows}) or not rows:
        raise foreign(rubric)
    matched = _match(rows, criteria, rubric)
    numbers = {c: values.score(row.value, c.label, row.line) for c, row in matched.items()}
    chosen = {c.label: (row.weight, row.line) for c, row in matched.items() if rubric.judge_sets_weights}
    weights = values.shares(chosen)
    if len(weights) == len(criteria) and not any(weights.values()):
        raise Refusal("Every weight is 0, so there is no overall to compute.", rows[0].line)
    found = {
        c: Score(numbers[c], prose(row.evidence), weights.get(c.label), values.status(row.status))
        for c, row in matched.items()
    }
    return {c.key: found.get(c, Score(None)) for c in criteria}


def _match(rows: list[Row], criteria: Sequence[Criterion], rubric: Rubric) -> dict[Criterion, Row]:
    matched: dict[Criterion, Row] = {}
    for row in rows:
        criterion = criterion_named(row.label, criteria)
        if criterion is None:
            if values.is_nothing(row.value):
                continue
            expected = ", ".join(c.label for c in criteria)
            cause = f"{quote(row.label)} is not a criterion of the {rubric.key} rubric, which has {expected}."
            raise Refusal(cause, row.line)
        other = matched.setdefault(criterion, row)
        if other is not row and len({values.number(r.value, criterion.label, r.line) for r in (row, other)}) > 1:
            cause = f"{criterion.label} is scored twice, as {quote(other.value)} and {quote(row.value)}."
            raise Refusal(cause, row.line)
    return matched


def foreign(rubric: Rubric) -> NotAReport:
    return NotAReport(
        f"It has no scores for the {rubric.key} rubric's criteria, such as {rubric.criteria[0].label}. "
        "It is another tool's report, or is cut off before them."
    )
