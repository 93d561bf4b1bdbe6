"""Bugs and recommendations from their fields, whether those came as JSON or as Markdown."""

import re
from collections.abc import Iterable
from typing import Any

from evaluations.core.report import Bug, Recommendation
from evaluations.readers.fields.basics import first, prose
from evaluations.readers.loose_json import keyed
from evaluations.readers.markdown.lines import unwrap
from evaluations.readers.phrases import says_none
from evaluations.text.slugs import slug

RECOMMENDATION_FIELDS = {
    "file": ("file", "files", "file_s", "file_to_change", "which_file_to_change", "target_file"),
    "current_behavior": ("current_behavior", "current_behaviour", "current"),
    "desired_behavior": ("desired_behavior", "desired_behaviour", "desired"),
    "metric_to_watch": ("metric_to_watch", "metrics_to_watch", "metric"),
}


def classification(text: str) -> str:
    key = re.sub(r"^not_(?:a_)?(?:pipeline_bug|session_specific)_", "", slug(text))
    if key.startswith("pipeline"):
        return "pipeline_bug"
    return "session_specific" if key.startswith(("session", "one_off", "environment")) else key[:40]


def bugs(entries: Iterable[Any]) -> tuple[Bug, ...]:
    return tuple(bug for bug in map(_bug, entries) if not says_none(bug.description))


def recommendations(entries: Iterable[Any]) -> tuple[Recommendation, ...]:
    return tuple(item for item in map(_recommendation, entries) if not says_none(item.title))


def _bug(entry: Any) -> Bug:
    data = keyed(entry)
    description = first(data, "description", "what_happened", "title", "bug", "issue", "summary", "symptom")
    return Bug(
        description=prose(description or entry),
        reproduction=unwrap(prose(first(data, "reproduction", "repro", "steps_to_reproduce"))),
        classification=classification(prose(first(data, "classification", "type"))),
        key=prose(data.get("key")),
        # A plain "id" is the report's own numbering.
        known_id=prose(first(data, "known_id", "evalsite_id")).removeprefix("#")[:40],
    )


def _recommendation(entry: Any) -> Recommendation:
    data = keyed(entry)
    parts = {field: unwrap(prose(first(data, *names))) for field, names in RECOMMENDATION_FIELDS.items()}
    title = first(data, "title", "recommendation", "action", "item", "description", "guidance")
    return Recommendation(prose(title or parts["desired_behavior"] or entry), **parts)
