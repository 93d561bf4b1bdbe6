from datetime import datetime
from typing import Any

from django import forms
from django.utils import timezone

from dashboards import times
from evaluations.core.errors import Refusal
from evaluations.readers.fields.dates import parse_typed_date


class DateOrTimeField(forms.Field):
    """A date, with or without a time of day in the site's zone. A browser's own picker would insist on a time."""

    widget = forms.DateTimeInput({"placeholder": "2026-03-09 or 2026-03-09 14:30", "autocomplete": "off"})

    def prepare_value(self, value: Any) -> Any:
        return times.shown(value, "%Y-%m-%d %H:%M:%S") if isinstance(value, datetime) else value

    def to_python(self, value: Any) -> datetime | None:
        if value is None or isinstance(value, datetime):
            return value
        try:
            return parse_typed_date(value, timezone.get_current_timezone()) if value.strip() else None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal

    def has_changed(self, initial: Any, data: Any) -> bool:
        """Compare both as they are shown, which is to the second."""
        try:
            return bool(self.prepare_value(self.to_python(initial)) != self.prepare_value(self.to_python(data)))
        except forms.ValidationError:
            return True
