from argparse import ArgumentParser
from typing import Any

from evaluations import export
from evaluations.management import base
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
        runs = self.project(project).runs.filter(**{key: options[key] for key in ("rubric", "judge") if options[key]})
        for chunk in (
            export.as_csv(runs) if options["format"] == "csv" and not options["json"] else export.as_json(runs)
        ):
            self.stdout.write(chunk, ending="")
