"""Decides which stored artifact a found one belongs to, and what to ask where the evidence cannot decide."""

from contextlib import suppress
from dataclasses import dataclass

from evaluations.core.errors import Refusal, quote
from evaluations.core.files import File
from evaluations.evaluators import KEPT_FOLDER
from evaluations.ingest.items import FoundArtifact
from evaluations.ingest.storage import originals
from evaluations.ingest.storage.artifacts import lookup, skill_identity
from evaluations.ingest.storage.artifacts.likeness import are_alike
from evaluations.ingest.storage.artifacts.skill_fit import Fit
from evaluations.ingest.storage.prepared import Prepared
from evaluations.models import Artifact, Snapshot, Upload
from evaluations.text.decoding import decode

_RECENT = 20  # How many of the latest look-alikes are compared.


@dataclass(frozen=True)
class Placement:
    artifact: Artifact | None = None  # None for something new.
    other: Snapshot | None = None  # What the question is about.
    question: str = ""


def recognise(upload: Upload, found: FoundArtifact) -> None:
    """Give it the key of the series that it will join. Call it before judging, which names files and earlier runs."""
    if found.kind == "skill":
        skill_identity.restore_path(upload, found)
    elif found.kind in ("output", "analysis") and found.key == found.name and not upload.subject:
        # Things of one name that a person has parted are told apart by their texts.
        namesakes = list(upload.project.artifacts.filter(kind=found.kind, name=found.name).order_by("-snapshot_id"))
        for artifact in namesakes[:_RECENT] if len(namesakes) > 1 else ():
            if artifact.snapshot and are_alike(_text_of(found.originals), _stored_text(artifact.snapshot)):
                found.key = found.details["subject"] = artifact.key
                return


def place(upload: Upload, prepared: Prepared) -> Placement:
    incoming = prepared.item.artifact
    assert incoming is not None
    if incoming.kind == "skill":
        return _place_skill(upload, incoming)
    known = lookup.known_artifact(upload.project, incoming, prepared.item.runs)
    if incoming.kind == "session":
        return Placement(known) if known else _place_mended_session(upload, incoming, prepared)
    if incoming.kind == "story" or upload.subject:
        return Placement(known)
    return _place_text(upload, incoming, known)


def _place_skill(upload: Upload, found: FoundArtifact) -> Placement:
    skill, fit = skill_identity.best_fit(upload, found)
    if skill is None or fit > Fit.PROBABLY_SAME:
        return Placement(skill)
    question = f"Is this the same skill as {quote(skill.key, 200)}? Nothing shows whether they are from one repo"
    if fit == Fit.PROBABLY_SAME:
        return Placement(skill, skill.snapshot, f"{question}. It was taken for a new version.")
    return Placement(None, skill.snapshot, f"{question}, so it was given a series of its own.")


def _place_mended_session(upload: Upload, found: FoundArtifact, prepared: Prepared) -> Placement:
    # Where one copy's database cannot be read, the other files must show that the two are one session.
    hashes = {file.path: file.sha256 for file in prepared.artifact_files if not file.path.lower().startswith("state.")}
    has_id = bool(found.details["session_id"])
    if not (has_id or found.findings):
        return Placement()
    sharing: set[int] = set()
    for path, sha256 in hashes.items():
        if path.lower() in ("report.md", "journal.md"):
            same_file = upload.project.originals.filter(sha256=sha256).order_by("-pk")
            sharing.update(same_file.exclude(snapshot=None).values_list("snapshot", flat=True)[:_RECENT])
    doubt = Placement()
    for copy in Snapshot.objects.filter(pk__in=sharing).select_related("artifact").order_by("-pk"):
        if has_id and (copy.details.get("session_id") or lookup.has_id(copy.artifact)):
            continue
        if copy.artifact.kind != "session" or not (has_id or copy.name == found.name):
            continue
        stored = dict(copy.originals.exclude(path__istartswith="state.").values_list("path", "sha256"))
        if stored == hashes:
            return Placement(copy.artifact)
        if doubt.other is None:
            question = f"Is this the same session as {quote(copy.name)}? One of the two has no readable database"
            doubt = Placement(None, copy, f"{question}, and their files differ, so it was stored as another.")
    return doubt


def _place_text(upload: Upload, found: FoundArtifact, known: Artifact | None) -> Placement:
    # An output or an analysis follows its name. One that has none starts a series, unless it is stored already.
    text = _text_of(found.originals)
    if known and known.snapshot:
        if known.snapshot.digest == found.digest or are_alike(text, _stored_text(known.snapshot)):
            return Placement(known)
        question = f"Is this a new version of {quote(known.key)}? They share little but their name."
        return Placement(known, known.snapshot, f"{question} It was taken for one.")
    if not found.details.get("is_nameless"):
        return Placement()
    versions = Snapshot.objects.filter(artifact__project=upload.project, artifact__kind=found.kind).order_by("-pk")
    if same := versions.filter(digest=found.digest).first():
        return Placement(same.artifact)
    for version in versions.select_related("artifact")[:_RECENT]:
        if are_alike(text, _stored_text(version)):
            question = f"Is this a new version of {quote(version.artifact.key)}? They are alike, but it has no name"
            return Placement(None, version, f"{question}, so it was given a series of its own.")
    return Placement()


def _stored_text(snapshot: Snapshot) -> str:
    return _text_of({file.path: originals.as_file(file) for file in snapshot.originals.all()})


def _text_of(files: dict[str, File]) -> str:
    """Return the start of each of the first files, which is enough to tell an edit from something else."""
    starts = []
    for path in sorted(files)[:20]:
        if not path.startswith(f"{KEPT_FOLDER}/"):
            with suppress(Refusal), files[path].open() as stream:
                starts.append(decode(stream.read(20_000)))
    return "\n".join(starts)
