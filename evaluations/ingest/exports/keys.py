"""A name for a run that is the same on every instance, and stays when the run is revised.

It is the digest of the run's first report. Where that came with what it grades, a suffix tells apart the sessions,
versions and trials that were given the same report.
"""

from collections.abc import Collection
from typing import Any

from django.db.models import Count, OuterRef, Subquery

from evaluations.core.report import fingerprint
from evaluations.models import Revision, Snapshot


def key_from(digest: str, distinction: Any) -> str:
    return f"{digest}-{fingerprint(distinction)[:12]}"


def digest_in(key: str) -> str:
    """Return the digest of the first report of the run that has this key."""
    return key.partition("-")[0]


def keys_of(runs: Collection[int]) -> dict[int, str]:
    same_text = Snapshot.objects.filter(
        artifact=OuterRef("snapshot__artifact"), digest=OuterRef("snapshot__digest"), pk__lt=OuterRef("snapshot")
    )
    revisions = Revision.objects.filter(run__in=runs).order_by("-upload_id", "-pk")  # So the first has the last word.
    counted = revisions.annotate(repeats=Subquery(same_text.values("artifact").annotate(n=Count("pk")).values("n")))
    graded = ("snapshot__artifact__kind", "snapshot__artifact__key", "snapshot__digest", "repeats")
    keys = {}
    rows = counted.values_list("run", "export_key", "digest", "repeat", *graded)
    for run, export_key, digest, repeat, kind, artifact, *version in rows:
        if export_key:
            keys[run] = export_key
        elif kind:
            keys[run] = key_from(digest, [artifact] if kind == "session" else [artifact, *version])
        else:
            keys[run] = key_from(digest, repeat) if repeat else digest
    return keys
