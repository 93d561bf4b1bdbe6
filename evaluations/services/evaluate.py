"""Evaluating an output, an analysis or a sprint for someone on the web. Nothing that they send is executed."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from django.core.files import File as DjangoFile
from django.core.files.base import ContentFile

from evaluations.core.errors import Refusal
from evaluations.core.evidence import Examined
from evaluations.core.files import File, Folder
from evaluations.evaluators import output, result, sprint
from evaluations.ingest import staging
from evaluations.ingest.archives.analysis_root import unwrapped
from evaluations.ingest.archives.unpack import Unpacker
from evaluations.ingest.discovery import judged
from evaluations.ingest.discovery.artifacts import LOOSE_FILES, examined_item
from evaluations.ingest.items import Item
from evaluations.ingest.pipeline import ingest
from evaluations.ingest.storage.artifacts.placement import recognise
from evaluations.ingest.storage.links import earlier_runs
from evaluations.jobs import queue
from evaluations.judges import model
from evaluations.models import Job, Upload
from evaluations.services import allowed_origins, judging

_CONTRACT, _VARIABLES = "contract.md", "variables.json"


def start_output(upload: Upload, file: File, type: str, judge: str) -> Upload:
    """Examined at once, so that a secret in it is never written to disk. Gives the upload to wait on."""
    examined = output.examine(file, type)
    item = examined_item(examined, examined.evidence.name, upload.subject)
    if judge == "model":
        judging.model_config()
    else:
        _add_run(upload, item, judge)
    upload.title = item.path[:200]
    upload.save()
    ingest(upload, lambda _: iter([item]))
    line = upload.lines.exclude(artifact=None).select_related("artifact__snapshot").first()
    if judge == "model" and line and line.artifact and line.artifact.snapshot:
        return judging.start_model(line.artifact.snapshot, 1, upload.user_id)
    return upload


def start_result(upload: Upload, parts: "list[DjangoFile[Any]]", paths: Sequence[str], judge: str) -> Upload:
    """Start evaluating an analysis. `paths` are the parts' own, where a folder was picked."""
    judging.judge_named(judge)
    entries = [staging.Entry(path, part.size) for path, part in zip(paths, parts, strict=False)]
    staging.accept(upload, parts, entries or None, "evaluate", protocol="result", judge=judge)
    return upload


def start_sprint(upload: Upload, file: File, url: str, variables: Mapping[str, str], judge: str) -> Upload:
    """Start a sprint's trial. The variables wait with the staged files, which go when the job ends."""
    judging.judge_named(judge)
    contract = sprint.read_contract(file)
    if not (url or contract.server):
        raise Refusal("The contract names no server. Give the app's address.")
    allowed_origins.check(url or contract.server)
    waiting = upload.project.jobs.filter(status__in=(Job.Status.QUEUED, Job.Status.RUNNING), kind="evaluate")
    if any(job.arguments.get("story") == contract.story for job in waiting):
        raise Refusal(f"{contract.story} is being evaluated now. Wait for its verdict, so that iterations count truly.")
    upload.title = contract.story
    parts: list[DjangoFile[Any]] = [
        ContentFile(file.read(), _CONTRACT),
        ContentFile(json.dumps(dict(variables)).encode(), _VARIABLES),
    ]
    staging.accept(upload, parts, None, "evaluate", protocol="sprint", judge=judge, url=url, story=contract.story)
    return upload


def run(job: Job, claim: queue.Claim) -> None:
    upload = Upload.objects.select_related("project").get(job=job)
    with Unpacker() as unpacker:
        root = staging.unpack(upload, unpacker)
        examined = _trial(root, job) if job.arguments["protocol"] == "sprint" else _analysis(root, upload)
        store(upload, examined, job.arguments["judge"], before_commit=claim.confirm)


def store(upload: Upload, examined: Examined, judge: str, **hooks: Any) -> None:
    item = examined_item(examined, upload.title, upload.subject)
    _add_run(upload, item, judge)
    ingest(upload, lambda _: iter([item]), **hooks)


def interpreter(judge: str) -> Callable[[str, str], list[str] | None] | None:
    return partial(model.interpret, judging.model_config(), sprint.GRAMMAR) if judge == "model" else None


def _analysis(root: Folder, upload: Upload) -> Examined:
    folder = unwrapped(root)
    folder.name = folder.name or upload.subject or LOOSE_FILES
    return result.examine(folder)


def _trial(root: Folder, job: Job) -> Examined:
    options = sprint.Options(
        url=job.arguments["url"],
        variables=json.loads(root.files[_VARIABLES].read()),
        allowed_origins=allowed_origins.allowed(),
        interpreter=interpreter(job.arguments["judge"]),
    )
    return sprint.examine(sprint.read_contract(root.files[_CONTRACT]), options)


def _add_run(upload: Upload, item: Item, judge: str) -> None:
    artifact = item.artifact
    assert artifact is not None
    recognise(upload, artifact)
    report = judging.judge_named(judge)(judged.evidence_on(artifact))
    before = partial(earlier_runs.before_found, upload.project, artifact)
    item.runs.append(judging.run_of(report, item.path, artifact.moment, artifact.originals, before))
