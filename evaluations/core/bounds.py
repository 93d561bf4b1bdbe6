"""Limits on a file's structure. Size alone does not bound the memory that parsing takes."""

from evaluations.core.errors import LimitExceeded, NotAReport
from evaluations.core.limits import Limit

MARKDOWN_LINES = Limit("EVALSITE_MAX_MARKDOWN_LINES", 100_000, "{} lines of Markdown in one file")
JSON_TOKENS = Limit("EVALSITE_MAX_JSON_TOKENS", 500_000, "{} JSON keys and values in one file")
REPORTS = Limit("EVALSITE_MAX_REPORTS_PER_FILE", 10_000, "{} reports in one file")

ALL = (MARKDOWN_LINES, JSON_TOKENS, REPORTS)


class TooLarge(LimitExceeded, NotAReport):
    """Such a file is most likely data, so a search lists it as skipped, as it does one of too many bytes."""


def check(limit: Limit, amount: int) -> None:
    if amount > limit.value:
        raise TooLarge(limit.exceeded().cause)
