"""Dates as people write them. One that could mean two days is refused.

A date with no time is held as its midnight in UTC, and that moment always stands for the bare date.
A time of day that falls on that midnight, as 09:00 in Tokyo does, is held one microsecond later.
"""

import re
from datetime import UTC, datetime, time, tzinfo

from evaluations.core.errors import Refusal, quote

_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}
_DAY_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)(-?)(\d\d)\2(\d\d)(?:[T_ -](\d\d)[-:.]?(\d\d)[-:.]?(\d\d))?(?!\d)")
_STAMP_IN_NAME = re.compile(r"([-_. ]*(?<!\d)\(?\d{4}-?\d\d-?\d\d(?:[T_ -]\d\d[-:.]?\d\d(?:[-:.]?\d\d)?Z?)?(?!\d)\)?)")
_EARLIEST, _LATEST = 1971, 2200


def parse_date(text: str) -> datetime:
    """Return the moment in UTC. A time with no zone is taken as UTC, and a day as its midnight."""
    return _as_written(text, UTC).astimezone(UTC)


def parse_typed_date(text: str, zone: tzinfo = UTC) -> datetime:
    """Read a date from a person or a report. A time with no zone is in `zone`, and a date with no time stays one."""
    has_time = re.search(r"\d:\d|\dT\d|\d ?[ap]\.?m\b|^\d{10}", text, re.IGNORECASE)
    if not has_time or text.endswith("T00:00:00Z"):  # The second is how Evalsite's JSON gives a bare date.
        return parse_date(text)
    return as_time_of_day(_as_written(text, zone).astimezone(UTC))


def as_time_of_day(moment: datetime) -> datetime:
    """Keep a moment that was read off a clock from passing for a bare date."""
    return moment.replace(microsecond=1) if is_date_only(moment) else moment


def is_date_only(moment: datetime) -> bool:
    return moment.astimezone(UTC).time() == time.min


def _as_written(text: str, zone: tzinfo) -> datetime:
    plain = " ".join(text[:100].replace("*", "").replace("`", "").split())
    plain = re.sub(r"\(([A-Z]{3,4})\)|\([^()]*\)", r"\1", plain)  # A zone in brackets stays; a remark goes.
    plain = re.sub(r"(\d+) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]", r"\1-\2-\3 ", re.sub("[‐‑–]", "-", plain))
    try:
        moment = _parse(plain.strip())
        moment = moment.replace(tzinfo=moment.tzinfo or zone)
        if _EARLIEST <= moment.astimezone(UTC).year <= _LATEST:
            return moment
    except (ValueError, ArithmeticError):
        pass
    raise Refusal(f"{quote(text[:200])} is not a date that Evalsite can read. Write it like 2026-03-09.")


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

    def read(default: int, *, dayfirst: bool = False, yearfirst: bool = False) -> datetime:
        # A part that the text lacks comes from the default, so two defaults expose it.
        filler = datetime(2000 + 4 * default, default, default)  # noqa: DTZ001
        return parser.parse(text, default=filler, dayfirst=dayfirst, yearfirst=yearfirst, tzinfos=_zone)

    moment = read(1)
    if read(3) != moment:
        raise ValueError(text)
    other = moment if re.search(r"\b\d{4}[-/.]\d", text) else read(1, dayfirst=True)
    if other == moment and re.match(r"\d\d-\d\d-\d\d\b", text):
        other = read(1, yearfirst=True)
    if other != moment:
        raise Refusal(
            f"The date {quote(text)} is ambiguous: it could be {moment:%Y-%m-%d} or {other:%Y-%m-%d}. "
            "Write it in that form."
        )
    return moment


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONES:
        raise ValueError(name)  # CST and IST each name several zones.
    return _ZONES[name] * 3600


def date_in_name(name: str) -> datetime | None:
    for match in _DAY_IN_NAME.finditer(name[:1000]):
        year, _, month, day, hour, minute, second = match.groups("00")
        try:
            return parse_date(f"{year}-{month}-{day}T{hour}:{minute}:{second}")
        except Refusal:
            continue
    return None


def without_dates(name: str) -> str:
    """Return a folder's name less its ISO dates, each with its time and the mark that sets it apart."""
    pieces = re.split(_STAMP_IN_NAME, name[:1000])
    texts, stamps = pieces[::2], pieces[1::2]
    kept = texts[0]
    for stamp, text in zip(stamps, texts[1:], strict=True):
        kept += text if date_in_name(stamp) else stamp + text
    return kept if kept == name else kept.strip("-_. ")
