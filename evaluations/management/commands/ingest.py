import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from evaluations.errors import Problem
from evaluations.ingest.discover import Search, count_files
from evaluations.ingest.found import Item
from evaluations.ingest.pipeline import ingest
from evaluations.management import base, storing
from evaluations.models import Upload

_OUTCOMES = ("created", "updated", "unchanged")


class Command(base.StoringCommand):
    help = "Store the sessions, skills and reports under these paths. The same content again adds nothing."
    example = "evalsite ingest ./sessions --project research --label commit=1624959"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a report, a directory or an archive")
        storing.add_arguments(parser)
        parser.add_argument("--history", action="store_true", help="also score every commit that changed a skill")
        base.add_json(parser)

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        if options["history"] and options["at"]:
            raise base.BadInput("--history dates each run by its commit, so it cannot take --at.")
        upload = storing.new_upload(paths, options)
        with self.progress() as progress:
            task = progress.add_task("Storing", total=None if progress.disable else count_files(paths))
            find = _with_history(paths) if options["history"] else lambda search: search.paths(paths)
            ingest(upload, find, on_progress=lambda files: progress.update(task, completed=files))
        self._report(upload, options["json"])

    def _report(self, upload: Upload, as_json: bool) -> None:
        counts = {kind: {o: row[o] for o in _OUTCOMES} for kind, row in upload.counts().items() if kind != "file"}
        problems, skipped = _notices(upload, "problem"), _notices(upload, "skipped")
        if as_json:
            notices = {"problems": base.as_dicts(problems), "skipped": base.as_dicts(skipped)}
            self.print_json({**counts["run"], "sessions": counts["session"], "skills": counts["skill"], **notices})
        else:
            rows = (
                (f"{kind.title()}s", *row.values())
                for kind, row in counts.items()
                if kind == "run" or any(row.values())
            )
            self.print_table((f"Project {upload.project.slug}", "Created", "Updated", "Unchanged"), rows)
            self.print_notices(problems, skipped)
        if problems:
            sys.exit(2)


def _with_history(paths: list[Path]) -> Callable[[Search], Iterator[Item]]:
    from evaluations.ingest.history import with_working_copy

    return lambda search: (item for path in paths for item in with_working_copy(path, search))


def _notices(upload: Upload, outcome: str) -> list[Problem]:
    lines = upload.lines.filter(outcome=outcome).order_by("pk")
    return [Problem(path, message) for path, message in lines.values_list("path", "message")]
