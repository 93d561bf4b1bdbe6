"""What requests may hold. Nothing that a database would choke on gets past here."""

import json
from collections.abc import Iterable
from datetime import date, datetime
from typing import Annotated, Any, NoReturn

from django.forms import BaseForm
from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict
from ninja.parser import Parser
from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema
from pydantic_core import core_schema

from dashboards.api.common.errors import invalid
from evaluations.core.labels import LONGEST_CASE, parse_labels, tidy_case
from evaluations.core.storable import storable
from evaluations.readers.fields.dates import parse_typed_date

Id = Annotated[int, Field(ge=0, le=2**62)]
Words = Annotated[str, Field(max_length=1000)]
Case = Annotated[str, Field(max_length=LONGEST_CASE)]
Day = Annotated[date, Field(ge=date(1901, 1, 1), le=date(2999, 12, 31))]


def one_of(values: Iterable[Any]) -> GetPydanticSchema:
    """Like `Literal`, for values that are listed elsewhere."""
    choices = [str(value) if isinstance(value, str) else value for value in values]
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(choices))


class CleanParser(Parser):
    """NUL characters and lone surrogates become U+FFFD, as they do in reports."""

    def parse_body(self, request: HttpRequest) -> Any:
        return cleaned(json.loads(request.body, parse_constant=_no_constant))

    def parse_querydict(self, data: "MultiValueDict[str, Any]", list_fields: list[str], request: HttpRequest) -> Any:
        # An empty value, as from a script's unset variable, is the same as none.
        values = super().parse_querydict(data, list_fields, request)
        return cleaned({name: value for name, value in values.items() if value not in ("", [""])})


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [cleaned(item) for item in value]
    return storable(value) if isinstance(value, str) else value


class Body(BaseModel):
    """A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Page(BaseModel):
    limit: int = Field(50, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)


class Stamp(BaseModel):
    """What an upload or an evaluation puts on its runs."""

    label: list[str] = Field([], max_length=100, description="KEY=VALUE. Repeat it for more.")
    subject: str = Field("", max_length=500)
    case: Case = ""
    at: str = Field("", max_length=100, description="The runs' time, such as 2026-04-20T09:14:05Z.")

    def fields(self) -> dict[str, Any]:
        about = {"subject": self.subject.strip(), "case": tidy_case(self.case)}
        return {"labels": parse_labels(self.label), **about, "at": time_of(self.at)}


def time_of(text: str | None) -> datetime | None:
    return parse_typed_date(text) if text and text.strip() else None


def checked(form: BaseForm, names: dict[str, str] | None = None) -> dict[str, Any]:
    """Return a form's cleaned values. A page's own form judges the values. `names` are the API's for its fields, where
    they differ.
    """
    if not form.is_valid():
        named = {"__all__": "body", **(names or {})}
        raise invalid([(named.get(name, name), str(errors[0])) for name, errors in form.errors.items()])
    return form.cleaned_data
