"""A series' shifts, with what people made of them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.urls import reverse

from dashboards.analysis.measures import naming
from dashboards.models import ShiftReview
from dashboards.queries.filters import Series

if TYPE_CHECKING:
    from pandas import DataFrame

    from dashboards.analysis.shifts.detection import Shift

NEAR = 5  # Runs.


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
        return naming.title(self.shift.column, self.series.rubric)

    @property
    def judgement(self) -> str:
        return naming.judgement(self.shift.size.change, naming.better_way(self.shift.column, self.series.rubric))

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
    from dashboards.analysis.shifts.detection import find_shifts, starts

    found = []
    for shift, start in zip(
        find_shifts(frame, series.rubric, column), starts(frame, series.rubric, column), strict=True
    ):
        alike = (r for r in reviews if (r.measure, r.rose) == (column, shift.rose) and r.subject in start.subjects)
        review = next((r for r in alike if start.earliest <= r.at <= start.latest), None)
        found.append(Reviewed(shift, series, start.run, start.name, start.at, review))
    return found


def notable_shifts(series: Series, frame: "DataFrame", reviews: list[ShiftReview]) -> list[Reviewed]:
    columns = ("overall", *(criterion.key for criterion in series.rubric.criteria))
    return notable({column: reviewed_shifts(series, frame, reviews, column) for column in columns})


def notable(by_column: dict[str, list[Reviewed]]) -> list[Reviewed]:
    """The overall's shifts, and those of single criteria that the overall does not show."""
    overall = by_column["overall"]
    # A criterion is noisier than the overall, so between long levels it can start some way off.
    reach = [(o.shift.index, max(NEAR, min(len(o.shift.before), len(o.shift.after)) // 10)) for o in overall]
    every = (found for group in by_column.values() for found in group)
    return overall + [found for found in every if all(abs(found.shift.index - row) > far for row, far in reach)]


def standing_shifts(series: Series, frame: "DataFrame") -> list[Reviewed]:
    """The overall's current level in each strand, where it is a shift that nobody has reviewed.

    It must have shown before the latest run too: looking after every run would otherwise raise false alarms.
    """
    from dashboards.analysis.shifts.detection import find_shifts, latest_rows

    ends = tuple(latest_rows(frame, series.rubric))
    latest = [
        s for s in reviewed_shifts(series, frame, reviews_of(series)) if s.shift.after[-1] in ends and not s.review
    ]
    earlier = find_shifts(frame, series.rubric, "overall", ends) if latest else []
    return [s for s in latest if any(e.rose == s.shift.rose and e.index in s.shift.start_rows for e in earlier)]
