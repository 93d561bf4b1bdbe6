"""Compares a build's runs with those of an earlier version."""

from django.db.models import QuerySet

from dashboards.queries.filters import Series
from dashboards.versions import sides
from dashboards.versions.comparison import Comparison
from dashboards.versions.picking import Lineup
from dashboards.versions.sides import Labels, Side
from evaluations.models import Run


def compare_build(
    series: Series, among: QuerySet[Run], built: QuerySet[Run], labels: dict[str, str], against: Labels
) -> tuple[Comparison, str]:
    """Return the comparison, and why a side has no runs if one has none. `labels` are those that chose `built`."""
    base = sides.labelled(among, against)
    runs = among.filter(pk__in=built.values("pk")).exclude(pk__in=base.runs.values("pk"))
    comparison = Comparison(series, base, _new_side(series, runs, labels, against))
    if not comparison.sizes[0]:
        return comparison, sides.why_empty(base, among)
    if not comparison.sizes[1]:
        return comparison, f"Every chosen run has {base.title} itself. Upload the new version first."
    return comparison, ""


def _new_side(series: Series, runs: QuerySet[Run], labels: dict[str, str], against: Labels) -> Side:
    """Return the chosen runs. An upload may hold several versions, and then only its latest is the new one."""
    titles = {key: [value] for key, value in labels.items()}
    for key in sorted((against.keys() & sides.VERSION_KEYS) - titles.keys()):
        lineup = Lineup(series, runs, key)
        if lineup.versions:
            titles[key] = [lineup.versions[-1].title]
            # A run with no such label may be the new work too.
            earlier = [spelling for version in lineup.versions[:-1] for spelling in version.spellings]
            runs = runs.exclude(sides.having(key, earlier))
    title = ", ".join(f"{key}={values[0]}" for key, values in titles.items())
    return Side(title or "the chosen runs", runs, {key: sides.values_of(runs, key) for key in against})
