"""Which runs a gate is about.

They are found through uploads' receipts, which list the runs that an upload left unchanged too. So a push that changes
nothing is gated on what it held, although those runs keep the labels of an earlier one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.db.models import Q, QuerySet

from evaluations.core.errors import Refusal
from evaluations.core.labels import case_key
from evaluations.models import Job, Label, Project, ReceiptLine, Run, TimeSource, Upload

_SHORTEST_COMMIT = 7
_MOST_PARTS = 500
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
    case: str | None = None

    @property
    def filters(self) -> dict[str, str]:
        asked = {
            "rubric": self.rubric,
            "judge": self.judge,
            "subject": self.subject,
            "case_key": case_key(self.case or ""),
        }
        return {key: value for key, value in asked.items() if value}  # As in the API, an empty one is none.


@dataclass(frozen=True)
class Scope:
    runs: QuerySet[Run]
    uploads: list[Upload]  # Empty where they are not what sets it.
    others: Sequence[Upload] = ()  # Until these are read to their end, nobody knows whether they have runs for it.
    held: QuerySet[Run] = field(default_factory=Run.objects.none)  # The runs before filters and exclusions.
    parts: Sequence[int] = ()  # The uploads of which every file must have been read.
    evaluations: Sequence[Upload] = ()  # Later uploads that are no builds.

    @property
    def unfinished(self) -> list[int]:
        return [upload.pk for upload in (*self.uploads, *self.others) if upload.status != Job.Status.DONE]


def scope_of(project: Project, choice: Choice) -> Scope:
    uploads = project.uploads.filter(undone_at=None).select_related("job").order_by("-pk")
    held = project.runs.all()
    if choice.upload is not None:
        uploads = uploads.filter(pk=choice.upload)
        if not uploads:
            advice = "Give the id on its receipt, or none for the latest."
            raise Refusal(f"The project has no upload {choice.upload}, or it was undone. {advice}")
        held = held.filter(_brought_by(list(uploads)))
    if choice.labels:
        scope = _labelled(held, uploads, choice.labels)
    elif choice.all_uploads:
        latest = list(uploads.filter(is_build=True)[:1])
        scope = Scope(held, [], latest, parts=[upload.pk for upload in latest])
    elif choice.upload is not None:
        scope = Scope(held, list(uploads), parts=[choice.upload])
    else:
        scope = _latest_build(held, uploads, choice)
    return replace(scope, runs=_filtered(scope.runs, choice), held=scope.runs)


def _filtered(runs: QuerySet[Run], choice: Choice) -> QuerySet[Run]:
    runs = runs.filter(excluded=False, **choice.filters)
    if choice.all_uploads:
        return runs.exclude(artifact__is_gone=True)
    if choice.labels and not choice.judge:  # A grading takes the labels of what it grades, but is no part of its build.
        is_grading = Q(judge="manual") | Q(artifact__kind__in=("session", "skill"))
        runs = runs.exclude(is_grading & Q(revision__upload__is_build=False))
    # A skill that a build held is checked, though another branch may have been pushed without it since.
    return runs.exclude(artifact__is_gone=True, time_source=TimeSource.COMMIT)


def _latest_build(runs: QuerySet[Run], uploads: QuerySet[Upload], choice: Choice) -> Scope:
    builds = uploads.filter(is_build=True)
    latest, newer = list(builds[:1]), []
    parts = [upload.pk for upload in latest]
    if choice.filters:
        lines = ReceiptLine.objects.filter(run__in=_filtered(runs, choice), upload__undone_at=None)
        # Someone who asks for a judge or a subject that no build has means an evaluation.
        lines = lines if choice.judge or choice.subject else lines.filter(upload__is_build=True)
        upload_id = lines.order_by("-upload__is_build", "-upload_id").values_list("upload", flat=True).first() or 0
        newer = list(builds.filter(Q(pk__in=parts) | _BEING_READ, pk__gt=upload_id))
        latest = list(uploads.filter(pk=upload_id))
        # A later build's unread file may be the very report that is asked for.
        parts = [upload_id, *builds.filter(pk__gt=upload_id).values_list("pk", flat=True)[:_MOST_PARTS]]
    evaluations = uploads.filter(is_build=False, pk__gt=latest[0].pk if latest else 0)[:_MOST_PARTS]
    chosen = _brought_by(latest)
    if latest and not latest[0].is_build:  # Each person's grading is an upload of its own.
        chosen |= Q(snapshot__in=runs.filter(chosen).values("snapshot"))
    return Scope(runs.filter(chosen), latest, newer, parts=parts, evaluations=list(evaluations))


def _brought_by(uploads: list[Upload]) -> Q:
    return Q(pk__in=ReceiptLine.objects.filter(upload__in=uploads, kind="run").values("run"))


def _labelled(runs: QuerySet[Run], uploads: QuerySet[Upload], labels: dict[str, str]) -> Scope:
    given = list(uploads.values_list("pk", "labels"))
    whole = {pk for pk, _ in given}
    for key, value in labels.items():
        stored = Label.objects.filter(key=key, run__in=runs)
        values = [other for other in stored.values_list("value", flat=True).distinct() if _same(key, value, other)]
        fitting = [pk for pk, upload_labels in given if _same(key, value, upload_labels.get(key, ""))]
        brought = ReceiptLine.objects.filter(upload__in=fitting, kind="run").values("run")
        carrying = Label.objects.filter(key=key, value__in=values).values("run")
        runs = runs.filter(Q(pk__in=carrying) | Q(pk__in=brought))
        whole &= set(fitting)
    # An earlier try that failed is made good by the latest, but one that is still being read may be another part.
    builds = set(uploads.filter(is_build=True).values_list("pk", flat=True))
    last = max(whole & builds or whole, default=0)
    earlier = [upload for upload in uploads.filter(_BEING_READ, pk__lt=last) if upload.pk in whole]
    return Scope(runs, list(uploads.filter(pk=last)), earlier, parts=sorted(whole)[-_MOST_PARTS:])


def _same(key: str, one: str, other: str) -> bool:
    # A commit may be given short or whole.
    short, long = sorted((one.lower(), other.lower()), key=len)
    if key == "commit" and len(short) >= _SHORTEST_COMMIT and re.fullmatch("[0-9a-f]+", long):
        return long.startswith(short)
    return one == other
