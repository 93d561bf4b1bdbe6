"""A series' shifts, with what people made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.urls import reverse

from dashboards.analysis.measures import naming
from dashboards.models import ShiftReview, Stamp, StoredShift
from dashboards.queries.filters import Series
from evaluations.core.report import fingerprint

if TYPE_CHECKING:
    from pandas import DataFrame

    from dashboards.analysis.shifts.detection import Shift

NEAR = 5  # Runs.
STAMP = "shifts"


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
        query |= {"subject": self.series.suite} if self.series.suite else {}
        return reverse("shifts", args=[self.series.project.slug], query=query, fragment=f"shift-{self.run}")

    @property
    def is_dismissed(self) -> bool:
        return self.review is not None and self.review.state == ShiftReview.State.DISMISSED


def reviews_of(series: Series) -> list[ShiftReview]:
    return list(series.project.shift_reviews.filter(**series.key).order_by("-pk"))


def reviewed_shifts(
    series: Series, frame: "DataFrame", reviews: list[ShiftReview], column: str = "overall"
) -> list[Reviewed]:
    """Search the frame for shifts, and give each the review that was made near its start."""
    from dashboards.analysis.shifts.detection import find_shifts, starts

    shifts = []
    pairs = zip(find_shifts(frame, series.rubric, column, (), None), starts(frame, series.rubric, column), strict=True)
    for shift, start in pairs:
        alike = (r for r in reviews if (r.measure, r.rose) == (column, shift.rose) and r.subject in start.subjects)
        review = next((r for r in alike if start.earliest <= r.at <= start.latest), None)
        shifts.append(Reviewed(shift, series, start.run, start.name, start.at, review))
    return shifts


def shifts_in(series: Series, frame: "DataFrame", measure: str = "overall") -> list[Reviewed]:
    return shifts_by_measure(series, frame, [measure])[measure]


def shifts_by_measure(series: Series, frame: "DataFrame", measures: Sequence[str] = ()) -> dict[str, list[Reviewed]]:
    """Return the shifts of each measure, or of all. They are searched for unless the stored ones are of this frame."""
    from dashboards.analysis.shifts.detection import find_shifts, starts

    measures, reviews = measures or _measures(series), reviews_of(series)
    stamp = series.project.stamps.filter(name=_stamp_name(series))
    rows = list(stamp.values_list("source", "shifts__measure", "shifts__run", "shifts__review"))
    if not rows or rows[0][0] != _source(series, frame, reviews):
        return {measure: reviewed_shifts(series, frame, reviews, measure) for measure in measures}
    reviews_by_id = {review.pk: review for review in reviews}
    by_measure: dict[str, list[Reviewed]] = {}
    for measure in measures:
        review_at = {run: reviews_by_id.get(review) for _, name, run, review in rows if name == measure}
        known, by_measure[measure] = tuple(sorted(review_at)), []
        shifts = find_shifts(frame, series.rubric, measure, (), known)
        for shift, start in zip(shifts, starts(frame, series.rubric, measure, known), strict=True):
            by_measure[measure].append(Reviewed(shift, series, start.run, start.name, start.at, review_at[start.run]))
    return by_measure


def store(series: Series, frame: "DataFrame") -> Stamp:
    """Store the shifts of a whole series' frame. Call it in a transaction that holds the project's lock."""
    rows = []
    for measure, shifts in shifts_by_measure(series, frame).items():
        rows += [(measure, shift.run, shift.review) for shift in shifts]
    source = _source(series, frame, reviews_of(series))
    stamp, _ = series.project.stamps.update_or_create(name=_stamp_name(series), defaults={"source": source})
    stamp.shifts.all().delete()
    StoredShift.objects.bulk_create(
        StoredShift(stamp=stamp, measure=measure, run_id=run, review=review) for measure, run, review in rows
    )
    return stamp


def _measures(series: Series) -> list[str]:
    return ["overall", *(criterion.key for criterion in series.rubric.criteria)]


def _stamp_name(series: Series) -> str:
    suite = "" if series.suite is None else f" {fingerprint(series.suite)[:16]}"
    return f"{STAMP} {series.rubric.key} {series.judge}{suite}"


def _source(series: Series, frame: "DataFrame", reviews: list[ShiftReview]) -> dict[str, object]:
    from dashboards.analysis.shifts.detection import digest

    return {"frame": digest(frame, series.rubric), "reviews": [review.pk for review in reviews]}


def notable(by_column: dict[str, list[Reviewed]]) -> list[Reviewed]:
    """Return the overall's shifts, and those of single criteria that the overall does not show."""
    overall = by_column["overall"]
    # A criterion is noisier than the overall, so between long levels it can start some way off.
    reach = [(o.shift.index, max(NEAR, min(len(o.shift.before), len(o.shift.after)) // 10)) for o in overall]
    apart = []
    for shifts in by_column.values():
        apart += [each for each in shifts if all(abs(each.shift.index - row) > far for row, far in reach)]
    return overall + apart


def standing_shifts(series: Series, frame: "DataFrame") -> list[Reviewed]:
    """Return the unreviewed shifts of the overall that lead to a subject's current level.

    Each must have shown before the latest run too: looking after every run would otherwise raise false alarms.
    """
    from dashboards.analysis.shifts.detection import find_shifts, latest_rows

    ends = tuple(latest_rows(frame, series.rubric))
    latest = [s for s in shifts_in(series, frame) if s.shift.after[-1] in ends and not s.review]
    earlier = find_shifts(frame, series.rubric, "overall", ends) if latest else []
    return [s for s in latest if any(e.rose == s.shift.rose and e.index in s.shift.start_rows for e in earlier)]
