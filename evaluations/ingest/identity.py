"""Whether something found is already stored, and as what."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Q

from evaluations.evaluators import EXAMINED_KINDS
from evaluations.ingest import keys
from evaluations.ingest.carried import unpacked
from evaluations.ingest.derive import GUESSED_TIMES
from evaluations.ingest.found import FoundArtifact, FoundRun, ImportedRun
from evaluations.ingest.judged import JUDGED, labels_of
from evaluations.ingest.prepared import Prepared
from evaluations.models import Artifact, Original, Project, Revision, Run, Snapshot, TimeSource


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
        if stored.name == found.name and not (found.details["session_id"] and _has_id(stored.artifact)):
            return stored.artifact
    return None


def _has_id(session: Artifact) -> bool:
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
    return not (item.artifact or item.snapshot_id or item.labels or any(special)) and len(item.runs) <= 5000


def twin_of(project: Project, new: Revision) -> Revision | None:
    """A stored revision with the same report, unless it belongs to another session."""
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
    return twins[0] if twins else None


def run_of_session(new: Revision) -> Run | None:
    """The run that a session's reflection revises. Without an id, nothing shows that it is the same session."""
    if new.snapshot is None or not new.snapshot.details.get("session_id"):
        return None
    return new.snapshot.artifact.runs.filter(rubric=new.report.rubric, judge=new.report.judge).order_by("pk").first()


def run_by_judge(snapshot: Snapshot, judge: str) -> Run | None:
    """A judge has one run for a session, however it grows, and one for each version of anything else."""
    runs = snapshot.artifact.runs.filter(judge=judge).select_related("revision").order_by("pk")
    return (runs if snapshot.artifact.kind == "session" else runs.filter(snapshot=snapshot)).first()


def is_settled(run: Run, new: Revision) -> bool:
    """Whether judging again changed nothing, or was of an older copy than the run's."""
    if run.revision is None or run.snapshot_id is None or new.snapshot_id is None:
        return False
    if run.snapshot_id == new.snapshot_id:
        now_dated = new.time_source == TimeSource.COMMIT and run.time_source in GUESSED_TIMES
        return run.revision.digest == new.digest and not now_dated
    return run.snapshot_id > new.snapshot_id


def imported_run(project: Project, found: ImportedRun) -> Run | None:
    _, measured = unpacked(found.report, {})
    return keys.run_with(project, found.key, found.digest, has_files=bool(measured))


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
