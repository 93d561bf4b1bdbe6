from argparse import ArgumentParser
from typing import Any

from evaluations.core.labels import case_key
from evaluations.core.storable import storable
from evaluations.management import advice, base
from evaluations.services import export


class Command(base.StoringCommand):
    help = "Print every matching run, oldest first."
    examples = ("evalsite export --project research --rubric reflect --format csv > runs.csv",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_project(parser)
        parser.add_argument("--rubric", help="default: any")
        parser.add_argument("--judge", help="reported, rules, manual or model:NAME")
        parser.add_argument("--case", help="default: any")
        parser.add_argument("--format", choices=["json", "csv"], default="json", help="default: %(default)s")
        parser.add_argument("--json", action="store_true", help="the same as --format json")

    def handle(self, *args: Any, project: str, **options: Any) -> None:
        filters = {key: storable(options[key]) for key in ("rubric", "judge") if options[key]}
        if options["case"]:
            filters["case_key"] = case_key(options["case"])
        write = export.as_csv if options["format"] == "csv" and not options["json"] else export.as_json
        chosen = self.project(project)
        chosen.check_rubric(filters.get("rubric"))
        runs = chosen.runs.filter(**filters)
        for chunk in write(runs):
            self.stdout.write(chunk, ending="")
        if not runs.exists():
            self.tell(advice.on_no_runs(chosen, "--rubric, --judge or --case"))
