from typing import Any

from django import forms

from evaluations.core.report import Report, Score
from evaluations.rubrics import Rubric


class ManualForm(forms.Form):
    """A score and its evidence for each criterion. An empty score is unscored."""

    def __init__(
        self, rubric: Rubric, start: Report | None, weights: dict[str, float], data: Any = None, variant: str = ""
    ) -> None:
        super().__init__(data)
        self.rubric, self.criteria = rubric, rubric.criteria_of(variant)
        lowest, highest = rubric.scale.lowest, rubric.scale.highest
        for criterion in self.criteria:
            key, score = criterion.key, (start.scores if start else {}).get(criterion.key, Score(None))
            value = None if score.value is None else f"{score.value:g}"
            self.fields[key] = forms.FloatField(
                min_value=lowest, max_value=highest, required=False, initial=value, label="Score"
            )
            if rubric.pass_or_fail:
                choices = {"": "Choose", f"{highest:g}": "PASS", f"{lowest:g}": "FAIL"}
                self.fields[key] = forms.TypedChoiceField(choices=choices, coerce=float, initial=value, label="Verdict")
            self.fields[f"{key}-evidence"] = forms.CharField(
                required=False, initial=score.evidence, label="Evidence", widget=forms.Textarea({"rows": 3})
            )
            if rubric.judge_sets_weights:
                share = weights.get(key, criterion.weight / 100)
                self.fields[f"{key}-weight"] = forms.FloatField(
                    min_value=0, max_value=100, initial=f"{round(share * 100, 2):g}", label="Weight, %"
                )

    def fields_of(self, key: str) -> list[forms.BoundField]:
        return [self[name] for name in (key, f"{key}-weight", f"{key}-evidence") if name in self.fields]

    def clean(self) -> None:
        data, keys = self.cleaned_data, [criterion.key for criterion in self.criteria]
        for key in keys:
            if data.get(key) is not None and not data.get(f"{key}-evidence"):
                self.add_error(f"{key}-evidence", "A score needs its evidence.")
        if not self.errors and all(data[key] is None for key in keys):
            self.add_error(None, "Score at least one criterion.")
        if not self.errors and self.rubric.judge_sets_weights:
            total = sum(data[f"{key}-weight"] for key in keys)
            if abs(total - 100) > 0.5:
                self.add_error(None, f"The weights add up to {total:g}%. Make them add up to 100%.")

    def scores(self) -> dict[str, Score]:
        def score(key: str) -> Score:
            weight = self.cleaned_data.get(f"{key}-weight")
            evidence = " ".join(self.cleaned_data[f"{key}-evidence"].split())
            return Score(self.cleaned_data[key], evidence, None if weight is None else round(weight / 100, 6))

        return {criterion.key: score(criterion.key) for criterion in self.criteria}
