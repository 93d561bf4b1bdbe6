"""Where each Markdown report begins, so that none runs on into the next."""

import re

from evaluations.readers import labels
from evaluations.readers.markdown.lines import Line

NARRATIVE = r"(?:deep_)?(?:research_)?session_reflection(?:_report)?"
SKILL = r"skill_evaluation(?:_(?:report|results?|summary))?"
CRITIC = (
    r"(?:output_critic(?:_(?:report|evaluation|review|results?|assessment))?"
    r"|(?:output_critic_)?re_?evaluation(?:_(?:report|results?))?)(?:_(?:round_)?\d+)?"
)
_ANY = re.compile("session_reflection|skill_evaluation|output_critic|re_?evaluation")


def stretches(lines: list[Line]) -> list[tuple[str, list[Line]]]:
    """Return the lines in runs, each with the pattern of its title, or "" if it has none."""
    titled_parts: list[tuple[str, list[Line]]] = [("", [])]
    for index, line in enumerate(lines):
        kind = _kind(line)
        if kind or (titled_parts[-1][0] and _begins_untitled(lines, index)):
            titled_parts.append((kind, []))
        titled_parts[-1][1].append(line)
    return [(kind, part) for kind, part in titled_parts if part]


def _kind(line: Line) -> str:
    if not _ANY.search(line.key) or (line.continues and line.depth and line.value):
        return ""
    return next((kind for kind in (NARRATIVE, SKILL, CRITIC) if labels.title(line, kind) is not None), "")


def _begins_untitled(lines: list[Line], index: int) -> bool:
    """Return whether a result summary or a sprint verdict begins here."""
    line = lines[index]
    if line.key == "verdict":
        return any(later.key == "source_reliability" for later in lines[index : index + 5])
    return line.key.startswith("evaluator_") and not line.bullet and line.text.startswith("EVALUATOR_")
