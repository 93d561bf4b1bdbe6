"""Whether something found is already stored, and as what."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from django.db.models import Q

from evaluations.core.files import File
from evaluations.core.report import REPORTED, Report
from evaluations.evaluators import EXAMINED_KINDS
from evaluations.ingest.discovery.judged import JUDGED, labels_of
from evaluations.ingest.exports import keys
from evaluations.ingest.exports.imported import unpacked
from evaluations.ingest.items import FoundArtifact, FoundRun, ImportedRun
from evaluations.ingest.storage.derive import GUESSED_TIMES
from evaluations.ingest.storage.prepared import Prepared
from evaluations.models import Artifact, Original, Project, Revision, Run, Snapshot, TimeSource
from evaluations.readers.fields.dates import is_date_only

_EXPLICIT_TIMES = (TimeSource.GIVEN, TimeSource.NAME)


def known_artifact(project: Project, found: FoundArtifact, runs: list[FoundRun]) -> Artifact | None:
    """By its key. Where either copy of a session has no id, by its name and its reflection."""
    if artifact := project.artifacts.filter(kind=found.kind, key=found.key).first():
        return artifact
    if found.kind != "session":
        return None
    same_report = Revision.objects.filter(digest__in=[run.digest for run in runs]).exclude(snapshot=None)
    for revision in same_report.select_related("snapshot__artifact").order_by("-pk"):
        stored = revision.snapshot
        if not stored or stored.artifact.project_id != project.pk:
            continue
        if stored.digest == found.digest and not found.details["session_id"]:
            return stored.artifact
        if stored.name == found.name and not (found.details["session_id"] and has_id(stored.artifact)):
            return stored.artifact
    return None


def has_id(session: Artifact) -> bool:
    return any(details.get("session_id") for details in session.snapshots.values_list("details", flat=True))


def known_snapshot(artifact: Artifact, found: FoundArtifact) -> Snapshot | None:
    alike = artifact.snapshots.filter(digest=found.digest).order_by("pk")
    if found.kind in EXAMINED_KINDS:  # Going back to an earlier text is a change.
        return alike.filter(pk=artifact.snapshot_id or 0).first()
    if commit := found.details.get("commit"):  # One that goes back to an earlier text is a version too.
        return alike.filter(details__commit=commit).last() or alike.filter(time_source__in=GUESSED_TIMES).last()
    same = alike.last()
    return None if same is None or _is_revert(found, same, artifact) else same


def _is_revert(found: FoundArtifact, same: Snapshot, artifact: Artifact) -> bool:
    """A skill edited back to an earlier text, as opposed to an old copy sent again."""
    current = artifact.snapshot
    if found.kind != "skill" or current is None or current.pk == same.pk:
        return False
    return found.moment.source == TimeSource.FILE and found.moment.at > max(same.occurred_at, current.occurred_at)


def place_of(found: FoundRun, files: list[Original]) -> str:
    return f"{found.key if isinstance(found, ImportedRun) else files[0].sha256}:{found.position}"


def plainly_new(project: Project, batch: Sequence[Prepared]) -> list[bool]:
    """For each item, whether it is only reports that can be nobody's twin, in the project or in the batch."""
    marks, plain = list(map(_marks, batch)), list(map(_is_plain, batch))
    if undated := {digest for digest, _ in _undated(project)}:
        for index, prepared in enumerate(batch):
            plain[index] &= all(undated_digest(run.report) not in undated for run in prepared.item.runs)
    met = Counter(mark for own in marks for mark in own)
    asked = [mark for is_plain, own in zip(plain, marks, strict=True) if is_plain for mark in own]
    for start in range(0, len(asked), 1000):
        some = asked[start : start + 1000]
        same = Revision.objects.filter(Q(digest__in=some) | Q(narrative_digest__in=some) | Q(place__in=some))
        for owner, *stored in same.values_list("run__project", "digest", "narrative_digest", "place"):
            met.update(stored if owner == project.pk else ())
    return [is_plain and all(met[mark] == 1 for mark in own) for is_plain, own in zip(plain, marks, strict=True)]


def _marks(prepared: Prepared) -> list[str]:
    """All that `twin_of` goes by."""
    marks: list[str] = []
    for run, files in zip(prepared.item.runs, prepared.run_files, strict=True):
        marks += [run.digest, place_of(run, files), *([run.narrative.digest] if run.narrative else [])]
        marks += [run.narrative_digest] if isinstance(run, ImportedRun) and run.narrative_digest else []
    return marks


def _is_plain(prepared: Prepared) -> bool:
    item = prepared.item
    special = (isinstance(run, ImportedRun) or run.position == JUDGED or labels_of(run.report) for run in item.runs)
    return (
        not (item.artifact or item.snapshot_id or item.repo or item.labels or any(special)) and len(item.runs) <= 5000
    )


def twin_of(project: Project, new: Revision) -> Revision | None:
    return next(iter(twins_of(project, new)), None)


def twins_of(project: Project, new: Revision) -> list[Revision]:
    """Return the stored revisions with the same report, likeliest first, but for those of another session."""
    same = Q(digest=new.digest) | Q(narrative_digest=new.digest) | Q(place=new.place)
    if new.narrative_digest:
        same |= Q(digest=new.narrative_digest)
    # The project is checked here: in SQL it would tempt the planner away from these indexes.
    stored = Revision.objects.filter(same).select_related("run").order_by("-pk")
    twins = [twin for twin in stored if twin.run.project_id == project.pk]
    # The report itself before its narrative. An export can bring several runs of one report, each with its time.
    twins.sort(key=lambda twin: (twin.digest != new.digest, twin.occurred_at != new.occurred_at))
    if new.snapshot:
        own = [twin for twin in twins if twin.run.artifact_id == new.snapshot.artifact_id]
        twins = own or [twin for twin in twins if twin.run.artifact_id is None]
    return twins


def holder(twin: Revision, new: Revision) -> Revision:
    """Return the revision of the twin's run that holds exactly what was sent again."""
    if (twin.digest, twin.snapshot_id) == (new.digest, new.snapshot_id):
        return twin
    return twin.run.revisions.filter(digest=new.digest, snapshot=new.snapshot).order_by("pk").last() or twin


def is_another_trial(twin: Revision, new: Revision, file: File) -> bool:
    """Whether a sprint verdict that is known came with another time or version. Failed trials repeat word for word."""
    if new.upload.project.rubric(new.report.rubric).grades != "story" or new.report.judge != REPORTED:
        return False
    is_timed = new.time_source == TimeSource.GIVEN or {new.time_source, twin.time_source} <= {*_EXPLICIT_TIMES}
    differs = is_timed and new.occurred_at not in (twin.occurred_at, twin.run.occurred_at)
    labels = twin.run.label_map
    for key in ("version", "commit"):
        if key in new.upload.labels and key in labels and key not in new.upload.automatic_labels:
            differs |= new.upload.labels[key] not in (labels[key], twin.upload.labels.get(key))
    return differs and not _has_grown(twin.run, file)


def _has_grown(run: Run, file: File) -> bool:
    """Whether the file is, or once was, the log that brought this run, with more written at its end."""
    logs = Original.objects.filter(revision__run=run, role=Original.Role.REPORT, size__lt=file.size)
    return any(hashlib.sha256(file.read()[: log.size]).hexdigest() == log.sha256 for log in logs)


def undated_digest(report: Report) -> str:
    return replace(report, date=None, unread_date="").digest()


def _undated(project: Project, **filters: object) -> list[tuple[str | None, int]]:
    """Return the digest and id of each revision whose date was rejected, and has not been mended since."""
    stored = Revision.objects.filter(undated_digest__isnull=False, **filters)
    rows = stored.values_list("run__project", "run__revision", "pk", "undated_digest")
    # The project is checked here: in SQL it would tempt the planner away from the index.
    return [(digest, pk) for owner, latest, pk, digest in rows if (owner, latest) == (project.pk, pk)]


def undated_run(project: Project, new: Revision) -> Run | None:
    """Return the run of a report that is the same as this one, but for a date that was rejected."""
    if new.report.date is None or new.undated_digest:
        return None
    same = [pk for _, pk in _undated(project, undated_digest=undated_digest(new.report))]
    # A time of day in another zone may fall on the next or the last day in UTC.
    leeway = 0 if is_date_only(new.report.date) else 1
    for revision in Revision.objects.filter(pk__in=same).exclude(upload=new.upload).order_by("pk"):
        # An ambiguous date is mended by one of the days that it could mean. Any other is another run's.
        days = re.findall(r"(?:could be|or) (\d{4}-\d\d-\d\d)", revision.report.unread_date)
        if len(days) < 2 or any(abs((new.report.date.date() - date.fromisoformat(d)).days) <= leeway for d in days):
            return revision.run
    return None


def run_of_session(new: Revision) -> Run | None:
    """The run that a session's reflection revises. Without an id, nothing shows that it is the same session."""
    if new.snapshot is None or not new.snapshot.details.get("session_id"):
        return None
    return new.snapshot.artifact.runs.filter(rubric=new.report.rubric, judge=new.report.judge).order_by("pk").first()


def run_by_judge(snapshot: Snapshot, judge: str, grader: str = "") -> Run | None:
    """A judge has one run for a session, however it grows, and one for each version of anything else.

    Each person who grades by hand is a judge, named by `grader`.
    """
    runs = snapshot.artifact.runs.filter(judge=judge).select_related("revision").order_by("pk")
    for run in runs if snapshot.artifact.kind == "session" else runs.filter(snapshot=snapshot):
        if labels_of(run.report).get("grader", "") == grader:
            return run
    return None


def is_settled(run: Run, new: Revision) -> bool:
    """Whether judging again changed nothing, or was of an older copy than the run's."""
    if run.revision is None or run.snapshot_id is None or new.snapshot_id is None:
        return False
    if run.snapshot_id == new.snapshot_id:
        now_dated = new.time_source == TimeSource.COMMIT and run.time_source in GUESSED_TIMES
        return run.report.digest() == new.report.digest() and not now_dated
    return run.snapshot_id > new.snapshot_id


def imported_run(project: Project, found: ImportedRun) -> Run | None:
    _, measured = unpacked(found.report, {})
    is_story = project.rubric(found.report.rubric).grades == "story"
    is_repeat = is_story and found.report.judge == REPORTED and "-" in found.key
    return keys.run_with(project, found.key, "" if is_repeat else found.digest, has_files=bool(measured))


def holds(run: Run, found: ImportedRun) -> bool:
    """Whether an export's row is this run as it is, or as it once was."""
    _, measured = unpacked(found.report, {})
    same = run.revisions.filter(digest=found.digest)
    return any(run.snapshot_id or not measured or unpacked(revision.report, {})[1] == measured for revision in same)


def adds_to(twin: Revision, new: Revision, files: list[Original]) -> bool:
    """Whether a known report came with something new: its session, its JSON, a narrative or screenshots."""
    revisions = Revision.objects.filter(run_id=twin.run_id)
    if new.snapshot and not revisions.filter(snapshot=new.snapshot).exists():
        return True
    if new.narrative_digest and not revisions.filter(narrative_digest=new.narrative_digest).exists():
        return True
    shots = {file.path for file in files if file.role == Original.Role.SCREENSHOT}
    return bool(shots and shots - set(twin.originals.values_list("path", flat=True)))
