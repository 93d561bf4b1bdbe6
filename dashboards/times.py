"""Shows and compares times in the site's zone, where a date with no time stays that date.

Such a date is stored as its midnight in UTC. See `evaluations.readers.fields.dates`.
"""

from datetime import UTC, date, datetime, time, timedelta

from django.db.models import Q
from django.utils import timezone

from evaluations.readers.fields.dates import is_date_only

_ONE_DAY = timedelta(days=1)


def day_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date() if is_date_only(moment) else timezone.localdate(moment)


def shown(moment: datetime, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """Format a time with `pattern`, and a date with no time as just that date."""
    return day_of(moment).isoformat() if is_date_only(moment) else timezone.localtime(moment).strftime(pattern)


def _stored(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def _start(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_current_timezone())


def from_day(day: date) -> Q:
    """Match the runs of this day and later ones."""
    # West of UTC, the bare date is stored some hours before the day starts.
    may_fit = Q(occurred_at__gte=min(_start(day), _stored(day)))
    return may_fit & (Q(occurred_at__gte=_start(day)) | Q(occurred_at=_stored(day)))


def before_day(day: date) -> Q:
    return Q(occurred_at__lt=_start(day)) & ~Q(occurred_at=_stored(day))


def until_day(day: date) -> Q:
    """Match the runs of this day and earlier ones."""
    return before_day(day + _ONE_DAY)


def after(moment: datetime) -> Q:
    """Match the runs known to be later. Within one day, that takes a time of day on both sides."""
    day = day_of(moment)
    next_days = from_day(day + _ONE_DAY)
    if is_date_only(moment):
        return next_days
    return next_days | (Q(occurred_at__gt=moment) & ~Q(occurred_at=_stored(day)))


def before(moment: datetime) -> Q:
    """Match the runs known to be no later. Within one day, that takes a time of day on both sides."""
    day = day_of(moment)
    if is_date_only(moment):
        return before_day(day)
    return Q(occurred_at__lte=moment) & ~Q(occurred_at__in=[_stored(day), _stored(day + _ONE_DAY)])
