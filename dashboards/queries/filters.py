"""Which runs a page is about. Filters live in the URL."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import QueryDict

from dashboards import times
from dashboards.queries.counts import series_counts
from evaluations.core.labels import case_key
from evaluations.models import Label, Project, Revision, Run
from evaluations.rubrics import Rubric

_MOST_CHOICES = 300
_RUNS_FOR_CASES = 2000


class RunFilter(forms.Form):
    q = forms.CharField(required=False, label="Search")
    rubric = forms.CharField(required=False)
    judge = forms.CharField(required=False)
    band = forms.CharField(required=False)
    subject = forms.CharField(required=False)
    case = forms.CharField(required=False)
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
            named = Q(name__icontains=word) | Q(subject__icontains=word) | Q(case__icontains=word)
            runs = runs.filter(named | Q(domain__icontains=word) | labelled)
        if "case" in chosen:
            runs = runs.filter(case_key=case_key(chosen["case"]))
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
        for key, days in (("since", times.from_day), ("until", times.until_day)):
            if key in chosen and 1900 < chosen[key].year < 3000:
                runs = runs.filter(days(chosen[key]))
        return runs


def choices(project: Project, runs: QuerySet[Run]) -> dict[str, list[tuple[str, str]]]:
    """Return the values that each filter can take among these runs."""
    pairs = list(runs.order_by().values_list("subject", "domain").distinct())
    labels = Label.objects.filter(run__in=runs.values("pk")).order_by().values_list("key", "value").distinct()
    return {
        "subject": [(value, value) for value in _first(subject for subject, _ in pairs)],
        "case": case_choices(runs),
        "domain": [(value, value) for value in _first(domain for _, domain in pairs)],
        "label": [(f"{key}={value}", f"{key}: {value}") for key, value in _first(labels)],
    }


def case_choices(runs: QuerySet[Run]) -> list[tuple[str, str]]:
    """Return the cases of the latest runs. The Cases page lists them all."""
    recent = dict(runs.order_by("-occurred_at").values_list("case_key", "case")[:_RUNS_FOR_CASES])
    names = [name for name in recent.values() if name][:_MOST_CHOICES]
    return [(name, name) for name in sorted(names, key=str.casefold)]


def _first(values: Iterable[Any]) -> list[Any]:
    return heapq.nsmallest(_MOST_CHOICES, set(filter(None, values)))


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

    def narrowed(self, filters: RunFilter) -> QuerySet[Run]:
        """Return the series' runs that pass the filters."""
        return RunFilter({k: v for k, v in filters.chosen.items() if self.key.get(k) != v}).apply(self.runs)

    def is_whole(self, runs: QuerySet[Run]) -> bool:
        """Return whether `runs` is the series with no further filter."""
        return runs.query.where == self.runs.query.where


def all_series(project: Project) -> list[Series]:
    sizes = series_counts(project)
    series = [Series(project, project.rubric(rubric), judge, count) for (rubric, judge), count in sizes.items()]
    return sorted(
        series, key=lambda s: (project.rubrics.position(s.rubric.key), s.rubric.key, s.judge != "reported", s.judge)
    )


def pick_series(series: list[Series], rubric: str | None, judge: str | None) -> Series | None:
    """Return the first series that fits what was asked for."""
    fitting = (s for s in series if rubric in (None, "", s.rubric.key) and judge in (None, "", s.judge))
    return next(fitting, None)
