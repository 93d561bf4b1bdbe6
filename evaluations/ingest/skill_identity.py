"""Finds the stored skill that an uploaded one is a version of, and those that its repo no longer holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from itertools import chain, count

from django.db.models import F

from evaluations import originals
from evaluations.errors import Refusal
from evaluations.files import join
from evaluations.ingest.found import FoundArtifact
from evaluations.ingest.likeness import are_alike
from evaluations.ingest.repos import Repo, Source
from evaluations.ingest.skill_fit import Fit, StoredSkill, fit
from evaluations.models import Artifact, Project, ReceiptLine, Snapshot, Upload
from evaluations.readers.text import decode
from evaluations.skills import split_frontmatter

Outcome = ReceiptLine.Outcome
_MOST_SOURCES = 8  # For each version. A build machine may check a repo out in a new folder every time.


def short_name(key: str) -> str:
    return key.rpartition("/")[2].casefold()[:100]


def sources_of(snapshot: Snapshot) -> list[Source]:
    """Return where this version was seen. The first is the place that brought it."""
    return [Source(**source) for source in snapshot.details.get("sources", ())]


def with_source(details: dict[str, object], known: list[Source], source: Source) -> dict[str, object]:
    sources = known if source in known else [*known[:1], *known[1:][2 - _MOST_SOURCES :], source]
    return details | {"sources": [asdict(each) for each in sources]}


def best_fit(upload: Upload, found: FoundArtifact) -> tuple[Artifact | None, Fit]:
    names = {short_name(found.key), short_name(found.name), short_name(found.details["folder"])}
    fits = []
    for skill in upload.project.artifacts.filter(short_name__in=names).select_related("snapshot").order_by("pk"):
        fits.append((skill, _fit(upload, found, skill)))
    fits.sort(key=lambda pair: (-pair[1], pair[0].key != found.key))
    if not fits or fits[0][1] == Fit.ANOTHER:
        return None, Fit.ANOTHER
    skill, best = fits[0]
    is_tied = best == Fit.SAME_TEXT and [each for _, each in fits].count(best) > 1
    is_new_text = not skill.snapshots.filter(digest=found.digest).exists() if is_tied else False
    return skill, Fit.PROBABLY_SAME if is_new_text else best


def restore_path(upload: Upload, found: FoundArtifact | None) -> None:
    """Give a skill that came alone its known path before it is judged, since advice names its files by that."""
    if found and found.kind == "skill" and not found.source.path:
        skill, answer = best_fit(upload, found)
        if skill and answer >= Fit.PROBABLY_SAME:
            paths = [
                source.path for version in skill.snapshots.only("artifact", "details") for source in sources_of(version)
            ]
            found.key = max(paths, key=len, default=skill.key) or found.key


def _fit(upload: Upload, found: FoundArtifact, skill: Artifact) -> Fit:
    versions = list(skill.snapshots.only("artifact", "digest", "details"))
    sources = [sources_of(version) for version in versions if "sources" in version.details]
    unplaced = [Source(path=skill.key)]  # Stored before places were kept, when its path was all that named it.
    stored = StoredSkill(
        seen_at=[source for places in sources for source in places] or unplaced,
        edited_at=[places[0] for places in sources],
        has_this_text=any(version.digest == found.digest for version in versions),
        is_in_this_upload=ReceiptLine.objects.filter(artifact=skill, upload=upload).exists(),
        alike=partial(_alike, found, skill),
        has_same_neighbours=partial(_has_same_neighbours, found, skill.project),
    )
    answer = fit(found.source, stored)
    if not sources and skill.key == found.key:
        return max(answer, Fit.PROBABLY_SAME)
    return answer


def _alike(found: FoundArtifact, skill: Artifact) -> tuple[bool, bool]:
    assert skill.snapshot is not None
    details = skill.snapshot.details
    same_purpose = are_alike(found.details["description"], details["description"])
    stored, new = (
        skill.snapshot.originals.filter(path=details["file"]).first(),
        found.originals.get(found.details["file"]),
    )
    if not (stored and new):
        return same_purpose, False
    try:
        bodies = [split_frontmatter(text)[1] for text in (originals.text_of(stored), decode(new.read()))]
    except Refusal:
        return same_purpose, False
    return same_purpose, are_alike(*bodies)


def _has_same_neighbours(found: FoundArtifact, project: Project) -> bool:
    paths = set()
    for sources in _places(project).values():
        paths |= {source.path for source in sources if source.repo == found.source.repo}
    paths.discard(found.source.path)
    return found.repo is not None and sum(map(found.repo.holds, paths)) * 2 > len(paths)


def _places(project: Project) -> dict[int, list[Source]]:
    """Return where each skill that is not gone has been seen, by its id."""
    places: dict[int, list[Source]] = defaultdict(list)
    versions = Snapshot.objects.filter(artifact__project=project, artifact__kind="skill", artifact__is_gone=False)
    for pk, sources in versions.values_list("artifact", "details__sources"):
        places[pk] += [Source(**source) for source in sources or ()]
    return places


def free_key(project: Project, kind: str, key: str, repo: str = "") -> str:
    """Return the key, or where it is taken, the key under its repo's name or with a number."""
    numbered = (f"{join(repo, key)} ({number})" for number in count(2))
    taken = project.artifacts.filter(kind=kind)
    return next(each for each in chain([key, join(repo, key)], numbered) if not taken.filter(key=each).exists())


def mark_gone(upload: Upload, repo: Repo) -> list[ReceiptLine]:
    """Mark the skills that this repo held earlier and now lacks. The upload's lines so far must be stored."""
    if repo.part is None:
        return []
    lines = upload.lines.filter(kind="skill").exclude(outcome=Outcome.GONE)
    outdated = lines.filter(outcome=Outcome.UNCHANGED).exclude(snapshot=F("artifact__snapshot"))
    if outdated.exclude(snapshot__time_source="commit").exists():
        return []  # It is an old copy, so it lacks what has come since.
    sent = dict(lines.values_list("artifact", "outcome"))
    places = _places(upload.project)
    known = [places[pk] for pk, outcome in sent.items() if outcome != Outcome.CREATED]
    names = _names_of(repo, known, places.values())
    missing = [pk for pk, sources in places.items() if pk not in sent and _was_in(repo, names, sources)]
    gone = []
    for skill in Artifact.objects.filter(pk__in=missing).order_by("key"):
        message = "Its repo no longer holds it, so it leaves the ranking and the gate. Its runs are kept."
        gone.append(ReceiptLine(kind="skill", outcome=Outcome.GONE, path=skill.key, message=message, artifact=skill))
    if gone:
        Artifact.objects.filter(pk__in=missing).update(is_gone=True)
        upload.project.mark_edited()
    return gone


def _names_of(repo: Repo, known: Iterable[list[Source]], stored: Iterable[list[Source]]) -> set[str]:
    """Return the repo's names: its own if it brought a known skill, and any that has most skills in common."""
    if not repo.name:
        return set()
    here = {repo.source(path) for path in repo.paths}
    shared = _count_by_repo(sources for sources in known if not here.isdisjoint(sources))
    held = _count_by_repo(stored)
    return {
        name
        for name, number in shared.items()
        if name == repo.name or (number * 2 > len(repo.paths) and number * 2 >= held[name])
    }


def _count_by_repo(skills: Iterable[list[Source]]) -> Counter[str]:
    return Counter(name for sources in skills for name in {source.repo for source in sources if source.repo})


def _was_in(repo: Repo, names: set[str], sources: list[Source]) -> bool:
    """Whether a skill was in the part of the repo that was sent, and in no other repo that may still hold it."""
    was_here = False
    for source in sources:
        if source.path and source.path in repo.paths:
            return False  # The receipt asks whether what is there now is this skill.
        if not source.path:
            continue
        here = repo.source(source.path)
        in_git = here.same_git_repo(source)
        if in_git is False:
            return False
        if in_git or source.repo in names or (here.location and here.location == source.location):
            was_here |= not repo.part or f"{source.path}/".startswith(f"{repo.part}/")
    return was_here
