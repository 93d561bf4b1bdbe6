"""Dates as people write them. One that could mean two days is refused."""

import re
import warnings
from datetime import UTC, datetime

from evaluations.errors import Refusal, quote

_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}
_DAY_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)(-?)(\d\d)\2(\d\d)(?:[T_ -](\d\d)[-:.]?(\d\d)[-:.]?(\d\d))?(?!\d)")
_EARLIEST, _LATEST = 1971, 2200


def parse_date(text: str) -> datetime:
    """The moment in UTC. A time with no zone is taken as UTC, and a day as its midnight."""
    plain = " ".join(text[:100].replace("*", "").replace("`", "").split())
    try:
        moment = _parse(re.sub(r"(\d+)年(\d+)月(\d+)日", r"\1-\2-\3 ", plain).strip())
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
        if _EARLIEST <= moment.year <= _LATEST:
            return moment
    except (ValueError, OverflowError, Warning):
        pass
    raise Refusal(f"{quote(text)} is not a date that Evalsite can read. Write it like 2026-03-09.")


def _parse(text: str) -> datetime:
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if text.isdigit() and len(text) == 13 else 1), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_loosely(text)


def _parse_loosely(text: str) -> datetime:
    from dateutil import parser

    # In "UTC+2" people mean two hours ahead; dateutil reads the POSIX sign.
    text = re.sub(r"\b(?:UTC|GMT)\s*(?=[+-]\d)", "", text)
    zones = {name: hours * 3600 for name, hours in _ZONES.items()}

    def read(default: int, dayfirst: bool) -> datetime:
        # A part that the text lacks comes from the default, so two defaults expose it.
        filler = datetime(2000 + 4 * default, default, default)  # noqa: DTZ001
        return parser.parse(text, default=filler, dayfirst=dayfirst, tzinfos=zones)

    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        moment = read(1, False)
        if read(3, False) != moment:
            raise ValueError(text)
        other = moment if re.match(r"\d{4}", text) else read(1, True)
    if other != moment:
        raise Refusal(
            f"The date {quote(text)} is ambiguous: it could be {moment:%Y-%m-%d} or {other:%Y-%m-%d}. "
            "Write it in that form."
        )
    return moment


def date_in_name(name: str) -> datetime | None:
    for match in _DAY_IN_NAME.finditer(name):
        year, _, month, day, hour, minute, second = match.groups("00")
        try:
            return parse_date(f"{year}-{month}-{day}T{hour}:{minute}:{second}")
        except Refusal:
            continue
    return None
