"""Acknowledging or dismissing a shift."""

from django.db import transaction

from dashboards.analysis.measures import naming
from dashboards.models import ShiftReview
from dashboards.queries.filters import Series
from dashboards.queries.frames import run_frame
from dashboards.services.shifts import Reviewed, shifts_in, store
from evaluations.core.errors import Invalid, NotFound
from evaluations.models import Run
from evaluations.rubrics import Rubric


def check_measure(measure: str, rubric: Rubric) -> None:
    """Refuse a measure in which shifts are not looked for."""
    if naming.is_metric(measure, rubric):
        keys = ", ".join(criterion.key for criterion in rubric.criteria)
        raise Invalid({"measure": f"It is one of overall, {keys}."})


def shift_starting_at(run: Run, measure: str) -> Reviewed:
    """Return the shift whose first run at the new level is `run`."""
    check_measure(measure, run.rules)
    series = Series(run.project, run.rules, run.judge)
    for shift in shifts_in(series, run_frame(series), measure):
        if shift.run == run.pk:
            return shift
    raise NotFound("No shift starts at this run. A start can move as runs arrive, so list the shifts again.")


def review(run: Run, measure: str, state: str | None, author: str) -> Reviewed:
    """Replace the review of the shift that starts at `run`, and return the shift. No state takes the review back."""
    if state and state not in ShiftReview.State.values:
        raise Invalid({"state": f"It is one of {', '.join(ShiftReview.State.values)}."})
    with transaction.atomic():
        run.project.lock()
        shift = shift_starting_at(run, measure)
        if shift.review:
            shift.review.delete()
        if state:
            run.project.shift_reviews.create(
                **shift.series.key,
                subject=run.subject,
                at=run.occurred_at,
                measure=measure,
                rose=shift.shift.rose,
                state=state,
                author=author,
            )
        store(shift.series, run_frame(shift.series))
    return shift_starting_at(run, measure)
