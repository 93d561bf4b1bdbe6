from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evalsite.backup import restore
from evaluations.management import base
from evaluations.services import migrate


class Command(base.Command):
    help = "Bring back a backup from this or an earlier version, on either database. Stop the server first."
    examples = ("evalsite restore /srv/backups/evalsite.tar.gz",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="PATH", type=Path, help="a file from `evalsite backup`")
        parser.add_argument("--force", action="store_true", help="replace what is stored, keeping it in backups/")
        base.add_json(parser)

    def get_ready(self) -> None:
        migrate.check_services()

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        done = restore.restore(_source(path), force=options["force"])
        if options["json"]:
            self.print_json({**asdict(done), "set_aside": done.set_aside and str(done.set_aside)})
            return
        self.say(f"Restored {done.rows:,} rows and {done.files:,} files, from {base.minute(done.created_at)} UTC.")
        if done.set_aside:
            self.say(f"What was here before is in {done.set_aside}")


def _source(path: Path) -> Path:
    backups = sorted(path.glob("evalsite-*.tar.gz")) if path.is_dir() else [path]
    if len(backups) > 1:
        raise base.BadInput(f"{path} holds {len(backups)} backups. Name one, such as the latest: {backups[-1]}")
    if not (backups and backups[0].is_file()):
        raise base.BadInput(f"There is no backup at {path}. Give a file from `evalsite backup`.")
    return backups[0]
