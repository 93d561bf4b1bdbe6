"""Released functions of the pages, the API and the services behind them."""

from dashboards.services.actions import shift_reviews
from evaluations.models import Run


def review_shift(run: Run, measure: str, rose: bool, state: str, author: str) -> None:
    """Review the shift that starts at `run`. The shift itself says whether it rose."""
    shift_reviews.review(run, measure, state, author)
