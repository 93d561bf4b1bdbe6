"""Compares a gate's runs with those of an earlier version."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from dashboards.gate.decision import GateCheck, Outcome
from dashboards.gate.scopes import Choice
from dashboards.queries.filters import Series
from dashboards.versions import sides
from dashboards.versions.answer import comparison_json
from dashboards.versions.comparison import TOO_FEW, WORSE, Comparison
from dashboards.versions.picking import Lineup
from dashboards.versions.sides import Labels, Side
from evaluations.models import Run


def compare(
    every: Iterable[Series], chosen: QuerySet[Run], choice: Choice, against: Labels
) -> tuple[list[dict[str, Any]], list[GateCheck]]:
    """Return each series' comparison as JSON, and its check."""
    answers, checks = [], []
    for series in every:
        among = series.runs.filter(**choice.filters)
        base = sides.labelled(among, against)
        runs = series.runs.filter(pk__in=chosen.values("pk")).exclude(pk__in=base.runs.values("pk"))
        comparison = Comparison(series, base, _new_side(series, runs, choice, against))
        answers.append(comparison_json(comparison))
        cause = ""
        if not comparison.sizes[0]:
            cause = sides.why_empty(base, among)
        elif not comparison.sizes[1]:
            cause = f"Every chosen run has {base.title} itself. Upload the new version first."
        outcome: Outcome = "failed" if comparison.overall.verdict in (WORSE, TOO_FEW) else "passed"
        checks.append(GateCheck("against", outcome, answers[-1]["sentence"], quote=cause))
    return answers, checks


def _new_side(series: Series, runs: QuerySet[Run], choice: Choice, against: Labels) -> Side:
    """Return the chosen runs. An upload may hold several versions, and then only its latest is the new one."""
    titles = {key: [value] for key, value in choice.labels.items()}
    for key in sorted((against.keys() & sides.VERSION_KEYS) - titles.keys()):
        lineup = Lineup(series, runs, key)
        if lineup.versions:
            titles[key] = [lineup.versions[-1].title]
            # A run with no such label may be the new work too.
            earlier = [spelling for version in lineup.versions[:-1] for spelling in version.spellings]
            runs = runs.exclude(sides.having(key, earlier))
    title = ", ".join(f"{key}={values[0]}" for key, values in titles.items())
    return Side(title or "the chosen runs", runs, {key: sides.values_of(runs, key) for key in against})
