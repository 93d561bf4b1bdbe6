"""A name for a run that is the same on every instance, and stays when the run is revised.

It is the digest of the run's first report. Where that came with what it grades, a suffix tells apart the sessions and
versions that were given the same report.
"""

from collections.abc import Collection
from typing import Any

from django.db.models import Count, OuterRef, Subquery

from evaluations.ingest.carried import IMPORTED_MARK
from evaluations.models import Project, Revision, Run, Snapshot
from evaluations.report import fingerprint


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
    for run, place, digest, kind, artifact, *version in counted.values_list("run", "place", "digest", *graded):
        if place.endswith(IMPORTED_MARK):
            keys[run] = place.removesuffix(IMPORTED_MARK)
        elif kind:
            keys[run] = key_from(digest, [artifact] if kind == "session" else [artifact, *version])
        else:
            keys[run] = digest
    return keys


def run_with(project: Project, key: str) -> Run | None:
    if imported := _runs(project, place=key + IMPORTED_MARK):
        return Run.objects.get(pk=min(imported))
    alike = _runs(project, digest=key.partition("-")[0], native=True)
    found = [pk for pk, own in keys_of(alike).items() if own == key] if alike else []
    return Run.objects.get(pk=min(found)) if found else None


def same_report(project: Project, digest: str, *, has_files: bool) -> Run | None:
    """A run that was uploaded here with this report, unless each of the two grades files of its own."""
    alike = _runs(project, digest=digest, native=True)
    runs = Run.objects.filter(pk__in=alike).exclude(revisions__place__endswith=IMPORTED_MARK).order_by("pk")
    return (runs.filter(revision__snapshot=None) if has_files else runs).first() if alike else None


def _runs(project: Project, *, native: bool = False, **lookup: str) -> set[int]:
    revisions = Revision.objects.filter(**lookup)
    revisions = revisions.exclude(place__endswith=IMPORTED_MARK) if native else revisions
    # The project is checked here: in SQL it would tempt the planner away from these indexes.
    return {run for run, owner in revisions.values_list("run", "run__project") if owner == project.pk}
