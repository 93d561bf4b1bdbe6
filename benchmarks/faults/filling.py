"""A full disk: a real, small filesystem under one part at a time. Mounting it needs root."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from benchmarks.faults import services
from benchmarks.faults.instance import DEFAULT, SHARED, Instance, deployed, expect, new_database
from benchmarks.faults.load import Load

PARTS = ("SQLite", "storage", "temporary folder", "PostgreSQL")


class CannotMount(Exception):
    pass


@contextmanager
def small_disk(mebibytes: int = 64) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="evalsite-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", f"size={mebibytes}m", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            raise CannotMount("a small filesystem cannot be mounted here, which needs root on Linux")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk: Path) -> Iterator[None]:
    with (disk / "filler").open("wb", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(1 << 16))
    yield
    (disk / "filler").unlink()


def _deployed_on(disk: Path, part: str, stack: ExitStack) -> Instance:
    if part == "PostgreSQL":
        import psycopg

        postgres = stack.enter_context(services.postgres())
        (disk / "tables").mkdir()
        if os.geteuid() == 0:
            shutil.chown(disk / "tables", "nobody")
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            connection.execute(f"CREATE TABLESPACE small LOCATION '{disk / 'tables'}'")
        return stack.enter_context(deployed(SHARED, postgres, DATABASE_URL=new_database(postgres, "TABLESPACE small")))
    storage = disk if part == "storage" else stack.enter_context(tempfile.TemporaryDirectory(prefix="evalsite-"))
    settings = {"EVALSITE_STORAGE_OPTIONS": json.dumps({"location": str(storage)})}
    if part != "storage":
        settings |= {"EVALSITE_HOME": str(disk / "home")} if part == "SQLite" else {"TMPDIR": str(disk)}
    return stack.enter_context(deployed(DEFAULT, None, **settings))


def full_disk(part: str) -> dict[str, object]:
    """It fills while uploads are being read. More are sent until three are refused; then room is made."""
    with ExitStack() as stack:
        disk = stack.enter_context(small_disk())
        instance = _deployed_on(disk, part, stack)
        load, padding = Load(instance), 3 << 20 if part == "temporary folder" else 0
        load.send(load.fresh(5), padding=padding)
        load.settle()
        load.send(load.fresh(15))
        with filled(disk):
            while load.statuses[507] < 3:
                answer = load.send(load.fresh(1), padding=padding)
                clear = answer.status == 202 or (answer.status == 507 and "disk is full" in answer.data.decode())
                expect(clear, f"The answer was {answer.status}: {answer.data[:300]!r}")
                expect(len(load.accepted) < 500, "The disk never filled.")
            expect(instance.api("/uploads/1").status == 200, "Nothing can be read while the disk is full.")
        expect(load.send(load.fresh(5), padding=padding).status == 202, "It did not recover once there was room.")
        figures = load.audit()
        if part != "PostgreSQL":
            with closing(sqlite3.connect(instance.home / "evalsite.sqlite3")) as database:
                expect(database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "The database is damaged.")
        made = json.loads(instance.run("backup", instance.folder / "after.tar.gz", "--json"))
        expect(not made["lost"], f"These originals are gone: {made['lost']}")
        return {"refused with 507": load.statuses[507], **figures}
