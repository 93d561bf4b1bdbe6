from argparse import ArgumentParser
from typing import Any

from evaluations import export
from evaluations.management import base
from evaluations.readers.text import storable
from evaluations.rubrics import RUBRICS


class Command(base.StoringCommand):
    help = "Print every matching run, oldest first."
    example = "evalsite export --project research --rubric reflect --format csv > runs.csv"

    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_project(parser)
        parser.add_argument("--rubric", choices=list(RUBRICS))
        parser.add_argument("--judge", help="reported, rules, manual or model:NAME")
        parser.add_argument("--format", choices=["json", "csv"], default="json")
        parser.add_argument("--json", action="store_true", help="the same as --format json")

    def handle(self, *args: Any, project: str, **options: Any) -> None:
        filters = {key: storable(options[key]) for key in ("rubric", "judge") if options[key]}
        write = export.as_csv if options["format"] == "csv" and not options["json"] else export.as_json
        for chunk in write(self.project(project).runs.filter(**filters)):
            self.stdout.write(chunk, ending="")
