import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluations.core.files import DiskFolder, why_no_folder
from evaluations.management import base
from evaluations.readers.sessions import read_session


class Command(base.Command):
    help = "Print a session directory's metrics as JSON. The directory is only read."
    examples = ("evalsite metrics ./deep-research-sleep",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "directory", metavar="SESSION_DIR", type=Path, help="the folder with its state.db or report.md"
        )
        parser.add_argument("--json", action="store_true", help="changes nothing: the output is always JSON")

    def handle(self, *args: Any, directory: Path, **options: Any) -> None:
        if cause := why_no_folder(directory):
            self.print_json(
                {"status": "error", "errors": [f"{directory}: {cause} Name a session's folder."], "metrics": {}}
            )
            sys.exit(2)
        folder = DiskFolder(directory)
        session = read_session(folder)
        errors = [f"{directory / p.path}: {p.message}" for p in (*folder.problems, *session.problems)]
        if not folder.named("state.db"):
            counted = "sources_total" in session.measured
            effect = "they were counted from state.json" if counted else "they are null"
            errors.append(f"{directory / 'state.db'}: No such file. For searches, sources and findings, {effect}.")
        self.print_json({"status": "partial" if errors else "ok", "errors": errors, "metrics": session.metrics})
