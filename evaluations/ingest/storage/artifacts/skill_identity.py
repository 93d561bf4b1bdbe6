"""Finds the stored skill that an uploaded one is a version of."""

from collections import defaultdict
from dataclasses import asdict
from functools import partial
from itertools import chain, count

from evaluations.core.errors import Refusal
from evaluations.core.files import join
from evaluations.ingest.items import FoundArtifact
from evaluations.ingest.repos import Source
from evaluations.ingest.storage import originals
from evaluations.ingest.storage.artifacts.likeness import are_alike
from evaluations.ingest.storage.artifacts.skill_fit import Fit, StoredSkill, fit
from evaluations.models import Artifact, Project, ReceiptLine, Snapshot, Upload
from evaluations.text.decoding import decode
from evaluations.text.markdown.parser import split_frontmatter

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
    # Of two that fit alike, the one that has this very text comes first, and then the one at this very path.
    versions = Snapshot.objects.filter(artifact__in=[skill for skill, _ in fits], digest=found.digest)
    same_text = set(versions.values_list("artifact", flat=True)) if len(fits) > 1 else set()
    fits.sort(key=lambda pair: (-pair[1], pair[0].pk not in same_text, pair[0].key != found.key))
    if not fits or fits[0][1] == Fit.ANOTHER:
        return None, Fit.ANOTHER
    skill, best = fits[0]
    is_tied = len(fits) > 1 and fits[1][1] == best == Fit.SAME_TEXT
    return skill, Fit.PROBABLY_SAME if is_tied else best


def restore_path(upload: Upload, found: FoundArtifact) -> None:
    """Give a skill that came alone its known path before it is judged, since advice names its files by that."""
    if not found.source.path:
        skill, answer = best_fit(upload, found)
        if skill and answer >= Fit.PROBABLY_SAME:
            versions = skill.snapshots.only("artifact", "details")
            paths = [source.path for version in versions for source in sources_of(version)]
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
    if not sources and skill.key == found.key and found.standing:  # A history starts with its least alike text.
        return max(answer, Fit.PROBABLY_SAME)
    return answer


def _alike(found: FoundArtifact, skill: Artifact) -> tuple[bool, bool]:
    assert skill.snapshot is not None
    details = skill.snapshot.details
    same_purpose = are_alike(found.details["description"], details["description"])
    stored = skill.snapshot.originals.filter(path=details["file"]).first()
    new = found.originals.get(found.details["file"])
    if not (stored and new):
        return same_purpose, False
    try:
        bodies = [split_frontmatter(text)[1] for text in (originals.text_of(stored), decode(new.read()))]
    except Refusal:
        return same_purpose, False
    return same_purpose, are_alike(*bodies)


def _has_same_neighbours(found: FoundArtifact, project: Project) -> bool:
    paths = set()
    for sources in places_in(project).values():
        paths |= {source.path for source in sources if source.repo == found.source.repo}
    paths.discard(found.source.path)
    return found.repo is not None and sum(map(found.repo.holds, paths)) * 2 > len(paths)


def places_in(project: Project) -> dict[int, list[Source]]:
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
