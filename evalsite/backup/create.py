"""Copies a live instance. The rows are those of one moment, and every file that they name is with them."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from dashboards import demo
from evalsite import __version__
from evalsite.backup import archive, rows
from evaluations.core.errors import Refusal
from evaluations.services import migrate
from evaluations.transactions import one_moment

_MOST_ROUNDS = 200
_MISSES = 3  # A file that this many moments name, and that is not there after any, was lost before the backup.


@dataclass(frozen=True)
class Made:
    rows: int
    files: int
    lost: list[str]


def make(path: Path) -> Made:
    about = {"version": __version__, "created_at": timezone.now().isoformat()}
    with archive.writing(path, about) as writer:
        copied: set[str] = set()
        misses: Counter[str] = Counter()
        # A file may be deleted after the moment. Then a later one is taken, which needs only the newer files.
        for _ in range(_MOST_ROUNDS):
            with one_moment():
                loader = MigrationLoader(connection)
                migrate.refuse_newer(loader)
                models = rows.models_at(loader.applied_migrations, loader)
                wanted = dict.fromkeys(stored_names(models))
                copied.update([name for name in wanted if name not in copied and _copy(name, writer, path.parent)])
                misses.update(missing := [name for name in wanted if name not in copied])
                if all(misses[name] >= _MISSES for name in missing):
                    counts = {table: _write_table(table, model, writer) for table, model in models.items()}
                    writer.add_json(archive.CONTENTS, _contents(loader, counts, copied.difference(wanted)))
                    return Made(sum(counts.values()), len(wanted) - len(missing), missing)
        raise Refusal("Files were being deleted faster than they could be copied. Try again at a quieter time.")


def _contents(loader: MigrationLoader, counts: dict[str, int], deleted: set[str]) -> dict[str, Any]:
    return {
        "migrations": sorted(loader.applied_migrations),
        "rows": counts,
        "deleted": sorted(deleted),
        "secret": settings.SECRET_KEY,
        "demo_loaded": not demo.is_due(),
    }


def stored_names(models: rows.Models) -> Iterator[str]:
    """Yield the files that the rows need. Staged ones are first, as they go soonest."""
    if "evaluations_upload" not in models:
        return
    waiting = (
        models["evaluations_upload"]
        .objects.filter(job__status__in=("queued", "running", "failed"))
        .exclude(staged_as="")
    )
    for staged_as in waiting.order_by("pk").values_list("staged_as", flat=True):
        yield from (f"uploads/{staged_as}.{part}" for part in ("manifest", "bundle"))
    kept = models["evaluations_original"].objects.values_list("project_id", "sha256").distinct()
    for project_id, sha256 in kept.iterator():
        yield f"originals/{project_id}/{sha256[:2]}/{sha256}"


def _copy(name: str, writer: archive.Writer, scratch: Path) -> bool:
    with tempfile.SpooledTemporaryFile(8 << 20, dir=str(scratch)) as whole:  # It may vanish half-way.
        try:
            with default_storage.open(name) as stream:
                shutil.copyfileobj(stream, whole)
        except Exception as error:  # Each storage has its own word for "not found".
            if not isinstance(error, FileNotFoundError) and default_storage.exists(name):
                raise
            return False
        writer.add(archive.FILES + name, whole)
    return True


def _write_table(table: str, model: Any, writer: archive.Writer) -> int:
    total = 0
    for piece, count in rows.pieces(model):
        writer.add(f"{archive.ROWS}{table}/{total}.jsonl", piece)
        total += count
    return total
