"""The fields that every format has: text, lists, the date, the judge and the stated overall."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from evaluations.core.errors import BlankTemplate, Refusal, quote
from evaluations.core.report import REPORTED
from evaluations.readers.fields import values
from evaluations.readers.fields.dates import parse_typed_date
from evaluations.readers.phrases import says_none
from evaluations.rubrics import OUT_OF_TEN, Scale

DATE_KEYS = ("date", "timestamp", "evaluated_at", "evaluation_date", "created_at", "generated_at", "reflected_at")
COMMON_KEYS = (*DATE_KEYS, "judge", "artifact_version")


def first(data: Mapping[str, Any], *keys: str) -> Any:
    for key in keys:
        if key in data and data[key] not in (None, ""):
            return data[key]
    return None


def prose(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return " ".join(filter(None, map(prose, value)))
    if isinstance(value, dict):
        return json.dumps(values.plain(value), ensure_ascii=False)
    return str(value).strip()


def listed(value: Any) -> list[Any]:
    """Return a list, from a list, a lone entry, or a word for none."""
    entries = value if isinstance(value, list) else [value]
    return [entry for entry in entries if not _is_blank(entry)]


def _is_blank(entry: Any) -> bool:
    if isinstance(entry, int | Decimal):  # "bugs": 2 is a count, and describes none.
        return True
    if isinstance(entry, dict):
        return not any(entry.values())
    return says_none(entry) if isinstance(entry, str) else not entry


def texts(value: Any) -> list[str]:
    return [text for entry in listed(value) if (text := prose(entry))]


def filled(**details: Any) -> dict[str, Any]:
    return {key: value for key, value in details.items() if value not in (None, "", [], {})}


def other_fields(data: Mapping[str, Any], *read: str) -> dict[str, Any]:
    """Keys that the format does not define. They are shown, and they tell two reports apart."""
    return {k: values.plain(v) for k, v in data.items() if k not in (*read, *COMMON_KEYS) and v is not None}


def last_segment(path: str) -> str:
    return re.split(r"[/\\]", path[-1000:].rstrip("/\\ "))[-1]


def common(
    data: Mapping[str, Any], overall: Any = None, line: int | None = None, scale: Scale = OUT_OF_TEN
) -> dict[str, Any]:
    """Return the date, judge and stated overall, as arguments for `Report`."""
    judge = prose(data.get("judge"))
    # Any other judge is the model that wrote the file, and that is a reported run.
    result: dict[str, Any] = {
        "judge": judge if re.fullmatch(r"rules|manual|(?:model|agent):\S.{0,99}", judge) else REPORTED
    }
    if result["judge"] != REPORTED:
        result["version"] = prose(data.get("artifact_version"))[:64]
    if not values.is_nothing(date := first(data, *DATE_KEYS)):
        try:
            result["date"] = parse_typed_date(prose(date))
        except Refusal as refusal:
            result["unread_date"] = refusal.cause
    try:
        result["overall"] = values.number(values.before_band(overall), "The overall", line, scale)
    except BlankTemplate:
        raise
    except Refusal:
        result["warnings"] = (
            f"The stated overall, {quote(prose(overall)[:200])}, could not be read, so it was not audited.",
        )
    return result
