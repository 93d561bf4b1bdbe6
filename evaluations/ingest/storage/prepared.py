"""Puts an item's files in storage, before any row is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from evaluations.core.errors import Problem, Refusal
from evaluations.core.files import File
from evaluations.ingest.items import FoundRun, ImportedRun, Item
from evaluations.ingest.storage import originals
from evaluations.models import Original, Revision, Snapshot, Upload

Role = Original.Role


@dataclass
class Prepared:
    """An item whose files are in storage, so that its rows can be written without reading anything."""

    item: Item
    artifact_files: list[Original] = field(default_factory=list)
    run_files: list[list[Original]] = field(default_factory=list)
    hashes: set[str] = field(default_factory=set)  # Of all that was put in storage for it.


def prepare(upload: Upload, item: Item, keep_content: originals.Keep) -> Prepared:
    kept: dict[int, str] = {}  # The runs of a log share one file, which is hashed once.

    def keep(role: str, path: str, file: File) -> Original:
        if id(file) not in kept:
            kept[id(file)] = keep_content(file)
        return Original(project_id=upload.project_id, role=role, path=path, sha256=kept[id(file)], size=file.size)

    try:
        artifact_files = item.artifact.originals if item.artifact else {}
        prepared = Prepared(item, [keep(Role.FILE, path, file) for path, file in artifact_files.items()])
        prepared.run_files = [[keep(*entry) for entry in _files_of(run)] for run in item.runs]
    except Refusal as refusal:
        prepared = Prepared(Item(item.path, problems=[*item.problems, Problem(item.path, str(refusal))]))
    prepared.hashes = set(kept.values())
    return prepared


def _files_of(run: FoundRun) -> Iterator[tuple[str, str, File]]:
    if isinstance(run, ImportedRun):
        return
    yield Role.REPORT, run.file.name, run.file
    if run.narrative:
        yield Role.NARRATIVE, run.narrative.file.name, run.narrative.file
    for path, file in run.screenshots.items():
        yield Role.SCREENSHOT, path, file


def owned(files: list[Original], **owner: Snapshot | Revision) -> list[Original]:
    return [
        Original(project_id=f.project_id, role=f.role, path=f.path, sha256=f.sha256, size=f.size, **owner)
        for f in files
    ]


def attach(files: list[Original]) -> None:
    if not all(map(originals.exists, {file.sha256: file for file in files}.values())):
        raise Refusal("Its files were deleted while it was being stored. Upload it again.")
    Original.objects.bulk_create(files)
