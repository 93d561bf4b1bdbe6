"""Reads eval-report.md: one table for each skill. Its ranking table is no run."""

from collections.abc import Iterator

from evaluations.readers import markdown, values
from evaluations.readers.document import Document, Outcome, each
from evaluations.readers.fields import common, filled, labelled, last_segment
from evaluations.readers.markdown import Line
from evaluations.readers.reflect_narrative import after_score
from evaluations.readers.scores import check_whole, read_scores, table_rows
from evaluations.report import Report
from evaluations.rubrics.skill import SKILL


def read(document: Document) -> Iterator[Outcome]:
    if not document.mentions("skill evaluation", "token efficiency"):
        return
    parts = markdown.split(document.lines, _is_title)
    # "# Skill Evaluation Report" above the skills' own titles names none of them.
    parts = [part for part in parts if _name(part[0]) or table_rows(part, SKILL.criteria)]
    if not parts and len(table_rows(document.lines, SKILL.criteria)) >= len(SKILL.criteria):
        parts = [document.lines]  # Pasted without its title.
    yield from each(parts, _read, lambda part: part[0].number)


def _is_title(line: Line) -> bool:
    key = line.field[0]
    return not line.bullet and (key == "skill_evaluation" or (line.heading > 0 and key.startswith("skill_evaluation_")))


def _name(title: Line) -> str:
    if not _is_title(title):
        return ""
    dashed = title.text.replace("—", "-").replace("–", "-").partition(" - ")[2]
    return markdown.unwrap(title.field[1] or dashed).strip("[]")


def _read(lines: list[Line]) -> Report:
    rows = table_rows(lines, SKILL.criteria)
    check_whole(rows, lines, SKILL.criteria)
    scores = read_scores(rows, SKILL)
    head = labelled(lines)
    total = next((f"{row.value} {row.status or ''}" for row in rows if row.is_total), None)
    overall = head.get("overall") or head.get("overall_score") or total
    path = head.get("path", "")
    return Report(
        rubric=SKILL.key,
        scores=scores,
        name=_name(lines[0]) or head.get("skill") or last_segment(path),
        band=values.band(after_score(overall) or head.get("result"), SKILL),
        details=filled(path=path),
        line=lines[0].number,
        **common(head, overall),
    )
