"""Which runs a page is about. Filters live in the URL."""

from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from django import forms
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.http import QueryDict
from django.utils import timezone

from evaluations.models import Label, Project, Revision, Run
from evaluations.rubrics import RUBRICS, Rubric

_MOST_CHOICES = 300


class RunFilter(forms.Form):
    q = forms.CharField(required=False, label="Search")
    rubric = forms.CharField(required=False)
    judge = forms.CharField(required=False)
    band = forms.CharField(required=False)
    subject = forms.CharField(required=False)
    domain = forms.CharField(required=False)
    label = forms.CharField(required=False)
    audit = forms.CharField(required=False)
    state = forms.CharField(required=False)
    since = forms.DateField(required=False, label="From")
    until = forms.DateField(required=False, label="To")
    upload = forms.IntegerField(required=False, min_value=0, max_value=2**62)

    def __init__(self, data: QueryDict | dict[str, Any], prefix: str | None = None) -> None:
        super().__init__(data, prefix=prefix)
        self.is_valid()  # A value that is not valid is shown as an error and left out.
        self.chosen = {key: value for key, value in self.cleaned_data.items() if value not in (None, "")}

    def apply(self, runs: QuerySet[Run]) -> QuerySet[Run]:
        chosen = self.chosen
        runs = runs.filter(**{k: v for k, v in chosen.items() if k in ("rubric", "judge", "band", "subject", "domain")})
        for word in chosen.get("q", "").split()[:10]:
            labelled = Exists(Label.objects.filter(run=OuterRef("pk"), value__icontains=word))
            runs = runs.filter(
                Q(name__icontains=word) | Q(subject__icontains=word) | Q(domain__icontains=word) | labelled
            )
        if "label" in chosen:
            key, _, value = chosen["label"].partition("=")
            runs = runs.filter(labels__key=key, labels__value=value)
        if "audit" in chosen:
            any_finding = chosen["audit"] == "any"
            runs = runs.exclude(audit_codes="") if any_finding else runs.filter(audit_codes__contains=chosen["audit"])
        if "state" in chosen:
            runs = runs.filter(excluded=chosen["state"] == "excluded")
        if "upload" in chosen:
            runs = runs.filter(pk__in=Revision.objects.filter(upload=chosen["upload"]).values("run"))
        for key, lookup, clock in (("since", "gte", time.min), ("until", "lte", time.max)):
            if key in chosen and 1900 < chosen[key].year < 3000:
                edge = datetime.combine(chosen[key], clock, timezone.get_current_timezone())
                runs = runs.filter(**{f"occurred_at__{lookup}": edge})
        return runs


def choices(runs: QuerySet[Run]) -> dict[str, list[tuple[str, str]]]:
    """The values that each filter can take among these runs."""

    def distinct(field: str) -> list[tuple[str, str]]:
        values = runs.exclude(**{field: ""}).order_by(field).values_list(field, flat=True).distinct()
        return [(value, value) for value in values[:_MOST_CHOICES]]

    labels = Label.objects.filter(run__in=runs.values("pk")).order_by("key", "value").values_list("key", "value")
    return {
        "subject": distinct("subject"),
        "domain": distinct("domain"),
        "label": [(f"{key}={value}", f"{key}: {value}") for key, value in labels.distinct()[:_MOST_CHOICES]],
    }


@dataclass(frozen=True)
class Series:
    """One rubric as one judge scored it. Different judges never share a line."""

    project: Project
    rubric: Rubric
    judge: str
    count: int = 0

    @property
    def key(self) -> dict[str, str]:
        return {"rubric": self.rubric.key, "judge": self.judge}

    @property
    def query(self) -> str:
        query = QueryDict(mutable=True)
        query.update(self.key)
        return query.urlencode()

    @property
    def runs(self) -> QuerySet[Run]:
        return self.project.runs.filter(excluded=False, **self.key)


def all_series(project: Project) -> list[Series]:
    counts = project.runs.values_list("rubric", "judge").annotate(Count("pk")).order_by()
    series = [Series(project, RUBRICS[rubric], judge, count) for rubric, judge, count in counts]
    return sorted(series, key=lambda s: (list(RUBRICS).index(s.rubric.key), s.judge != "reported", s.judge))


def pick_series(series: list[Series], rubric: str | None, judge: str | None) -> Series | None:
    """The first that fits what was asked for."""
    fitting = (s for s in series if rubric in (None, "", s.rubric.key) and judge in (None, "", s.judge))
    return next(fitting, None)
