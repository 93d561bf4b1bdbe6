"""Judging a stored artifact again: by a model as a job, or by a person or an agent."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from evaluations import evaluators
from evaluations.core.errors import Refusal, quote
from evaluations.core.evidence import Evidence
from evaluations.core.files import File
from evaluations.core.report import Report
from evaluations.ingest.discovery.judged import judged_run
from evaluations.ingest.items import NO_NOTE, FolderNote, FoundRun, Item, Moment
from evaluations.ingest.pipeline import ingest
from evaluations.ingest.reread import folder_of
from evaluations.ingest.storage import originals
from evaluations.ingest.storage.derive import given_case
from evaluations.ingest.storage.links import earlier_runs
from evaluations.jobs import queue
from evaluations.judges import model, rules, under
from evaluations.judges.follow_up import follow
from evaluations.models import Job, Revision, Run, Snapshot, Upload
from evaluations.rubrics.own import OwnRubric

MOST_SAMPLES = 10


def model_config() -> model.Config:
    config = model.Config.from_environment()
    if config is None:
        raise Refusal("No model judge is configured. Set EVALSITE_JUDGE_MODEL, as docs/model-judge.md describes.")
    return config


def model_cache() -> Path:
    return Path(settings.HOME, "judge-cache")


def judge_named(name: str, samples: int = 1) -> Callable[[Evidence], Report]:
    """Rules, or the configured model."""
    if name == rules.NAME:
        return rules.judge
    return partial(model.judge, config=model_config(), samples=samples, cache=model_cache())


def evidence_on(snapshot: Snapshot, rubric: str = "") -> Evidence:
    """Gather the evidence on a version, for its kind's rubric or for one of the project's own."""
    own = _own_rubric(snapshot, rubric)
    evidence = evaluators.gather(snapshot.artifact.kind, folder_of(snapshot), snapshot.artifact.key)
    return under(own, evidence) if own else evidence


def _own_rubric(snapshot: Snapshot, key: str) -> OwnRubric | None:
    """Return the rubric that was asked for, if any. Refuse what cannot be judged by it."""
    if "transcript" in snapshot.details:
        raise Refusal("Only this transcript's figures were kept, so there is nothing to judge.")
    if not key:
        return None
    rubric = snapshot.artifact.project.rubric(key)
    if not isinstance(rubric, OwnRubric):
        raise Refusal(f"{quote(key)} is not one of this project's own rubrics. Define it in Settings.")
    return rubric


def run_of(
    report: Report, path: str, moment: Moment, files: Mapping[str, File], before: Callable[[Report], Iterable[Report]]
) -> FoundRun:
    """Return a run for a judge's report. A grading of one text or trial takes its date, and follows the gradings
    `before` it.
    """
    if report.version:
        report = follow(replace(report, date=moment.at), before(report))
    return judged_run(report, path, moment, files)


def _upload(snapshot: Snapshot, judge: str, user_id: int | None, job: Job | None = None) -> Upload:
    # Each judging is an upload of its own, so it has a receipt and can be undone.
    title = f"{snapshot.name[:100]}, judged by {judge}"[:200]
    brought = snapshot.upload  # Its subject and labels describe the artifact, whoever judges it.
    commit = {"commit": snapshot.details["commit"][:7]} if "commit" in snapshot.details else {}
    labels = brought.labels | commit
    described = {"subject": brought.subject, "labels": labels, "automatic_labels": list(labels), "is_build": False}
    described["case"] = given_case(_revisions_on(snapshot))
    return Upload.objects.create(project=brought.project, user_id=user_id, title=title, job=job, **described)


def _revisions_on(snapshot: Snapshot) -> list[Revision]:
    return list(snapshot.revisions.select_related("upload").defer("content").order_by("upload_id", "pk"))


def _note_on(snapshot: Snapshot) -> FolderNote:
    """Return the latest note that came with the snapshot, less the labels that were typed over it."""
    for revision in reversed(_revisions_on(snapshot)):
        if revision.note:
            typed = snapshot.upload.labels.keys() - snapshot.upload.automatic_labels
            return FolderNote(**revision.note).without_labels(typed)
    return NO_NOTE


def _store(upload: Upload, snapshot: Snapshot, report: Report, **hooks: Any) -> None:
    named = snapshot.originals.filter(path__in=report.details.get("screenshots", ()))
    shots = {original.path: originals.as_file(original) for original in named}
    moment = Moment(snapshot.occurred_at, snapshot.time_source)
    run = run_of(report, snapshot.name, moment, shots, partial(earlier_runs.before_stored, snapshot))
    item = Item(snapshot.name, runs=[run], snapshot_id=snapshot.pk, folder_note=_note_on(snapshot))
    ingest(upload, lambda _: iter([item]), **hooks)


def save_manual(snapshot: Snapshot, report: Report, user_id: int | None) -> Run:
    upload = _upload(snapshot, "hand" if report.judge == "manual" else report.judge, user_id)
    _store(upload, snapshot, report)
    line = upload.lines.select_related("run").earliest("pk")
    if line.run is None:
        raise Refusal(line.message)
    return line.run


def start_model(snapshot: Snapshot, samples: int, user_id: int | None, rubric: str = "") -> Upload:
    _own_rubric(snapshot, rubric)
    with transaction.atomic():
        job = queue.create(snapshot.artifact.project, "judge", snapshot=snapshot.pk, samples=samples, rubric=rubric)
        return _upload(snapshot, model_config().name, user_id, job)


def run_model(job: Job, claim: queue.Claim) -> None:
    snapshot = Snapshot.objects.filter(pk=job.arguments["snapshot"]).select_related("artifact").first()
    if snapshot is None:
        raise Refusal("What was to be judged has been deleted. Upload it again to have it judged.")
    report = judge_named("model", job.arguments["samples"])(evidence_on(snapshot, job.arguments.get("rubric", "")))
    if not Snapshot.objects.filter(pk=snapshot.pk).exists():
        raise Refusal(f"{snapshot.name} was deleted while it was being judged. Upload it again to have it judged.")
    _store(Upload.objects.get(job=job), snapshot, report, before_commit=claim.confirm)
