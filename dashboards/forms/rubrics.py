import re
from typing import Any

import yaml
from django import forms

from evaluations.core.errors import Refusal
from evaluations.readers.own.definition import read_definition
from evaluations.rubrics.own import Definition

_SPARE_ROWS = 3
_MOST_ROWS = 50
_ROW = ("name", "weight", "pass", "lower_is_better", "description")


class RubricForm(forms.Form):
    """The fields of a *.rubric.yaml. That file's reader checks them, so that the two never disagree."""

    rubric = forms.CharField(label="Key", help_text="A short name such as support. Reports name it in “rubric”.")
    title = forms.CharField(required=False)
    description = forms.CharField(required=False, help_text="What is graded. A model judge is told this.")
    lowest = forms.CharField(label="Lowest score", initial="0")
    highest = forms.CharField(label="Highest score", initial="10")
    bands = forms.CharField(
        required=False, help_text="Each with its floor, such as SEND: 8, EDIT: 5, REWRITE: 0. Empty is PASS or FAIL."
    )
    failing = forms.CharField(required=False, label="Bands that fail a gate", help_text="Empty is the lowest band.")

    def __init__(self, data: Any, start: Definition | None, taken: list[str]) -> None:
        super().__init__(data, initial=_initial(start) if start else None)
        self.definition: Definition = {}
        self._start, self._taken = start, taken
        self.fields["rubric"].disabled = start is not None
        typed = [place for place in range(_MOST_ROWS) if data and data.get(f"name-{place}")]
        used = max(len(start["criteria"]) if start else 1, max(typed, default=0) + 1)
        self._places = range(min(used + _SPARE_ROWS, _MOST_ROWS))
        for place in self._places:
            self.fields[f"name-{place}"] = forms.CharField(required=False, label="Criterion")
            self.fields[f"weight-{place}"] = forms.CharField(required=False, label="Weight")
            self.fields[f"pass-{place}"] = forms.CharField(required=False, label="Pass mark")
            self.fields[f"lower_is_better-{place}"] = forms.BooleanField(required=False, label="Lower is better")
            self.fields[f"description-{place}"] = forms.CharField(required=False, label="What a judge should ask")

    def rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{name}-{place}"] for name in _ROW] for place in self._places]

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.definition = read_definition(yaml.safe_dump(self._stated(), sort_keys=False))
        except Refusal as refusal:
            raise forms.ValidationError(refusal.cause) from None
        if self._start is None and self.definition["rubric"] in self._taken:
            self.add_error("rubric", "There is a rubric with this key. Change that one, or choose another key.")

    def _stated(self) -> dict[str, Any]:
        data = self.cleaned_data
        rows = [{name: data[f"{name}-{place}"] for name in _ROW} for place in self._places]
        bands = {}
        for band in filter(str.strip, re.split(r",(?!\d)|;", data["bands"])):
            name, _, floor = band.replace("=", ":").rpartition(":")
            if not name.strip() or name.strip() in bands:
                raise Refusal("Write each band once, with its floor, such as SEND: 8, EDIT: 5, REWRITE: 0.")
            bands[name.strip()] = floor.strip()
        failing = [name.strip() for name in data["failing"].split(",") if name.strip()]
        fails_none = self._start is not None and not self._start["failing"]  # Only a file can say that.
        return {
            **{name: data[name] for name in ("rubric", "title", "description")},
            "scale": [data["lowest"], data["highest"]],
            "criteria": [row for row in rows if any(row.values())],
            "bands": bands or None,
            "failing": failing or ([] if fails_none else None),
        }


def _initial(start: Definition) -> dict[str, Any]:
    bands = sorted(start["bands"].items(), key=lambda band: -band[1])
    initial = start | {
        "lowest": start["scale"][0],
        "highest": start["scale"][1],
        "bands": ", ".join(f"{name}: {floor:g}" for name, floor in bands),
        "failing": ", ".join(start["failing"]) if bands else "",
    }
    for place, criterion in enumerate(start["criteria"]):
        initial |= {f"{name}-{place}": criterion[name] for name in _ROW}
    return initial
