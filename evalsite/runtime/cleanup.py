"""Removes what a kill leaves in storage: half-written files, and whole ones that no row names."""

from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from evalsite.config.storage import DRAFTS
from evaluations.ingest import staging
from evaluations.ingest.storage import originals
from evaluations.models import Original, Project, Upload

GRACE = timedelta(hours=6)  # A younger file may be on its way in.


def tidy() -> None:
    staging.clear_ended()
    waiting = set(Upload.objects.exclude(staged_as="").values_list("staged_as", flat=True))
    for folder in ("uploads", DRAFTS):
        for name in originals.listing(folder)[1]:
            if name.partition(".")[0] not in waiting:
                _remove_if_old(f"{folder}/{name}")
    for folder in filter(str.isdecimal, originals.listing("originals")[0]):
        _tidy_originals(Project(pk=int(folder)))  # The project itself may be what was being deleted.


def _tidy_originals(project: Project) -> None:
    """Finish what a killed undo or deletion began. Rows go first, and then the files that they named."""
    unnamed = set(originals.stored_hashes(project))
    unnamed.difference_update(
        Original.objects.filter(project_id=project.pk).values_list("sha256", flat=True).iterator()
    )
    old = [sha256 for sha256 in unnamed if _is_old(Original(project_id=project.pk, sha256=sha256).storage_name)]
    if old:
        originals.discard(project, old)


def _is_old(name: str) -> bool:
    with suppress(FileNotFoundError, NotImplementedError):
        return default_storage.get_modified_time(name) < timezone.now() - GRACE
    return False


def _remove_if_old(name: str) -> None:
    if _is_old(name):
        default_storage.delete(name)
