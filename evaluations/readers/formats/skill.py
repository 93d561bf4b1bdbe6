"""Reads eval-report.md: one table for each skill. Its ranking table is no run."""

from collections.abc import Iterator

from evaluations.core.report import Report
from evaluations.readers import labels, titles
from evaluations.readers.document import Document, Outcome
from evaluations.readers.fields import values
from evaluations.readers.fields.basics import DATE_KEYS, common, filled, first, last_segment
from evaluations.readers.fields.scores import known, read_scores
from evaluations.readers.fields.tables import check_whole, has_all, is_table_head, score_rows
from evaluations.readers.markdown import lines as markdown
from evaluations.readers.markdown.lines import Line
from evaluations.rubrics.skill import SKILL


def read(document: Document) -> Iterator[Outcome]:
    if document.mentions("skill evaluation") or document.mentions("token efficiency", "anti cheating", least=2):
        yield from document.read_markdown(_parts(document), _read)


def _parts(document: Document) -> Iterator[list[Line]]:
    titled = document.titled(titles.SKILL) or [part for part in document.titled("") if has_all(part, SKILL.criteria)]
    dates: list[Line] = []
    for part in titled:
        if _names_a_skill(part[0]) or score_rows(part, SKILL.criteria):
            yield from ([skill[0], *_inherited(dates, skill), *skill[1:]] for skill in _by_heading(part))
        else:  # "# Skill Evaluation Report" above the skills' own titles.
            dates = _dates(part)


def _names_a_skill(title: Line) -> bool:
    return bool(title.heading and title.key == "skill_evaluation" and title.value)


def _dates(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.key in DATE_KEYS and line.value][:1]


def _inherited(dates: list[Line], skill: list[Line]) -> list[Line]:
    return [] if _dates(skill) or len(skill) == 1 else dates


def _by_heading(lines: list[Line]) -> list[list[Line]]:
    """Several skills under one title, each with a heading and a table of its own."""
    if sum(map(is_table_head, lines)) < 2:
        return [lines]
    sections = markdown.split(lines, lambda line: bool(line.heading) or line is lines[0])
    scored = [part for part in sections if any(map(is_table_head, part)) and score_rows(part, SKILL.criteria)]
    if len(scored) < 2 or any(known(score_rows(part, SKILL.criteria), SKILL.criteria) < 6 for part in scored[:-1]):
        return [lines]
    starts, dates = {part[0] for part in scored}, _dates(sections[0])
    return [[part[0], *_inherited(dates, part), *part[1:]] for part in markdown.split(lines, starts.__contains__)]


def _name(line: Line) -> str:
    name = labels.title(line, titles.SKILL)
    if name is None and line.heading > 1:
        name = markdown.unwrap(line.value or line.text.lstrip("0123456789. "))
    return (name or "").strip("[]")


def _read(lines: list[Line]) -> Report:
    rows = score_rows(lines, SKILL.criteria)
    check_whole(rows, lines, SKILL.criteria)
    scores = read_scores(rows, SKILL)
    head = labels.labelled(lines)
    total = next((f"{row.value or ''} | {row.status or ''}" for row in rows if row.is_total), None)
    overall = first(head, "overall", "overall_score", "average") or total
    verdict = first(head, "result", "overall_result", "verdict", "status")
    path = head.get("path", "")
    return Report(
        rubric=SKILL.key,
        scores=scores,
        name=_name(lines[0]) or head.get("skill") or last_segment(path.removesuffix("SKILL.md")),
        band=values.band_after(overall, SKILL) or values.band(verdict, SKILL),
        details=filled(path=path),
        line=lines[0].number,
        **common(head, overall),
    )
