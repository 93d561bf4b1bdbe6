"""A name for a run that is the same on every instance, and stays when the run is revised.

It is the digest of the run's first report. Where that came with what it grades, a suffix tells apart the sessions,
versions and trials that were given the same report.
"""

from collections.abc import Collection
from typing import Any

from django.db.models import Count, OuterRef, Q, Subquery

from evaluations.core.report import fingerprint
from evaluations.ingest.exports.imported import IMPORTED_MARK
from evaluations.models import Project, Revision, Run, Snapshot


def key_from(digest: str, distinction: Any) -> str:
    return f"{digest}-{fingerprint(distinction)[:12]}"


def keys_of(runs: Collection[int]) -> dict[int, str]:
    same_text = Snapshot.objects.filter(
        artifact=OuterRef("snapshot__artifact"), digest=OuterRef("snapshot__digest"), pk__lt=OuterRef("snapshot")
    )
    revisions = Revision.objects.filter(run__in=runs).order_by("-upload_id", "-pk")  # So the first has the last word.
    counted = revisions.annotate(repeats=Subquery(same_text.values("artifact").annotate(n=Count("pk")).values("n")))
    graded = ("snapshot__artifact__kind", "snapshot__artifact__key", "snapshot__digest", "repeats")
    keys = {}
    rows = counted.values_list("run", "place", "digest", "repeat", *graded)
    for run, place, digest, repeat, kind, artifact, *version in rows:
        if place.endswith(IMPORTED_MARK):
            keys[run] = place.removesuffix(IMPORTED_MARK)
        elif kind:
            keys[run] = key_from(digest, [artifact] if kind == "session" else [artifact, *version])
        else:
            keys[run] = key_from(digest, repeat) if repeat else digest
    return keys


def run_with(project: Project, key: str, digest: str = "", *, has_files: bool = False) -> Run | None:
    """Failing the key, a run that was uploaded here with this `digest`, unless each grades files of its own."""
    place = key + IMPORTED_MARK
    uploaded = Q(digest__in=[key.partition("-")[0], digest]) & ~Q(place__endswith=IMPORTED_MARK)
    rows = Revision.objects.filter(Q(place=place) | uploaded).values_list("run__project", "run", "place", "digest")
    # The project is checked here: in SQL it would tempt the planner away from these indexes.
    near = [row[1:] for row in rows if row[0] == project.pk]
    if not near:
        return None
    found = [run for run, own, _ in near if own == place]
    if found := found or [run for run, own in keys_of({run for run, _, _ in near}).items() if own == key]:
        return Run.objects.get(pk=min(found))
    same = Run.objects.filter(pk__in=[run for run, _, own in near if own == digest]).order_by("pk")
    same = same.exclude(revisions__place__endswith=IMPORTED_MARK)
    return (same.filter(revision__snapshot=None) if has_files else same).first()
