"""Tells a statement from its denial, in a judge's own prose."""

import re
from collections.abc import Iterable

_CLAUSE_BREAK = re.compile(r"[.;!\n](?:\s|$)|\b(?:but|however|although|though|yet)\b", re.I)
_DENIED_BEFORE = re.compile(
    r"\b(?:no|not|never|without|zero|none|nor|free (?:of|from)|avoid(?:s|ed|ing)?|removed|replaced|moved|fixed"
    r"|instead of|rather than|previously|earlier|formerly|if|whether|(?:check|scan)(?:s|ed|ned)? for)\b|n[’']t\b",
    re.I,
)
_DENIED_AFTER = re.compile(
    r"^\W*(?:none|no|absent)\b(?:\s+\w+)?\W*$|\b(?:not|none) (?:found|present|detected|seen)\b"
    r"|(?<!be )(?<!not )(?<!not been )\b(?:removed|gone|fixed|resolved|avoided|replaced|moved)\b",
    re.I,
)
_NEW_STATEMENT = re.compile(r",\s+(?:and|so)\s|:\s|\s[-–—]\s")


def asserts(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    """Whether some clause says that the thing is there, and not that it is absent or was mended."""
    for text in texts:
        for clause in _CLAUSE_BREAK.split(text):
            if match := pattern.search(clause):
                before = _NEW_STATEMENT.split(clause[: match.start()])[-1]
                if not _DENIED_BEFORE.search(before) and not _DENIED_AFTER.search(clause[match.end() :]):
                    return True
    return False
