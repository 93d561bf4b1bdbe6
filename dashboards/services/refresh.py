"""Works out a project's shifts and suggestions, and stores them. A job does this after each change."""

from django.db import transaction
from django.db.models import Max

from dashboards.models import Topic
from dashboards.queries import counts
from dashboards.queries.filters import all_series
from dashboards.queries.frames import run_frame
from dashboards.services import shifts
from dashboards.topics import upkeep
from dashboards.topics.lists import suggestions
from evaluations.jobs import queue
from evaluations.models import Job, Project


def run(job: Job, claim: queue.Claim) -> None:
    refresh(job.project)
    with transaction.atomic():
        claim.confirm(finished=True)
        job.project.jobs.filter(kind="refresh", status=Job.Status.DONE, pk__lt=job.pk).delete()


def refresh(project: Project) -> None:
    """Store what is out of date. The slow part holds no lock, and is dropped if a change overtakes it."""
    from dashboards.analysis.shifts.changepoints import MIN_RUNS

    with transaction.atomic():
        project.lock()  # Waits for a change that saw this job queued, and so queued no other.
        counts.update(project)
        newest_job = _newest_job(project)
    frames = [(series, run_frame(series)) for series in all_series(project) if series.count >= MIN_RUNS]
    for series, frame in frames:
        shifts.shifts_by_measure(series, frame)  # The result stays with the frame.
    updates = [suggestions.work_out(project, kind) for kind in Topic.Kind.values]
    with transaction.atomic():
        project.lock()
        if _newest_job(project) != newest_job:
            return
        stamps = [shifts.store(series, frame).pk for series, frame in frames]
        project.stamps.filter(name__startswith=shifts.STAMP).exclude(pk__in=stamps).delete()
        for update in filter(None, updates):
            suggestions.store(project, update)


def _newest_job(project: Project) -> int | None:
    newest: int | None = project.jobs.filter(kind="refresh").aggregate(newest=Max("pk"))["newest"]
    return newest


def rebuild(project: Project) -> None:
    """Throw away the counts, shifts and suggestions, and work them out again with the verdicts and regressions."""
    with transaction.atomic():
        project.lock()
        project.mark_edited()
        project.stamps.all().delete()
        counts.update(project)
        upkeep.review(project.topics.all())
    refresh(project)
