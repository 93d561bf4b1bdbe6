"""Removes what a kill leaves in storage: half-written files, and staged files whose upload was never recorded."""

from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from evalsite.config.storage import DRAFTS
from evaluations.ingest import staging
from evaluations.ingest.storage import originals
from evaluations.models import Upload

GRACE = timedelta(hours=6)  # A younger file may be on its way in.


def tidy() -> None:
    staging.clear_ended()
    waiting = set(Upload.objects.exclude(staged_as="").values_list("staged_as", flat=True))
    for folder in ("uploads", DRAFTS):
        for name in originals.listing(folder)[1]:
            if name.partition(".")[0] not in waiting:
                _remove_if_old(f"{folder}/{name}")


def _remove_if_old(name: str) -> None:
    with suppress(FileNotFoundError, NotImplementedError):
        if default_storage.get_modified_time(name) < timezone.now() - GRACE:
            default_storage.delete(name)
