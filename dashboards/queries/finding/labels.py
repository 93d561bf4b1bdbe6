"""The labels that a picker offers."""

from collections import Counter

from django.db.models import Max, QuerySet, Value
from django.db.models.functions import Concat

from dashboards.queries.finding.matching import Holds, words_in
from evaluations.models import Label, Run

_MOST_OF_A_KEY = 30


def label_choices(runs: QuerySet[Run], words: str = "") -> list[tuple[str, str]]:
    """Return each key's latest values that hold the words, so that no key with many values crowds out another."""
    labels = Label.objects.filter(run__in=runs.values("pk"))
    for word in words_in(words):
        labels = labels.filter(Holds(Concat("key", Value("="), "value"), word))
    latest_first = labels.values_list("key", "value").annotate(latest=Max("run")).order_by("key", "-latest")
    taken: Counter[str] = Counter()
    choices = []
    for key, value, _ in latest_first:
        taken[key] += 1
        if taken[key] <= _MOST_OF_A_KEY:
            choices.append((f"{key}={value}", f"{key}: {value}"))
    return sorted(choices, key=lambda choice: taken[choice[0].partition("=")[0]])  # Short lists first.
