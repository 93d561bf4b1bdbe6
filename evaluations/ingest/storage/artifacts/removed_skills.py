"""Marks the skills that a repo held earlier and now lacks."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import F

from evaluations.ingest.repos import Repo, Source
from evaluations.ingest.storage.artifacts.skill_identity import places_in, sources_of
from evaluations.models import Artifact, ReceiptLine, TimeSource, Upload

Outcome = ReceiptLine.Outcome
_MESSAGE = "Its repo no longer holds it, so it leaves the ranking. Its runs are kept."


def mark_gone(upload: Upload, repo: Repo) -> list[ReceiptLine]:
    """Mark the skills that a repo no longer has. The upload's lines so far must be stored."""
    if repo.part is None or _is_old_copy(upload):
        return []
    lines = upload.lines.filter(kind="skill").exclude(outcome=Outcome.GONE)
    sent = set(lines.exclude(snapshot__time_source=TimeSource.COMMIT).values_list("artifact", flat=True))
    places = places_in(upload.project)
    here = {repo.source(path) for path in repo.paths}
    known = set(lines.exclude(outcome=Outcome.CREATED).values_list("artifact", flat=True))
    known = {pk for pk in known if not here.isdisjoint(places[pk])}
    names = _names_of(repo, [places[pk] for pk in known], places.values())
    missing = []
    for pk, sources in places.items():
        if pk not in sent and (_was_in(repo, names, sources) if sources else _came_with(repo, pk, known)):
            missing.append(pk)
    skills = list(Artifact.objects.filter(pk__in=missing).order_by("key"))
    Artifact.objects.filter(pk__in=missing).update(is_gone=True)
    return [ReceiptLine(kind="skill", outcome=Outcome.GONE, path=s.key, message=_MESSAGE, artifact=s) for s in skills]


def _is_old_copy(upload: Upload) -> bool:
    """Return whether the upload holds a version that a later upload of a repo has replaced. It then lacks what came
    since.
    """
    outdated = upload.lines.filter(kind="skill", outcome=Outcome.UNCHANGED).exclude(snapshot=F("artifact__snapshot"))
    for line in outdated.exclude(snapshot__time_source=TimeSource.COMMIT).select_related("artifact__snapshot"):
        current = line.artifact.snapshot if line.artifact else None
        sources = sources_of(current) if current else []
        if not sources or any(source.path for source in sources):  # It did not come alone.
            return True
    return False


def _are_one_repo(shared: int, sent: int, held: int) -> bool:
    """Outside git, a repo is known by its skills: most of those sent, and at least half of those that it held."""
    return shared * 2 > sent and shared * 2 >= held


def _names_of(repo: Repo, known: Iterable[list[Source]], stored: Iterable[list[Source]]) -> set[str]:
    shared, held = _count_by_repo(known), _count_by_repo(stored)
    names = set()
    for name, number in shared.items() if repo.name else ():
        # Under its own name, half of those sent will do.
        if _are_one_repo(number, len(repo.paths) - (name == repo.name), held[name]):
            names.add(name)
    return names


def _count_by_repo(skills: Iterable[list[Source]]) -> Counter[str]:
    return Counter(name for sources in skills for name in {source.repo for source in sources if source.repo})


def _is_covered(repo: Repo, path: str) -> bool:
    return path not in repo.paths and (not repo.part or f"{path}/".startswith(f"{repo.part}/"))


def _was_in(repo: Repo, names: set[str], sources: list[Source]) -> bool:
    """Return whether a skill was in the part of the repo that was sent, and in no other repo that may still hold it."""
    paths = []
    for source in (source for source in sources if source.path):
        here = repo.source(source.path)
        in_git = here.same_git_repo(source)
        if in_git is False or here.has_other_remote(source):
            return False
        if in_git or source.repo in names or (here.location and here.location == source.location):
            paths.append(source.path)
        elif source.repo not in ("", repo.name):
            return False
    return bool(paths) and all(_is_covered(repo, path) for path in paths)


def _came_with(repo: Repo, pk: int, known: set[int]) -> bool:
    # A skill that was stored before places were kept belongs with the others of its last upload.
    last = (
        ReceiptLine.objects.filter(artifact=pk, upload__undone_at=None).select_related("artifact").order_by("pk").last()
    )
    if not (last and last.artifact and _is_covered(repo, last.artifact.key)):
        return False
    others = set(ReceiptLine.objects.filter(upload=last.upload_id, kind="skill").values_list("artifact", flat=True))
    return _are_one_repo(len(known & others), len(repo.paths), len(others))
