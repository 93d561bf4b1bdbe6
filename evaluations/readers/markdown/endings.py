"""Signs that a Markdown report stops short. It has no closing bracket to miss."""

import re

from evaluations.readers.markdown.lines import Line
from evaluations.readers.phrases import is_sign_off
from evaluations.rubrics import BUILT_IN

_FENCE = re.compile(r"^[ \t]*+(?:```|~~~)[^`\n]*$", re.M)
_DANGLING = re.compile(r"(?:[,(]|\s(?:the|an?|and|or|of|to|with|that|because|than|its))$")
_RESULT_KEYS = ("overall", "overall_score", "score", "new_score", "decision", "verdict")
_HALF_A_NUMBER = re.compile(r"(?:^\W*\d+[.,]|/ ?1?|\|)$")
_SECTION = re.compile(
    r"(?:scores?|findings|bugs|issues|recommendations|strengths|weaknesses|suggestions|guidance|interpretation)$"
)
_BANDS = [band.name.upper() for rubric in BUILT_IN.values() for band in rubric.bands]


def open_fence_line(text: str) -> int | None:
    """Return the line of a code fence that is never closed."""
    start = None
    for fence in _FENCE.finditer(text):
        start = fence.start() if start is None else None
    return None if start is None else text.count("\n", 0, start) + 1


def why_cut_off(lines: list[Line], *, open_fence: int | None, ends_line: bool) -> str | None:
    """Return why the report that ends a file seems unfinished. `ends_line` says that a line break follows it."""
    last = lines[-1]
    if last.code or any(is_sign_off(line.text) for line in lines if not line.bullet):
        return None
    if 0 < last.heading < 4 and not last.value and _SECTION.search(last.key):
        return "it ends at a heading"
    if not ends_line and _is_unfinished(last):
        return "it ends in the middle of a line"
    if open_fence is not None and open_fence < lines[0].number:
        return "the code fence round it is never closed"
    return None


def _is_unfinished(line: Line) -> bool:
    text = line.text
    if line.key in _RESULT_KEYS:
        word = re.split(r"[^A-Z_]", text[-40:].upper())[-1]
        half_a_band = word and word not in _BANDS and any(band.startswith(word) for band in _BANDS)
        if half_a_band or _HALF_A_NUMBER.search(line.value[-40:]) or not line.value:
            return True
    unclosed = (text.startswith("**") and text.count("**") == 1) or text.count("`") % 2 == 1
    return unclosed or bool(_DANGLING.search(text[-20:]))
