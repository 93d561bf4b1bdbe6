"""Brings the database to this version's tables, without risking what it holds."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files.storage import storages
from django.core.management import call_command
from django.db import DatabaseError, Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from evaluations.core.errors import Refusal

Step = tuple[str, str]  # An app, and one of its migrations.


def check_services() -> None:
    """That the storage can be built, and that the database answers."""
    if settings.SERVICE_FAULT:
        raise Refusal(settings.SERVICE_FAULT)
    try:
        storages["default"]
    except Exception as error:  # The backend is someone else's code.
        cause = f"EVALSITE_STORAGE or EVALSITE_STORAGE_OPTIONS cannot be used: {str(error).rstrip('.')}."
        raise Refusal(f"{cause} Correct or unset them.") from error
    if connection.vendor == "postgresql":
        try:
            connection.ensure_connection()
        except Error as error:
            cause = " ".join(str(error).split())
            raise Refusal(f"Cannot use PostgreSQL: {cause} Check DATABASE_URL, and that the server is up.") from error


def _key(name: str) -> int:
    return zlib.crc32(f"evalsite.{name}".encode())


def lock_until_commit(name: str) -> None:
    """Take a named lock, for a rule that no one row can guard. On SQLite a transaction already has the only lock."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_key(name)])


@contextmanager
def locked() -> Iterator[None]:
    """Keeps other processes, on any machine, from starting while the tables change."""
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_key("migrate")])
    try:
        yield
    finally:
        with suppress(DatabaseError), connection.cursor() as cursor:  # A lost connection has let go of it.
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_key("migrate")])


def unknown(steps: Iterable[Step], loader: MigrationLoader) -> list[str]:
    squashed = {step for migration in loader.disk_migrations.values() for step in migration.replaces}
    return sorted(".".join(step) for step in set(steps) - set(loader.disk_migrations) - squashed)


def refuse_newer(loader: MigrationLoader) -> None:
    strange = unknown(loader.applied_migrations, loader)
    if strange and not any(app == "evaluations" for app, _ in loader.applied_migrations):
        raise Refusal(f"This database is another application's (it has {strange[0]}). Give Evalsite one of its own.")
    if strange:
        raise Refusal(
            f"This data is from a newer version of Evalsite (it has the migration {strange[0]}), and was not changed. "
            "Upgrade Evalsite, or restore a backup that this version made."
        )


def safeguard() -> bool:
    """Refuse newer data, and copy a SQLite database that is about to change. Says whether a migration is due."""
    executor = MigrationExecutor(connection)
    refuse_newer(executor.loader)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    # A first start that was interrupted has no data, and so no projects' table.
    if plan and connection.vendor == "sqlite" and "evaluations_project" in connection.introspection.table_names():
        _copy_to(settings.HOME / "backups" / f"before-{plan[0][0]}.sqlite3")
    return bool(plan)


def _copy_to(path: Path) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    draft = path.with_suffix(".part")
    try:
        draft.unlink(missing_ok=True)
        os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
        with closing(sqlite3.connect(draft)) as copy:
            connection.connection.backup(copy)
        draft.replace(path)
    except (OSError, sqlite3.Error) as error:
        draft.unlink(missing_ok=True)
        cause = f"The database could not be copied to {path}, so it was not upgraded: {error}."
        raise Refusal(f"{cause} Make room there, and start again.") from error


def get_ready() -> None:
    check_services()
    with locked():
        if safeguard():
            call_command("migrate", interactive=False, verbosity=0)
