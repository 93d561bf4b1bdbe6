"""Times and untrusted text, as they are printed. No Django."""

import re
from datetime import UTC, datetime, time

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def timestamp(moment: datetime) -> str:
    """Format a moment to the second, keeping the microsecond that tells a time at midnight from a bare date."""
    moment = moment.astimezone(UTC)
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ" if moment.time() == time(microsecond=1) else "%Y-%m-%dT%H:%M:%SZ")


def printable(text: str) -> str:
    """Control characters spelled out, so that a terminal shows them instead of obeying them."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """Join a text's lines. For a line of its own, where a line break could pass for the command's next message."""
    return printable(text).replace("\n", "\\n")
