"""Keeps what people attached to a series with it when its subject changes."""

from typing import Any

from evaluations.models import Run


def follow_subject(run: Run, before: str, **_: Any) -> None:
    """Once the last run has left a subject, fixes that watch it and reviews of its shifts follow."""
    series = {"rubric": run.rubric, "judge": run.judge, "subject": before}
    if not run.subject or run.project.runs.filter(**series).exists():
        return
    run.project.shift_reviews.filter(**series).update(subject=run.subject)
    for topic in run.project.topics.filter(series__subject__isnull=False):
        if series.items() <= topic.series.items():
            topic.series["subject"] = run.subject
            topic.save(update_fields=["series"])
