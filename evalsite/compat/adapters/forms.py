"""Released form fields that have been replaced."""

from datetime import datetime

from django import forms

from evaluations.core.errors import Refusal
from evaluations.readers.fields.dates import parse_date


class TimeField(forms.DateTimeField):
    widget = forms.DateTimeInput({"type": "datetime-local", "step": 1}, format="%Y-%m-%dT%H:%M:%S")

    def validate(self, value: datetime | None) -> None:
        super().validate(value)
        try:
            if value:
                parse_date(value.isoformat())
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal
