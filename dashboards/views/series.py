"""Choosing the series that a page is about: the rubric first, and the judge second."""

from typing import Any

from django.db.models import Count
from django.http import HttpRequest

from dashboards.queries.counts import series_counts
from dashboards.queries.filters import Series, pick_series


def chosen_series(request: HttpRequest, every: list[Series], *, or_first: bool = False) -> dict[str, Any]:
    """Return the `series` that the address asks for, and what `parts/series.html` shows.

    Its `series_choice` is what the links to other pages carry, which is nothing for the usual series.
    """
    rubric, judge, suite = (request.GET.get(key, "").strip() for key in ("rubric", "judge", "subject"))
    series = pick_series(every, rubric, judge, suite) or (every[0] if every and or_first else None)
    context = offered(every, series)
    if series:
        context["series_choice"] = "" if series is every[0] else series.query
    return context


def offered(every: list[Series], series: Series | None) -> dict[str, Any]:
    # Another rubric opens with the same judge, if it has that judge.
    rubrics: dict[tuple[str, str | None], Series] = {}
    for other in every:
        if (other.rubric.key, other.suite) not in rubrics or (series and other.judge == series.judge):
            rubrics[other.rubric.key, other.suite] = other
    judges = [s for s in every if series and (s.rubric.key, s.suite) == (series.rubric.key, series.suite)]
    counted = list(zip(judges, _included(judges), strict=True))
    return {"all_series": every, "series": series, "rubric_choices": list(rubrics.values()), "judge_choices": counted}


def _included(judges: list[Series]) -> list[int]:
    """Count each one's runs that are not excluded."""
    if not judges:
        return []
    first = judges[0]
    if first.suite is not None:
        runs = first.project.runs.filter(rubric=first.rubric.key, subject=first.suite, excluded=False)
        sizes = dict(runs.order_by().values_list("judge").annotate(Count("pk")))
        return [sizes.get(series.judge, 0) for series in judges]
    counts = series_counts(first.project, rubric=first.rubric.key, excluded=False)
    return [counts[series.rubric.key, series.judge] for series in judges]
