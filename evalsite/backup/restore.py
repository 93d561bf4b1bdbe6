"""Brings a backup back. Files are added first, and the database then changes in one step or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from evalsite import home
from evalsite.backup import archive, create, rows
from evalsite.config import backends
from evalsite.config.storage import DurableStorage, sync_directory
from evalsite.runtime import process_locks
from evaluations.core.errors import Refusal
from evaluations.services import migrate

_TELLING_TABLES = ("evaluations_project", "evaluations_origin", "auth_user")
_SQLITE_FILES = ("", "-wal", "-shm")


@dataclass(frozen=True)
class Restored:
    created_at: str
    rows: int
    files: int
    set_aside: Path | None


def restore(path: Path, *, force: bool) -> Restored:
    about = archive.verify(path)
    steps = [(app, name) for app, name in about["migrations"]]
    if migrate.unknown(steps, MigrationLoader(None)):
        raise archive.newer(path)
    with migrate.locked():
        _refuse_if_running()
        set_aside, old_files = _set_aside(force)
        files = _add_files(path, set(about["deleted"]))
        with _new_postgres() if connection.vendor == "postgresql" else _new_sqlite():
            _load(path, steps)
        home.set_secret(about["secret"])
        marker = settings.HOME / "demo.loaded"
        marker.touch() if about["demo_loaded"] else marker.unlink(missing_ok=True)
        old_files.difference_update(_stored_names())
        for name in old_files:
            default_storage.delete(name)
        call_command("migrate", interactive=False, verbosity=0)
    return Restored(about["created_at"], sum(about["rows"].values()), files, set_aside)


def _refuse_if_running() -> None:
    others = len(process_locks.living())
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # One that waits for the lock has not started yet.
            cursor.execute(
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = %s "
                "AND pid <> pg_backend_pid() AND wait_event IS DISTINCT FROM 'advisory'",
                [backends.APPLICATION_NAME],
            )
            others += cursor.fetchone()[0]
    if others:
        raise Refusal("Evalsite is running with this data, so nothing was changed. Stop its server and workers first.")


def _has_data() -> bool:
    with connection.cursor() as cursor:
        tables = set(_TELLING_TABLES).intersection(connection.introspection.table_names(cursor))
        return any(cursor.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in tables)


def _stored_names() -> Iterator[str]:
    loader = MigrationLoader(connection)
    return create.stored_names(rows.models_at(loader.applied_migrations, loader))


def _set_aside(force: bool) -> tuple[Path | None, set[str]]:
    """Return where what is here now was kept, and the stored files that need not stay."""
    place = settings.HOME / "backups" / f"replaced-{timezone.now():%Y%m%d-%H%M%S-%f}"
    try:
        migrate.refuse_newer(MigrationLoader(connection))
        if not _has_data():
            return None, set()
        if force:
            place.parent.mkdir(mode=0o700, exist_ok=True)
            create.make(backup := place.with_suffix(".tar.gz"))
            return backup, set(_stored_names())
    except (Refusal, DatabaseError) as error:
        if connection.vendor == "postgresql":
            raise Refusal(f"{error} Restore into a new, empty database.") from error
        if not force:
            raise Refusal(f"{str(error).rstrip('.')}. Add --force to set this database aside and restore.") from error
        return _copy_unread(place), set()
    raise Refusal("This instance already has data. Add --force to set it aside and restore, or use an empty one.")


def _copy_unread(folder: Path) -> Path:
    # A damaged or newer SQLite database is kept as it is, and its files stay in storage.
    connection.close()
    folder.mkdir(mode=0o700, parents=True)
    for file in (*(Path(f"{connection.settings_dict['NAME']}{end}") for end in _SQLITE_FILES), home.path() / "secret"):
        if file.exists():
            shutil.copy2(file, folder)
    return folder


def _add_files(path: Path, deleted: set[str]) -> int:
    count = 0
    for member, stream in archive.members(path):
        name = member.name.removeprefix(archive.FILES)
        if name == member.name or name in deleted:
            continue
        with tempfile.SpooledTemporaryFile(8 << 20, dir=str(settings.HOME)) as whole:  # A storage may seek.
            shutil.copyfileobj(stream, whole)
            whole.seek(0)
            if not isinstance(default_storage, DurableStorage):  # Others may rename rather than replace.
                default_storage.delete(name)
            default_storage.save(name, File(whole, "restored"))
        count += 1
    return count


@contextmanager
def _new_postgres() -> Iterator[None]:
    loader = MigrationLoader(connection)
    with transaction.atomic(), connection.cursor() as cursor:
        for table in (*rows.models_at(loader.applied_migrations, loader), "django_migrations"):
            cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} CASCADE")
        yield


@contextmanager
def _new_sqlite() -> Iterator[None]:
    real = Path(connection.settings_dict["NAME"])
    draft = real.with_suffix(".restoring")
    _remove(draft, *_SQLITE_FILES)
    try:
        with _connected_to(draft):
            yield
        _remove(real, "-wal", "-shm")
        draft.replace(real)
        sync_directory(real.parent)
    finally:
        _remove(draft, *_SQLITE_FILES)


@contextmanager
def _connected_to(file: Path) -> Iterator[None]:
    usual = connection.settings_dict["NAME"]
    connection.close()
    connection.settings_dict["NAME"] = file
    try:
        yield
        with connection.cursor() as cursor:  # Closing would do it too, but would not say if the disk was full.
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        connection.close()
        connection.settings_dict["NAME"] = usual


def _remove(file: Path, *endings: str) -> None:
    for ending in endings:
        Path(f"{file}{ending}").unlink(missing_ok=True)


def _load(path: Path, steps: list[migrate.Step]) -> None:
    """Into the tables as they were when it was made."""
    executor = MigrationExecutor(connection)
    graph: Any = executor.loader.graph
    plan = dict.fromkeys(node for step in steps if step in graph.nodes for node in graph.forwards_plan(step))
    executor.migrate(None, [(graph.nodes[node], False) for node in plan])
    models = rows.models_at(steps, executor.loader)
    with transaction.atomic():
        rows.begin(models)
        for member, stream in archive.members(path):
            if member.name.startswith(archive.ROWS):
                rows.load(models[member.name.split("/")[1]], stream)
        rows.finish(models)
