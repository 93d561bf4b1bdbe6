"""The base of the shapes that the readers expect. A null is a missing field, and NaN is no number."""

import math
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from evaluations.core.errors import Refusal, quote
from evaluations.core.storable import storable
from evaluations.readers.fields.dates import parse_typed_date
from evaluations.readers.results.cases import text_from


def number_from(value: Any) -> float | None:
    """Return a finite number, or None for anything else."""
    with suppress(TypeError, ValueError, OverflowError):
        number = float(value)
        if math.isfinite(number) and abs(number) < 1e18:
            return int(number) if number.is_integer() else number
    return None


def date_from(value: Any) -> datetime | None:
    with suppress(Refusal):
        return parse_typed_date(str(value))
    return None


def inner(record: Any, *keys: str) -> dict[str, Any]:
    """Return the object at these keys, or an empty one."""
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record if isinstance(record, dict) else {}


def objects(value: Any) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


Number = Annotated[Any, BeforeValidator(number_from)]
Date = Annotated[datetime | None, BeforeValidator(date_from)]
Text = Annotated[str, BeforeValidator(text_from)]


class Shape(BaseModel):
    """Takes each field in snake case or camel case."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, protected_namespaces=())

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data

    @classmethod
    def read(cls, data: Any) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = "Input should be an object" if fault["type"] == "model_type" else fault["msg"]
            place = ".".join(map(str, fault["loc"]))
            raise Refusal(storable(f"{quote(place)}: {cause}." if place else f"{cause}.")) from None
