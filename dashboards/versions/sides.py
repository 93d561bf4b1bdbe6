"""The two sets of runs that a comparison is of, and how labels choose them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from dashboards.models import Baseline
from evaluations.core.errors import Refusal, quote
from evaluations.core.labels import is_same_commit, parse_labels
from evaluations.models import Label, Project, Run

Labels = dict[str, list[str]]  # A run must have one of the values of every key.
VERSION_KEYS = ("version", "commit")
_MOST_NAMED = 8


@dataclass(frozen=True)
class Side:
    title: str
    runs: QuerySet[Run]
    labels: Labels = field(default_factory=dict)  # What it was chosen by.
    is_version: bool = False  # It was picked from the versions on offer.


def typed_labels(pairs: Iterable[str]) -> Labels:
    """Read KEY=VALUE pairs, in which a key may come more than once."""
    labels: Labels = {}
    for pair in pairs:
        key, value = next(iter(parse_labels([pair]).items()), ("", ""))
        if not value:
            raise Refusal(f"Choose runs by a label's key and value, as in commit=1624959, not {quote(pair)}.")
        labels.setdefault(key, []).append(value)
    return labels


def having(key: str, values: Iterable[str] | None = None) -> Q:
    """Match the runs that have this label, with one of these values if any are given."""
    labels = Label.objects.filter(key=key)
    return Q(pk__in=(labels if values is None else labels.filter(value__in=values)).values("run"))


def values_of(runs: QuerySet[Run], key: str) -> list[str]:
    labels = Label.objects.filter(key=key, run__in=runs.values("pk"))
    return sorted(labels.order_by().values_list("value", flat=True).distinct())


def labelled(runs: QuerySet[Run], labels: Labels) -> Side:
    """Return the side that these labels choose. A commit may be given short or whole."""
    chosen = runs
    for key, values in labels.items():
        spellings = values
        if key == "commit":
            spellings = [other for other in values_of(runs, key) if any(is_same_commit(v, other) for v in values)]
        chosen = chosen.filter(having(key, spellings))
    return Side(", ".join(f"{key}={' or '.join(values)}" for key, values in labels.items()), chosen, labels)


def why_empty(side: Side, among: QuerySet[Run]) -> str:
    """Say why a side has no runs, and what could be asked for instead."""
    for key, wanted in side.labels.items():
        if not labelled(among, {key: wanted}).runs.exists():
            values = values_of(among, key)
            named = ", ".join(map(quote, values[:_MOST_NAMED])) + (" and more" if len(values) > _MOST_NAMED else "")
            known = f"The values of {key} are {named}." if values else f"None has the label {key} at all."
            return f"No run has {key}={' or '.join(wanted)}. {known}"
    return f"No run has all of {side.title}."


def baseline_of(project: Project, by: str = "") -> str:
    return project.baselines.filter(by=_baseline_key(by)).values_list("value", flat=True).first() or ""


def pin(project: Project, by: str, value: str) -> None:
    """Make a version the baseline. An empty value unpins it."""
    if not value:
        project.baselines.filter(by=_baseline_key(by)).delete()
        return
    if not any(labelled(project.runs.all(), {key: [value]}).runs.exists() for key in ([by] if by else VERSION_KEYS)):
        raise Refusal(f"No run has the {by or 'version or commit'} {quote(value)}, so it cannot be the baseline.")
    Baseline.objects.update_or_create(project=project, by=_baseline_key(by), defaults={"value": value})


def _baseline_key(by: str) -> str:
    return "" if by in VERSION_KEYS else by
