import os
import signal
import sys
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import timezone

from evalsite.backup import archive, create
from evaluations.management import base
from evaluations.services import migrate


class Command(base.Command):
    help = "Copy every row, original and waiting upload, and the secret, to one file. The server can keep running."
    examples = ("evalsite backup /srv/backups/evalsite.tar.gz", "evalsite backup /srv/backups/")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="PATH", help="a file, or a folder to put a dated file in")
        base.add_json(parser)

    def get_ready(self) -> None:
        migrate.check_services()  # It does not migrate, so a backup can come before an upgrade.

    def handle(self, *args: Any, **options: Any) -> None:
        if "evaluations_project" not in connection.introspection.table_names():
            raise base.BadInput(f"Nothing is stored here yet. Check EVALSITE_HOME ({settings.HOME}) and DATABASE_URL.")
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # So that the unfinished file is removed.
        path = Path(options["path"])
        try:
            path = _destination(path, is_folder=options["path"].endswith(("/", os.sep)))
            made = create.make(path)
        except OSError as error:
            other = f" ({error.filename})" if error.filename and not str(error.filename).endswith(".part") else ""
            advice = "Check the free space and permissions there, or choose another PATH."
            raise base.BadInput(f"No backup was made at {path}: {error.strerror or error}{other}. {advice}") from error
        if made.lost:
            self.stderr.write(f"Files that were already missing from storage: {len(made.lost):,}, as {made.lost[0]}.")
        if options["json"]:
            self.print_json({"path": str(path), **asdict(made)})
        else:
            self.say(f"Backed up {made.rows:,} rows and {made.files:,} files to {path}")


def _destination(path: Path, *, is_folder: bool) -> Path:
    if is_folder or path.is_dir():
        path /= f"evalsite-{timezone.now():%Y%m%d-%H%M%S}.tar.gz"
    elif path.exists() and not (path.is_file() and (not path.stat().st_size or archive.manifest_of(path))):
        raise base.BadInput(f"{path} exists and is not a backup, so it was left alone. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
