"""Which case a run attempted."""

from typing import Any

from evaluations.core.labels import tidy_case
from evaluations.readers.fields.basics import last_segment
from evaluations.readers.fields.dates import without_dates

_NAMELESS_SESSION = "session"


def own_case(details: dict[str, Any], session_name: str = "", session: dict[str, str] | None = None) -> str:
    """Return the case that a run's own files give. `details` are its report's, and `session` its session's."""
    stated = details.get("other", {}).get("case")
    if type(stated) in (str, int) and tidy_case(str(stated)):
        return tidy_case(str(stated))
    session = session or {}
    if question := tidy_case(session.get("query") or ""):
        return question
    # A session whose files came loose is named by its id or a placeholder, and neither is a task.
    if session_name in ("", _NAMELESS_SESSION, session.get("session_id")):
        session_name = last_segment(str(details.get("directory", "")))
    return tidy_case(without_dates(session_name))
