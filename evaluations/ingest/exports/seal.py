"""What marks a row of an export, and shows whether it was edited."""

import json
from typing import Any

from evaluations.core.report import fingerprint

FORMAT_FIELD, FORMAT = "evalsite_export", 1

_SEALED = (
    *("rubric", "judge", "name", "subject", "occurred_at", "scores", "justifications", "reported", "previous_overall"),
    *("metrics", "reported_metrics", "bugs", "recommendations", "details", "warnings", "stated"),
)


def seal(row: dict[str, Any]) -> str:
    """Return a hash that shows whether a row was edited. Labels, case, exclusion and the recomputed do not count."""
    text = json.dumps([row.get(name) for name in _SEALED])
    return fingerprint(json.loads(text, parse_int=float))[:16]  # Tools such as jq write 8.0 as 8.
