"""Finds, in a list of scores, the criteria that the judge added to the rubric's."""

import re

from evaluations.readers.fields.scores import extra_key
from evaluations.readers.markdown.lines import Line

# Numbers that stand beside the scores and grade nothing of their own.
_NOT_A_CRITERION = re.compile(
    r"(?:^|_)(?:overall|total|average|mean|median|sum|threshold|minimum|maximum|min|max|lowest|highest|verdict|decision"
    r"|iterations?|round|attempt|version|date|passed|failed|weight|previous|change)(?:_|$)"
    r"|^(?:(?:new|final|weighted)_)?score$|^(?:see|table|figure|line|step|page|section|result|status)(?:_|$)"
)
_COUNT = re.compile(r"^\W*(?:1[1-9]|[2-9]\d|\d{3})")
_OUT_OF_TEN = re.compile(r"\d ?(?:/|out of) ?10\b")


def is_extra_name(label: str) -> bool:
    """Say whether a label beside a number could name a criterion."""
    key = extra_key(label)
    return bool(key) and key.count("_") < 4 and not _NOT_A_CRITERION.search(key)


def extra_lines(lines: list[Line], score_numbers: set[int]) -> list[Line]:
    """Return the other lines of the list that holds these scores, where they are laid out as the scores are."""
    places = [index for index, line in enumerate(lines) if line.number in score_numbers]
    model = lines[places[0]]
    start, end = places[0], places[-1]
    while start > 0 and _is_in_list(lines[start - 1], model):
        start -= 1
    while end + 1 < len(lines) and _is_in_list(lines[end + 1], model):
        end += 1
    is_titled = start > 0 and lines[start - 1].key.endswith(("scores", "dimensions", "criteria"))
    extras = []
    for index in range(start, end + 1):
        line = lines[index]
        if line.number in score_numbers or _layout(line) != _layout(model):
            continue
        # A bare number may be a count, so it is a score only where it is plainly one of a list of bare scores.
        is_enclosed = is_titled if index < places[0] else index < places[-1] or line.continues
        is_bare_score = not _OUT_OF_TEN.search(model.text[:100]) and not _COUNT.search(line.value[:20])
        if _OUT_OF_TEN.search(line.text[:100]) or (is_bare_score and (model.bullet or is_enclosed)):
            extras.append(line)
    return extras


def _layout(line: Line) -> tuple[int, int, bool, bool]:
    return line.heading, line.depth, line.bullet, line.code


def _is_in_list(line: Line, model: Line) -> bool:
    if model.heading:
        return not 0 < line.heading < model.heading
    if model.bullet:
        return line.depth >= model.depth
    is_title = not line.value and not _OUT_OF_TEN.search(line.text[:100]) and line.text.endswith((":", "**"))
    return not (line.heading or line.after_break or is_title)
