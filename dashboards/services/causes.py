"""What changed around a shift. It coincides with the shift, and none of it is shown to be the cause."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dashboards.analysis.measures import naming
from dashboards.analysis.measures.metrics import without_breakdowns
from dashboards.models import Occurrence, Topic
from dashboards.services.shifts import NEAR, Reviewed
from dashboards.topics.lists.spread import NOWHERE, stored_spreads
from evaluations.models import Label

if TYPE_CHECKING:
    from pandas import DataFrame

    from dashboards.analysis.intervals import Difference

_SAMPLE = 30  # Runs on each side whose metrics are compared.


@dataclass(frozen=True)
class Move:
    name: str
    size: "Difference"
    judgement: str


def explain(shifts: list[Reviewed], frame: "DataFrame") -> None:
    """Fill in the `causes` of these shifts, which are of one series."""
    if not shifts:
        return
    project, ids = shifts[0].series.project, frame["id"].to_numpy()
    # The ids of the runs just before each shift, and just after it.
    sides = [(ids[s.shift.before[-_SAMPLE:]].tolist(), ids[s.shift.after[:_SAMPLE]].tolist()) for s in shifts]
    series = shifts[0].series
    sampled = [run for before, after in sides for run in before + after]
    nearest = [run for before, after in sides for run in before[-NEAR:] + after[:NEAR]]
    numbers = dict(series.project.runs.filter(pk__in=sampled).values_list("pk", "numbers"))
    labels: dict[int, dict[str, str]] = defaultdict(dict)
    for run, key, value in Label.objects.filter(run__in=nearest).values_list("run", "key", "value"):
        labels[run][key] = value
    occurrences = Occurrence.objects.filter(run__in=nearest, wording__topic__kind=Topic.Kind.BUG)
    runs_with_bugs = list(occurrences.values_list("run", "wording__topic"))
    bugs = project.topics.in_bulk({bug for _, bug in runs_with_bugs})
    spreads = stored_spreads(project, project.topics.filter(pk__in=bugs), **series.key)
    for shift, (before, after) in zip(shifts, sides, strict=True):
        changed = _changed_labels([labels[run] for run in before[::-1][:NEAR]], [labels[run] for run in after[:NEAR]])
        present = sorted({bug for run, bug in runs_with_bugs if run in after[:NEAR]})
        new_bugs = [bugs[pk] for pk in present if (first := spreads.get(pk, NOWHERE).first_seen) and first >= shift.at]
        shift.causes = {
            **_moved(shift, frame, *([numbers.get(run, {}) for run in side] for side in (before, after))),
            "labels": changed,
            "last_before": before[-1],
            "grader_changed": any(key == "grader" for key, _, _ in changed),
            "bugs": new_bugs[:6],
        }


def _moved(
    found: Reviewed, frame: "DataFrame", before: list[dict[str, float]], after: list[dict[str, float]]
) -> dict[str, list[Move]]:
    # `before` and `after` are the metrics of the runs on each side.
    from dashboards.analysis.intervals import difference

    shift, rubric = found.shift, found.series.rubric

    def moves(sizes: dict[str, "Difference | None"]) -> list[Move]:
        clear = {name: size for name, size in sizes.items() if size and size.is_clear and name != shift.column}
        ways = {name: naming.better_way(name, rubric) for name in clear}
        return [Move(naming.title(n, rubric), s, naming.judgement(s.change, ways[n])) for n, s in clear.items()]

    scores = {c.key: frame[c.key].to_numpy() for c in rubric.criteria}
    criteria = {key: difference(values[shift.before], values[shift.after]) for key, values in scores.items()}
    metrics = {
        name: difference(*([run[name] for run in side if name in run] for side in (before, after)))
        for name in without_breakdowns(set().union(*before, *after))
    }
    return {
        "criteria": sorted(moves(criteria), key=lambda move: -abs(move.size.change))[:4],
        "metrics": sorted(moves(metrics), key=lambda move: -abs(move.size.effect))[:4],
    }


def _changed_labels(before: list[dict[str, str]], after: list[dict[str, str]]) -> list[tuple[str, str, str]]:
    """Return each label whose usual value differs across the shift, given each side's labels nearest first.

    One that changes on every run gives the two nearest values.
    """

    def usual(key: str, side: list[dict[str, str]]) -> str:
        return Counter(labels.get(key, "") for labels in side).most_common(1)[0][0]

    pairs = ((key, usual(key, before), usual(key, after)) for key in sorted(set().union(*before, *after)))
    return [(key, old, new) for key, old, new in pairs if old != new]
