"""Which side of a fix a run is on. Verdicts, regressions and alerts all ask here."""

from datetime import datetime

from django.db.models import Q, QuerySet

from dashboards import times
from dashboards.models import Occurrence, Topic
from evaluations.core.labels import SHORTEST_HASH, is_hash
from evaluations.core.report import REPORTED
from evaluations.ingest.storage.derive import GUESSED_TIMES
from evaluations.models import Label, Run

# A file's time says when a report was last copied. Only a skill that was graded here is as new as its files.
UNDATED = Q(time_source__in=GUESSED_TIMES) & (Q(judge=REPORTED) | ~Q(artifact__kind="skill"))


def of_commit(commit: str) -> Q:
    """Match the runs labelled with this commit. Either hash may be the shorter."""
    if not commit:
        return Q(pk__in=[])
    same = Q(value=commit)
    if is_hash(commit):
        shorter = [commit[:length].lower() for length in range(SHORTEST_HASH, len(commit))]
        same = Q(value__istartswith=commit) | Q(value__in=shorter)
    return Q(pk__in=Label.objects.filter(same, key="commit").values("run"))


def after_fix(fixed_at: datetime, commit: str) -> Q:
    return times.after(fixed_at) | of_commit(commit)


def before_fix(fixed_at: datetime, commit: str) -> Q:
    return times.before(fixed_at) & ~of_commit(commit)


def runs_with(bug: Topic) -> QuerySet[Run]:
    return Run.objects.filter(pk__in=Occurrence.objects.filter(wording__topic=bug).values("run"), excluded=False)


def surely_after_fix(fixed_at: datetime, commit: str) -> Q:
    """Match the runs that can regress a bug. An undated report may be an old one that was uploaded late."""
    return (times.after(fixed_at) & ~UNDATED) | of_commit(commit)


def regressing_runs(bug: Topic) -> QuerySet[Run]:
    """Return the runs that have this bug although they came after its fix."""
    if bug.fixed_at is None:
        return Run.objects.none()
    return runs_with(bug).filter(surely_after_fix(bug.fixed_at, bug.commit))


def doubtful_runs(bug: Topic) -> QuerySet[Run]:
    """Return the runs that have this bug and may be from either side of its fix."""
    if bug.fixed_at is None:
        return Run.objects.none()
    unsure = runs_with(bug).exclude(surely_after_fix(bug.fixed_at, bug.commit))
    return unsure.exclude(before_fix(bug.fixed_at, bug.commit))
