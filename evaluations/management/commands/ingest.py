import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluations.errors import Problem
from evaluations.ingest.discover import count_files
from evaluations.ingest.pipeline import ingest
from evaluations.labels import parse_labels
from evaluations.management import base
from evaluations.models import Project, Upload
from evaluations.readers.dates import parse_date
from evaluations.readers.text import storable

_OUTCOMES = ("created", "updated", "unchanged")


class Command(base.StoringCommand):
    help = "Store the sessions, skills and reports under these paths. The same content again adds nothing."
    example = "evalsite ingest ./sessions --project research --label commit=1624959"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a report, a directory or an archive")
        base.add_project(parser)
        parser.add_argument("--label", metavar="K=V", action="append", default=[], help="may be given many times")
        parser.add_argument("--subject", default="", help="what these runs' series follows, such as a file's name")
        parser.add_argument("--at", metavar="TIME", help="the runs' time, in UTC unless it names a zone")
        base.add_json(parser)

    def handle(self, *args: Any, paths: list[Path], project: str, **options: Any) -> None:
        if not Project.slug_for(storable(project)):
            raise base.BadInput(f"--project needs a name with a letter or a digit, not {project!r}.")
        upload = Upload(
            title=storable(", ".join(path.absolute().name for path in paths))[:200],
            labels={key: value for key, value in parse_labels(options["label"]).items() if value},
            subject=storable(options["subject"].strip()),
            at=parse_date(options["at"]) if options["at"] else None,
        )
        upload.project = Project.named(storable(project))
        upload.save()
        with self.progress() as progress:
            task = progress.add_task("Storing", total=None if progress.disable else count_files(paths))
            ingest(upload, lambda search: search.paths(paths), on_progress=lambda n: progress.update(task, completed=n))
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


def _notices(upload: Upload, outcome: str) -> list[Problem]:
    lines = upload.lines.filter(outcome=outcome).order_by("pk")
    return [Problem(path, message) for path, message in lines.values_list("path", "message")]
