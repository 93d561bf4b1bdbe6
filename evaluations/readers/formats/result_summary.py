"""Reads the summary that the result evaluator shows to people."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evaluations.core.errors import Refusal
from evaluations.core.report import Report
from evaluations.readers import labels
from evaluations.readers.document import Document, Outcome
from evaluations.readers.fields import values
from evaluations.readers.fields.extras import is_extra_name
from evaluations.readers.fields.scores import Row, criterion_named, known
from evaluations.readers.fields.tables import check_whole, row_with_remark, score_rows, table_rows
from evaluations.readers.formats import result_fields
from evaluations.readers.formats.result_fields import HEAD, OVERALL, Lists, text_risk
from evaluations.readers.markdown import outline
from evaluations.readers.markdown.lines import Line
from evaluations.rubrics.result import RELIABILITIES, RESULT
from evaluations.text.slugs import slug

_VERDICTS = ("verdict", "final_verdict", "overall_verdict")
_SECTIONS = {
    "scores": r"dimension_scores|scores|dimensions",
    "risks": r"(?:key_|identified_|statistical_)?(?:risk_items|risks)(?:_identified|_found)?",
    "guidance": r"(?:top_(?:\w+_)?)?(?:revision_guidance|recommendations)|guidance|required_revisions",
    "limitations": r"(?:accepted_|stated_|known_)?limitations",
    "head": "|".join((*HEAD, *_VERDICTS, *OVERALL, "all_dimensions", "failed_dimensions")),
}
_NAMES = "|".join(c.label.replace(" ", r"[\s_-]?") for c in RESULT.criteria)
_INLINE_VALUE = (
    r"[\s*_:=(]{0,40}+(?:[—–]\s*|-\s+)?"
    r"((?:-?\d++(?:[.,\-–]\d++)?|X)(?: ?(?:/|out of) ?\d*+)?(?![\w%])|n/a|unscored)"
)
# A score opens its line, or follows a separator or another score. Elsewhere it is a number in the evidence.
_INLINE_SCORE = re.compile(
    rf"(?:^|(?<=[,;|·•\d])|(?<=PASS|FAIL)|(?<=(?:PASS|FAIL)\)))[^\w,;|]{{0,8}}({_NAMES}){_INLINE_VALUE}", re.I
)
# A criterion of the judge's own could be any words, so it must stand where only a score would.
_AFTER_SCORE = r"[)*]{0,3}(?: ?\(?(?:PASS|FAIL)\)?| \([^()]{1,200}\))?"
_INLINE_EXTRA = re.compile(
    rf"(?:{_AFTER_SCORE} ?[,;|·•])?[^\w,;|(—–]{{0,8}}(?<![\s\d]- )([A-Z][A-Za-z-]*+(?: [A-Za-z-]++){{0,3}})"
    rf"{_INLINE_VALUE}(?={_AFTER_SCORE}(?: ?[,;|·•]|\.?$| [-–—] ))"
)


def read(document: Document) -> Iterator[Outcome]:
    if document.mentions("verdict") and document.mentions(*result_fields.CUES):
        for lines in document.titled(""):
            yield from document.read_markdown(_summaries(lines), _read)


def _head_key(line: Line) -> str:
    if not line.value or line.text[0] in "\"'" or line.depth > 1:
        return ""
    if line.key in _VERDICTS:  # The working gives a verdict on the sources too.
        return "" if slug(line.value).upper().startswith(RELIABILITIES) else "verdict"
    return line.key if line.key in HEAD else ""


def _summaries(lines: list[Line]) -> Iterator[list[Line]]:
    # A summary has no title, so the next begins where one of its opening fields comes again.
    parts: list[list[Line]] = [[]]
    seen: set[str] = set()
    opener = ""
    for line in lines:
        key = _head_key(line)
        if key and (not opener or (key in (opener, "verdict") and {key, "verdict"} <= seen)):
            parts.append([])
            seen, opener = set(), key
        seen.add(key)
        parts[-1].append(line)
    if len(parts) == 1 or (len(parts) == 2 and not _score_rows(parts[1])):
        parts = [[], lines]  # The scores come before the verdict, or the fields are in a table.
    yield from filter(_is_summary, parts[1:])


def _is_summary(lines: list[Line]) -> bool:
    head = _head(lines)
    return "verdict" in head and ("source_reliability" in head or known(_score_rows(lines), RESULT.criteria) > 3)


def _head(lines: list[Line]) -> dict[str, str]:
    head_lines = [line for line in lines if _head_key(line) or line.key not in (*HEAD, *_VERDICTS)]
    head = labels.labelled(line for line in head_lines if line.text[0] not in "\"'")
    verdicts = [head[key] for key in _VERDICTS if key in head]
    return head | {"verdict": verdicts[0]} if verdicts else head


def _score_rows(lines: list[Line]) -> list[Row]:
    if rows := table_rows(lines, RESULT.criteria):
        return rows
    sections = outline.sections(lines, _SECTIONS)
    score_lines = sections.get("scores") or sections.get("head", [])
    rows = [row for line in score_lines for row in _inline_rows(line)]
    if rows and sections.get("scores"):
        depth = next(line.depth for line in score_lines if line.number == rows[0].line)
        rows = [row for line in score_lines for row in _inline_rows(line, with_extras=line.depth == depth)]
    return rows or score_rows(lines, RESULT.criteria)


def _inline_rows(line: Line, *, with_extras: bool = False) -> Iterator[Row]:
    text = line.text[:5000]
    matches = list(_INLINE_SCORE.finditer(text))[: len(RESULT.criteria) + 1]
    if with_extras:
        for position in [0, *(match.end() for match in matches)]:
            matches += _inline_extras(text, position)
        matches.sort(key=lambda match: match.start(1))
    starts = [match.start(1) if match.re is _INLINE_EXTRA else match.start() for match in matches]
    for match, end in zip(matches, [*starts[1:], len(text)], strict=False):
        remark = text[match.end() : end].lstrip(")*").removeprefix(".")
        yield row_with_remark(line.number, match[1], match[2], remark)


def _inline_extras(text: str, position: int) -> Iterator[re.Match[str]]:
    """Yield the extra criteria that follow one another from this position."""
    while match := _INLINE_EXTRA.match(text, position):
        if criterion_named(match[1], RESULT.criteria) or not is_extra_name(match[1]):
            return
        yield match
        position = match.end()


def _read(lines: list[Line]) -> Report:
    sections = outline.sections(lines, _SECTIONS)
    head = _head(outline.outside(lines, sections, "risks", "guidance", "limitations"))
    rows = _score_rows(lines)
    if not rows and result_fields.reliability(head) != "UNRELIABLE":
        raise Refusal(
            "The summary has no dimension scores; it may be cut off. Send the whole report.", lines[-1].number
        )
    if rows and not _goes_on(lines, rows[-1].line):
        check_whole(rows, [line for line in lines if line.number <= rows[-1].line], RESULT.criteria)
    lists = Lists(
        risks=_risks(sections.get("risks", [])),
        guidance=outline.entries(sections.get("guidance", [])),
        limitations=outline.entries(sections.get("limitations", [])),
    )
    return replace(result_fields.report(head, _with_status(rows, head), lists, lines[0].number, {}), prose=True)


def _goes_on(lines: list[Line], number: int) -> bool:
    """Return whether another field or section follows this line."""
    later = [line for line in lines if line.number > number]
    return bool(outline.sections(later, _SECTIONS))


def _with_status(rows: list[Row], head: dict[str, str]) -> list[Row]:
    names = re.split(r"[,;]|\band\b", re.sub(r"\([^()]*\)|[\d/.]", "", head.get("failed_dimensions", "")[:500]))
    if failed := {criterion_named(name, RESULT.criteria) for name in names} - {None}:
        passed = [criterion_named(row.label, RESULT.criteria) not in failed for row in rows]
        return [replace(row, status=row.status or status) for row, status in zip(rows, passed, strict=True)]
    everything = head.get("all_dimensions", "")
    if values.status(everything) and not re.search(r"except|but\b|apart", everything, re.I):
        return [replace(row, status=row.status or "PASS") for row in rows]
    return rows


def _risks(lines: list[Line]) -> list[dict[str, str]]:
    if len(lines) == 1 and not lines[0].bullet:  # All on the title's line.
        listed = [text_risk(part.strip()) for part in re.split(r";|(?<=[)\]]),", lines[0].text, maxsplit=50)]
        if all(risk["severity"] for risk in listed):
            return listed
    return [text_risk(text) for text in outline.entries(lines)]
