"""Which runs a gate is about.

They are found through uploads' receipts, which list the runs that an upload left unchanged too. So a push that changes
nothing is gated on what it held, although those runs keep the labels of an earlier one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from evaluations.errors import Refusal
from evaluations.models import Job, Label, Project, ReceiptLine, Run, Upload
from evaluations.report import REPORTED

_SHORTEST_COMMIT = 7
_BEING_READ = Q(job__status__in=(Job.Status.QUEUED, Job.Status.RUNNING))


@dataclass(frozen=True)
class Choice:
    rubric: str | None = None
    judge: str | None = None
    subject: str | None = None
    labels: dict[str, str] = field(default_factory=dict)
    upload: int | None = None
    all_uploads: bool = False
    every_run: bool = False


@dataclass(frozen=True)
class Scope:
    runs: QuerySet[Run]
    uploads: list[Upload]  # Empty where they are not what sets it.
    others: Sequence[Upload] = ()  # Until these are read to their end, nobody knows whether they have runs for it.

    @property
    def unfinished(self) -> list[int]:
        return [upload.pk for upload in (*self.uploads, *self.others) if upload.status != Job.Status.DONE]


def scope_of(project: Project, choice: Choice) -> Scope:
    asked = {"rubric": choice.rubric, "judge": choice.judge, "subject": choice.subject}
    filters = {key: value for key, value in asked.items() if value}  # As in the API, an empty one is none.
    runs = project.runs.filter(excluded=False, **filters).exclude(artifact__is_gone=True)
    uploads = project.uploads.filter(undone_at=None).select_related("job").order_by("-pk")
    if choice.upload is not None:
        uploads = uploads.filter(pk=choice.upload)
        if not uploads:
            advice = "Give the id on its receipt, or none for the latest."
            raise Refusal(f"The project has no upload {choice.upload}, or it was undone. {advice}")
        runs = runs.filter(_brought_by(list(uploads)))
    if choice.labels:
        return _labelled(runs, uploads, choice.labels)
    if choice.all_uploads:
        return Scope(runs, [])
    latest, newer = list(uploads[:1]), []
    if filters and choice.upload is None:
        lines = ReceiptLine.objects.filter(run__in=runs, upload__undone_at=None).order_by("-upload_id")
        found = lines.values_list("upload", flat=True).first() or 0
        newer = list(uploads.filter(Q(pk__in=[last.pk for last in latest]) | _BEING_READ, pk__gt=found))
        latest = list(uploads.filter(pk=found))
    return Scope(runs.filter(_brought_by(latest)), latest, newer)


def _brought_by(uploads: list[Upload]) -> Q:
    return Q(pk__in=ReceiptLine.objects.filter(upload__in=uploads, kind="run").values("run"))


def _labelled(runs: QuerySet[Run], uploads: QuerySet[Upload], labels: dict[str, str]) -> Scope:
    given = list(uploads.values_list("pk", "labels"))
    whole = {pk for pk, _ in given}
    for key, value in labels.items():
        stored = Label.objects.filter(key=key, run__in=runs)
        values = [other for other in stored.values_list("value", flat=True).distinct() if _same(key, value, other)]
        fitting = [pk for pk, own in given if _same(key, value, own.get(key, ""))]
        brought = ReceiptLine.objects.filter(upload__in=fitting, kind="run").values("run")
        carrying = Label.objects.filter(key=key, value__in=values).values("run")
        runs = runs.filter(Q(pk__in=carrying) | Q(pk__in=brought))
        whole &= set(fitting)
    # An earlier try that failed is made good by the latest, but one that is still being read may be another part.
    last = max(whole, default=0)
    earlier = [upload for upload in uploads.filter(_BEING_READ, pk__lt=last) if upload.pk in whole]
    return Scope(runs, list(uploads.filter(pk=last)), earlier)


def _same(key: str, one: str, other: str) -> bool:
    """A commit may be given short or whole."""
    short, long = sorted((one.lower(), other.lower()), key=len)
    if key == "commit" and len(short) >= _SHORTEST_COMMIT and re.fullmatch("[0-9a-f]+", long):
        return long.startswith(short)
    return one == other


def gated(scope: Scope, choice: Choice) -> list[Run]:
    """The latest of each subject for each judge, oldest first."""
    runs = list(scope.runs.defer("scores", "weights", "numbers").order_by("occurred_at", "pk"))
    if choice.judge is None:  # As in `trend`, a report's own grading comes before Evalsite's.
        reported = {_graded(run) for run in runs if run.judge == REPORTED}
        runs = [run for run in runs if run.judge == REPORTED or _graded(run) not in reported]
    if choice.every_run:
        return runs
    followed = {run.previous_id for run in runs}
    latest = {(run.rubric, run.judge, run.subject): run.pk for run in runs if run.pk not in followed}
    return [run for run in runs if latest.get((run.rubric, run.judge, run.subject)) == run.pk]


def _graded(run: Run) -> object:
    if run.rules.grades == "session":
        return run.artifact_id or run.name
    return run.snapshot_id or (run.rubric, run.subject)
