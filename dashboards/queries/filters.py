"""Which runs a page is about. Filters live in the URL."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.db.models import Count, Max, QuerySet
from django.http import QueryDict

from dashboards import times
from dashboards.queries.counts import series_counts
from dashboards.queries.finding.labels import label_choices
from dashboards.queries.finding.matching import of_run, words_in
from evaluations.core.labels import case_key
from evaluations.core.report import REPORTED, judge_title
from evaluations.models import Project, Revision, Run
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
    batch = forms.CharField(required=False)
    upload = forms.IntegerField(required=False, min_value=0, max_value=2**62)

    def __init__(self, data: QueryDict | dict[str, Any], prefix: str | None = None) -> None:
        super().__init__(data, prefix=prefix)
        self.is_valid()  # A value that is not valid is shown as an error and left out.
        self.chosen = {key: value for key, value in self.cleaned_data.items() if value not in (None, "")}

    @property
    def picks_cases(self) -> bool:
        """Return whether it chooses among a suite's cases, so that a list should show each."""
        return bool(self.chosen.keys() & {"batch", "q", "case", "band", "audit"})

    def apply(self, runs: QuerySet[Run]) -> QuerySet[Run]:
        chosen = self.chosen
        columns = ("rubric", "judge", "band", "subject", "domain", "batch")
        runs = runs.filter(**{key: value for key, value in chosen.items() if key in columns})
        for word in words_in(chosen.get("q", "")):
            runs = runs.filter(of_run(word))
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
    return {
        "subject": [(value, value) for value in _first(subject for subject, _ in pairs)],
        "case": case_choices(runs),
        "domain": [(value, value) for value in _first(domain for _, domain in pairs)],
        "label": label_choices(runs),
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
    """One rubric as one judge scored it. Different judges never share a line, and nor do other tools' suites."""

    project: Project
    rubric: Rubric
    judge: str
    count: int = 0  # Excluded runs too.
    suite: str | None = None
    with_baselines: bool = False  # The arms that lack what is tested would blur a suite's level, and its changes.

    @classmethod
    def of(cls, run: Run) -> "Series":
        rubric = run.project.rubric(run.rubric)
        return cls(run.project, rubric, run.judge, suite=run.subject if rubric.grades == "case" else None)

    @property
    def title(self) -> str:
        return self.what if self.suite is not None else f"{self.what} · {judge_title(self.judge)}"

    @property
    def what(self) -> str:
        """Return what is scored, whoever the judge: the rubric, and the suite if it has one."""
        return " · ".join(filter(None, (self.rubric.title, self.suite)))

    @property
    def key(self) -> dict[str, str]:
        return {"rubric": self.rubric.key, "judge": self.judge}

    @property
    def query(self) -> str:
        query = QueryDict(mutable=True)
        query.update(self.key | ({"subject": self.suite} if self.suite else {}))
        return query.urlencode()

    @property
    def runs(self) -> QuerySet[Run]:
        runs = self.project.runs.filter(excluded=False, **self.key)
        if self.suite is None:
            return runs
        return runs.filter(subject=self.suite, **{} if self.with_baselines else {"is_baseline": False})

    def asked_about(self, labels: Iterable[str]) -> "Series":
        """Return the series with its baseline arms, if any of these labels, or their keys, is an arm."""
        has_arm = any(label.partition("=")[0].strip() == "arm" for label in labels)
        return replace(self, with_baselines=True) if has_arm else self

    def narrowed(self, filters: RunFilter) -> QuerySet[Run]:
        """Return the series' runs that pass the filters."""
        given = self.key | {"subject": self.suite}
        runs = self.asked_about([filters.chosen.get("label", "")]).runs
        return RunFilter({k: v for k, v in filters.chosen.items() if given.get(k) != v}).apply(runs)

    def is_whole(self, runs: QuerySet[Run]) -> bool:
        """Return whether `runs` is the series with no further filter."""
        return runs.query.where == self.runs.query.where


def all_series(project: Project) -> list[Series]:
    sizes = series_counts(project)
    series = []
    for (rubric, judge), count in sizes.items():
        whole = Series(project, project.rubric(rubric), judge, count)
        series += _suites(whole) if whole.rubric.grades == "case" else [whole]
    return sorted(
        series, key=lambda s: (project.rubrics.position(s.rubric.key), s.rubric.key, s.judge != REPORTED, s.judge)
    )


def _suites(whole: Series) -> list[Series]:
    """Return a series for each suite, the one that ran last first."""
    rows = whole.project.runs.filter(**whole.key).values_list("subject").annotate(Count("pk"), last=Max("occurred_at"))
    return [replace(whole, suite=suite, count=count) for suite, count, _ in rows.order_by("-last", "subject")]


def pick_series(series: list[Series], rubric: str | None, judge: str | None, suite: str | None = None) -> Series | None:
    """Return the first series that fits what was asked for."""
    fitting = [s for s in series if rubric in (None, "", s.rubric.key) and judge in (None, "", s.judge)]
    return next((s for s in fitting if suite and s.suite == suite), fitting[0] if fitting else None)
