"""From rows of criteria, in a table or in JSON, to a rubric's scores."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import Any

from evaluations.core.errors import NotAReport, Refusal, quote
from evaluations.core.report import Score
from evaluations.readers.fields import values
from evaluations.readers.fields.basics import first, prose
from evaluations.readers.loose_json import Object, keyed
from evaluations.rubrics import Criterion, Rubric
from evaluations.rubrics.base import extra_criteria, labels
from evaluations.text.slugs import label_key

# Each role's headings, the likeliest first.
COLUMNS = {
    "label": ("dimension", "criterion", "criteria", "dimensions", "name", "category"),
    "value": (
        "score",
        "scores",
        "score_10",
        "score_0_10",
        "score_1_10",
        "score_out_of_10",
        "raw_score",
        "rating",
        "value",
    ),
    "weight": ("weight", "weights", "wt"),
    "status": ("result", "status", "pass_fail", "verdict"),
    "evidence": (
        *("justification", "key_evidence", "evidence", "summary", "note", "notes"),
        *("rationale", "reason", "reasoning", "comment", "comments", "explanation"),
    ),
}
TOTAL = re.compile(r"(?:weighted_|final_)?(?:overall|total|average|mean)(?:_score|_average|_weighted)?")
_WEIGHT_IN_LABEL = re.compile(r"\((?:w(?:eight)?\W{0,3})?(\d+(?:[.,]\d+)? ?%|0[.,]\d+)(?: weight)?\)", re.I)
# A criterion's key is a column beside these, in frames and in the CSV export.
_RUN_FIELDS = ("id", "name", "rubric", "judge", "subject", "occurred_at", "band", "partial", "severity", "audit")
_MOST_ROWS = 100  # Far more than any rubric has.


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
        return bool(TOTAL.fullmatch(label_key(self.label)))


def criterion_named(label: str, criteria: Iterable[Criterion]) -> Criterion | None:
    wanted = label_key(label).replace("_", "")
    return next((c for c in criteria if wanted in _spellings(c)), None)


def extra_key(label: str) -> str:
    """Return the key of a criterion that the rubric lacks, or nothing if the label is a sentence or a number."""
    key = label_key(label).lower()
    if len(key) > 60 or key.count("_") > 5 or not re.search(r"[^\W\d_]", key) or TOTAL.fullmatch(key):
        return ""
    return f"{key}_score" if key in _RUN_FIELDS else key


@cache
def _spellings(criterion: Criterion) -> set[str]:
    return {label_key(name).replace("_", "") for name in (criterion.label, *criterion.aliases)}


def known(rows: Iterable[Row], criteria: Sequence[Criterion]) -> int:
    """Return how many of these criteria the rows name."""
    return len({criterion_named(label, criteria) for label in {row.label for row in rows}} - {None})


def json_rows(value: Any) -> list[Row]:
    """Rows from a list of objects, or from an object keyed by criterion."""
    if isinstance(value, Object):
        return [_json_row(item, key, value) for key, item in islice(value.items(), _MOST_ROWS)]
    items = value[:_MOST_ROWS] if isinstance(value, list) else []
    return [_json_row(item, "", item) for item in items if isinstance(item, Object)]


def _json_row(item: Any, label: str, holder: Object) -> Row:
    if not isinstance(item, Object):
        return Row(holder.line_of(label), label, item)
    data = keyed(item)
    cells = {role: first(data, *names) for role, names in COLUMNS.items()}
    named = prose(cells.pop("label"))
    if data.keys().isdisjoint(COLUMNS["value"]):
        # A number under some other key may be the score, and must not pass for no score.
        numbers = [key for key, v in data.items() if isinstance(v, Decimal) and key not in COLUMNS["weight"]]
        cells["value"] = f"given as “{numbers[0]}”" if numbers else None
    elif cells["value"] is not None and (scale := first(data, "max", "max_score", "out_of")) not in (None, 10, "10"):
        cells["value"] = f"{cells['value']}/{scale}"
    return Row(item.line_of("score"), label or named, **cells)


def read_scores(rows: list[Row], rubric: Rubric, variant: str = "") -> dict[str, Score]:
    criteria = rubric.criteria_of(variant)
    rows = [row for row in rows if not row.is_total]
    named = known(rows, criteria)
    if not rows or (named < len(criteria) and named * 2 <= len({label_key(row.label) for row in rows})):
        raise foreign(rubric)
    matched = _match(rows, criteria, rubric)
    numbers = {c: values.score(row.value, c.label, row.line, rubric.scale) for c, row in matched.items()}
    chosen = {c.label: (_weight(row), row.line) for c, row in matched.items() if rubric.judge_sets_weights}
    weights = values.shares(chosen)
    if all(c.label in weights for c in criteria) and not any(weights.values()):
        raise Refusal(
            "Every weight is 0, so there is no overall to compute. Correct them, or leave them out.", rows[0].line
        )
    scores = {
        c: Score(numbers[c], _evidence(row), weights.get(c.label), values.status(row.status))
        for c, row in matched.items()
    }
    # Extra criteria are sorted, so that the order of rows does not make another run.
    extras = sorted(matched.keys() - set(criteria), key=lambda criterion: criterion.key)
    return {c.key: scores.get(c, Score(None)) for c in (*criteria, *extras)}


def _weight(row: Row) -> Any:
    in_label = _WEIGHT_IN_LABEL.search(row.label[:200])
    return in_label[1] if in_label and row.weight is None else row.weight


def _evidence(row: Row) -> str:
    """Return its own cell, or else the remark in "7 — no test of the fit"."""
    remark = re.split(r"\s[-–—]\s", row.value, maxsplit=1)[1:] if isinstance(row.value, str) else []
    return prose(row.evidence) or prose(remark)


def _match(rows: list[Row], criteria: Sequence[Criterion], rubric: Rubric) -> dict[Criterion, Row]:
    matched: dict[Criterion, Row] = {}
    for row in rows:
        criterion = criterion_named(row.label, criteria)
        if criterion is None:
            if values.is_nothing(row.value):
                continue
            [criterion] = extra_criteria([checked_extra_key(row.label, criteria, rubric, row.line)], ())
        other = matched.setdefault(criterion, row)
        if (
            other is not row
            and len({values.number(r.value, criterion.label, r.line, rubric.scale) for r in (row, other)}) > 1
        ):
            both = " and ".join(quote(str(r.value)[:200]) for r in (other, row))
            cause = f"{criterion.label} is scored twice, as {both}. Keep one."
            raise Refusal(cause, row.line)
    return matched


def checked_extra_key(label: str, criteria: Sequence[Criterion], rubric: Rubric, line: int | None = None) -> str:
    """Return `extra_key`, or refuse a label that cannot name a criterion."""
    if key := extra_key(label):
        return key
    named = quote(label[:200]) if label else "A score with no name"
    raise Refusal(
        f"{named} is not a criterion of the {rubric.key} rubric, which has {labels(criteria)}. "
        "Give an extra criterion a name of a few words, or remove it.",
        line,
    )


def foreign(rubric: Rubric) -> NotAReport:
    return NotAReport(
        f"It has no scores for the {rubric.key} rubric's criteria, such as {rubric.criteria[0].label}. "
        "It is another tool's report, or is cut off before them. Compare it with docs/report-formats.md."
    )
