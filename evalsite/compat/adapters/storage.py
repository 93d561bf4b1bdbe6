"""Released functions on the identity of runs, on writing them, and on the database's statistics."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from evaluations.core.files import File
from evaluations.ingest.items import FoundRun, ImportedRun
from evaluations.ingest.storage.prepared import Prepared
from evaluations.ingest.storage.runs import decide, lookup
from evaluations.ingest.storage.runs.facts import Incoming, StoredRun, export_clues
from evaluations.ingest.storage.runs.write import build_revision
from evaluations.ingest.storage.store import store_items
from evaluations.models import Original, Project, ReceiptLine, Revision, Run, Snapshot, Upload

# How `Revision.place` ends for a run that Evalsite judged, and for one from an export.
JUDGED, IMPORTED, IMPORTED_MARK = -1, -2, ":-2"


class Store:
    def __init__(self, upload: Upload) -> None:
        self.upload, self.project = upload, upload.project

    def write(self, prepared: Prepared) -> list[ReceiptLine]:
        return store_items(self.upload, [prepared])

    def write_new(self, batch: Sequence[Prepared]) -> list[ReceiptLine]:
        return store_items(self.upload, batch)


def after_migrating(**_: Any) -> None:
    """Do nothing. The database is ready as soon as its migrations have run."""


def lacking(rows: QuerySet[Any], link: str) -> QuerySet[Any]:
    return rows.filter(**{link: None})


def place_of(found: FoundRun, files: list[Original]) -> str:
    return build_revision(Upload(), found, files, None).place


def plainly_new(project: Project, batch: Sequence[Prepared]) -> list[bool]:
    """Return, for each item, whether it is only uploaded reports that are nowhere else in the project or the batch."""
    upload, reports_by_item = Upload(project=project), []
    for prepared in batch:
        pairs = zip(prepared.item.runs, prepared.run_files, strict=True)
        reports_by_item.append([_facts(build_revision(upload, run, files, None)) for run, files in pairs])
    reports = [report for item_reports in reports_by_item for report in item_reports]
    counts = Counter(clue for report in reports for clue in report.clues() | report.search_clues())

    def is_new(report: Incoming) -> bool:
        is_alone = all(counts[clue] == 1 for clue in report.search_clues())
        return report.origin == Revision.Origin.FILE and is_alone and lookup.look_up(project, [report]) == [[]]

    return [
        not (prepared.item.artifact or prepared.item.snapshot_id or prepared.item.labels) and all(map(is_new, own))
        for prepared, own in zip(batch, reports_by_item, strict=True)
    ]


def twin_of(project: Project, new: Revision) -> Revision | None:
    report = _facts(new)
    duplicates = decide.find_duplicates(report, list(lookup.find_runs(project, report.duplicate_clues()).values()))
    return Revision.objects.get(pk=duplicates[0][1].id) if duplicates else None


def run_of_session(new: Revision) -> Run | None:
    if new.snapshot is None or not new.snapshot.details.get("session_id"):
        return None
    return new.snapshot.artifact.runs.filter(rubric=new.report.rubric, judge=new.report.judge).order_by("pk").first()


def run_by_judge(snapshot: Snapshot, judge: str) -> Run | None:
    runs = snapshot.artifact.runs if snapshot.artifact.kind == "session" else snapshot.runs
    return runs.filter(judge=judge).order_by("pk").first()


def is_settled(run: Run, new: Revision) -> bool:
    return decide.is_settled(_facts(new), _stored(run.pk))


def adds_to(twin: Revision, new: Revision, files: list[Original]) -> bool:
    run = _stored(twin.run_id)
    [duplicate] = [revision for revision in run.revisions if revision.id == twin.pk]
    return decide.adds_to(_facts(new, files), run, duplicate)


def holds(run: Run, found: ImportedRun) -> bool:
    return decide.holds(_stored(run.pk), found.digest, found.report)


def imported_run(project: Project, found: ImportedRun) -> Run | None:
    report = _facts(build_revision(Upload(project=project), found, [], None))
    [runs] = lookup.look_up(project, [report])
    return Run.objects.filter(pk=decide.decide(report, runs).run_id or 0).first()


def run_with(project: Project, key: str, digest: str = "", *, has_files: bool = False) -> Run | None:
    runs = list(lookup.find_runs(project, export_clues(key) | {("uploaded_digest", digest)}).values())
    run = decide.find_by_key(key, runs) or decide.find_uploaded(digest, runs, has_files=has_files)
    return Run.objects.get(pk=run.id) if run else None


def _facts(revision: Revision, files: Sequence[Original] = ()) -> Incoming:
    return lookup.describe(revision, File("", 0), list(files))


def _stored(run_id: int) -> StoredRun:
    return lookup.load_runs([run_id])[run_id]
