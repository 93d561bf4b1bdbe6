"""Pieces that the formats share."""

import json
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from evaluations.core.report import REPORTED, Report, Score
from evaluations.readers.markdown.escapes import escape
from evaluations.rubrics import BUILT_IN, Criterion


def one_line(text: object) -> str:
    return " ".join(str(text).split())


def literal(text: object) -> str:
    """Return text on one line, escaped so that Markdown shows it as it is."""
    return escape(one_line(text))


def out_of_ten(value: float | Decimal | None) -> str:
    return "N/A" if value is None else f"{value if isinstance(value, Decimal) else figure(value)}/10"


def figure(value: float | None) -> float | None:
    return int(value) if value is not None and value == int(value) else value


def stated_number(value: Decimal | None) -> float | None:
    return None if value is None else float(value) if "." in str(value) else int(value)


def pass_word(score: Score) -> str:
    return {True: "PASS", False: "FAIL", None: "-"}[score.passed]


def scores(report: Report) -> list[tuple[Criterion, Score]]:
    return [(c, report.scores.get(c.key, Score(None))) for c in BUILT_IN[report.rubric].criteria_in(report)]


def provenance(report: Report) -> dict[str, str]:
    """Return the date, the judge and the version, which the protocols leave out and Evalsite reads back."""
    date = report.date and report.date.isoformat().replace("T00:00:00+00:00", "").replace("+00:00", "Z")
    known = {"date": date, "judge": report.judge, "artifact_version": report.version}
    return {key: value for key, value in known.items() if value and value != REPORTED}


def fields(pairs: dict[str, Any], layout: str = "{}: {}") -> str:
    labelled = ((key.replace("_", " "), value) for key, value in pairs.items() if value not in (None, ""))
    return "\n".join(layout.format(key[0].upper() + key[1:], literal(value)) for key, value in labelled)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def bullets(texts: Iterable[str], *, numbered: bool = False) -> str:
    return "\n".join(f"{f'{n}.' if numbered else '-'} {paragraph(text)}" for n, text in enumerate(texts, 1))


def paragraph(text: object) -> str:
    """Return `literal` text for the start of a line, where it could also open a list, a quotation or a rule."""
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=>|[+-]+(?: |$)))", r"\1\\", literal(text))


def section(title: str, body: str) -> str:
    return f"{title}\n\n{body}" if body else ""


def blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def dump(value: dict[str, Any]) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
