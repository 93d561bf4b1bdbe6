"""A series' shifts, with what people made of them and what changed around them."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.db.models import Min
from django.urls import reverse

from dashboards.analysis import measures
from dashboards.filters import Series
from dashboards.models import Occurrence, ShiftReview, Topic
from evaluations.models import Label

if TYPE_CHECKING:
    from pandas import DataFrame

    from dashboards.analysis.intervals import Difference
    from dashboards.analysis.shifts import Shift

_DRIFT = 3  # As runs arrive, a shift's estimated start can move by about this many.
_NEAR = 5
_SAMPLE = 30


@dataclass
class Reviewed:
    shift: "Shift"
    series: Series
    run: int
    name: str
    at: datetime
    review: ShiftReview | None
    causes: dict[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return measures.title(self.shift.column, self.series.rubric)

    @property
    def judgement(self) -> str:
        return measures.judgement(self.shift.size.change, measures.better_way(self.shift.column, self.series.rubric))

    @property
    def url(self) -> str:
        query = {**self.series.key, "measure": self.shift.column}
        return reverse("shifts", args=[self.series.project.slug], query=query, fragment=f"shift-{self.run}")

    @property
    def is_dismissed(self) -> bool:
        return self.review is not None and self.review.state == ShiftReview.State.DISMISSED


def reviews_of(series: Series) -> list[ShiftReview]:
    return list(series.project.shift_reviews.filter(**series.key).order_by("-pk"))


def reviewed_shifts(
    series: Series, frame: "DataFrame", reviews: list[ShiftReview], column: str = "overall"
) -> list[Reviewed]:
    from dashboards.analysis.shifts import find_shifts

    found = []
    for shift in find_shifts(frame, series.rubric, column):
        near = frame.loc[start_of(shift)]
        alike = (
            r for r in reviews if (r.measure, r.rose) == (column, shift.rose) and r.subject in set(near["subject"])
        )
        review = next((r for r in alike if near["occurred_at"].min() <= r.at <= near["occurred_at"].max()), None)
        run, name, at = (frame[key].iloc[shift.index] for key in ("id", "name", "occurred_at"))
        found.append(Reviewed(shift, series, int(run), name, at.to_pydatetime(), review))
    return found


def notable_shifts(series: Series, frame: "DataFrame", reviews: list[ShiftReview]) -> list[Reviewed]:
    """The overall's shifts, and those of single criteria that the overall does not show."""
    overall = reviewed_shifts(series, frame, reviews)
    criteria = (found for c in series.rubric.criteria for found in reviewed_shifts(series, frame, reviews, c.key))
    return overall + [c for c in criteria if all(abs(c.shift.index - o.shift.index) > _NEAR for o in overall)]


def standing_shifts(series: Series, frame: "DataFrame") -> list[Reviewed]:
    """The overall's current level in each strand, where it is a shift that nobody has reviewed.

    It must have shown before the latest run too: looking after every run would otherwise raise false alarms.
    """
    from dashboards.analysis.shifts import find_shifts, testable

    ends = {int(strand.index[-1]) for strand in testable(frame, series.rubric)}
    latest = [
        s for s in reviewed_shifts(series, frame, reviews_of(series)) if s.shift.after[-1] in ends and not s.review
    ]
    earlier = find_shifts(frame.drop(list(ends)), series.rubric) if latest else []
    return [s for s in latest if any(e.rose == s.shift.rose and e.index in start_of(s.shift) for e in earlier)]


def start_of(shift: "Shift") -> list[int]:
    """The rows that its start may drift among."""
    return shift.before[-_DRIFT:] + shift.after[: _DRIFT + 1]


@dataclass(frozen=True)
class Move:
    name: str
    size: "Difference"
    judgement: str


def explain(found: Reviewed, frame: "DataFrame") -> None:
    """Fills in `causes`. They coincide with the shift; none is shown to be its cause."""
    from dashboards.analysis.intervals import difference

    shift, rubric = found.shift, found.series.rubric
    before, after = ([int(run) for run in frame.loc[rows, "id"]] for rows in (shift.before, shift.after))
    nearby = found.series.project.runs.filter(pk__in=before[-_SAMPLE:] + after[:_SAMPLE])
    numbers = dict(nearby.values_list("pk", "numbers"))

    def moves(sizes: dict[str, "Difference | None"]) -> list[Move]:
        clear = {name: size for name, size in sizes.items() if size and size.is_clear and name != shift.column}
        ways = {name: measures.better_way(name, rubric) for name in clear}
        return [Move(measures.title(n, rubric), s, measures.judgement(s.change, ways[n])) for n, s in clear.items()]

    def metric(name: str, runs: list[int]) -> list[float]:
        return [numbers[run][name] for run in runs if name in numbers.get(run, ())]

    criteria = {
        c.key: difference(frame.loc[shift.before, c.key], frame.loc[shift.after, c.key]) for c in rubric.criteria
    }
    metrics = {n: difference(metric(n, before), metric(n, after)) for n in sorted(set().union(*numbers.values()))}
    labels = _changed_labels(before[-_NEAR:], after[:_NEAR])
    found.causes = {
        "criteria": sorted(moves(criteria), key=lambda move: -abs(move.size.change))[:4],
        "metrics": sorted(moves(metrics), key=lambda move: -abs(move.size.effect))[:4],
        "labels": labels,
        "last_before": before[-1],
        "grader_changed": any(key == "grader" for key, _, _ in labels),
        "bugs": _new_bugs(found, after[:_NEAR]),
    }


def _changed_labels(before: list[int], after: list[int]) -> list[tuple[str, str, str]]:
    """Each label whose usual value differs across the shift. One that changes on every run gives the two nearest."""
    rows = Label.objects.filter(run__in=before + after).values_list("run", "key", "value")
    values = {(run, key): value for run, key, value in rows}

    def usual(key: str, nearest_first: list[int]) -> str:
        return Counter(values.get((run, key), "") for run in nearest_first).most_common(1)[0][0]

    pairs = ((key, usual(key, before[::-1]), usual(key, after)) for key in sorted({key for _, key in values}))
    return [(key, old, new) for key, old, new in pairs if old != new]


def _new_bugs(found: Reviewed, first_runs: list[int]) -> list[Topic]:
    present = Occurrence.objects.filter(run__in=first_runs).values("wording__topic")
    bugs = found.series.project.topics.filter(pk__in=present, kind=Topic.Kind.BUG)
    in_series = bugs.filter(wordings__occurrences__run__in=found.series.runs.values("pk"))
    return list(
        in_series.annotate(first=Min("wordings__occurrences__run__occurred_at")).filter(first__gte=found.at)[:6]
    )
