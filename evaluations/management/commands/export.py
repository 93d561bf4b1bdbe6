from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any

from evaluations.core.labels import case_key
from evaluations.core.storable import storable
from evaluations.management import advice, server_options
from evaluations.services import export


class Command(server_options.EitherCommand):
    help = "Print every matching run, oldest first."
    examples = ("evalsite export --project research --rubric reflect --format csv > runs.csv",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--rubric", help="default: any")
        parser.add_argument("--judge", help="reported, rules, manual, model:NAME or agent:NAME")
        parser.add_argument("--case", help="default: any")
        parser.add_argument("--format", choices=["json", "csv"], default="json", help="default: %(default)s")
        parser.add_argument("--json", action="store_true", help="the same as --format json")

    def handle(self, *args: Any, **options: Any) -> None:
        filters = {key: storable(options[key]) for key in ("rubric", "judge", "case") if options[key]}
        kind = "json" if options["json"] else options["format"]
        if server := self.server(options):
            self._write(server.download("/runs/export", format=kind, **filters))
            if not server.get("/runs", "count", limit=1, **filters)["count"]:
                self.tell("No runs on the server fit. Push some, or change --rubric, --judge or --case.")
            return
        project = self.local_project(options)
        project.check_rubric(filters.get("rubric"))
        if "case" in filters:
            filters["case_key"] = case_key(filters.pop("case"))
        runs = project.runs.filter(**filters)
        self._write(export.as_csv(runs) if kind == "csv" else export.as_json(runs))
        if not runs.exists():
            self.tell(advice.on_no_runs(project, "--rubric, --judge or --case"))

    def _write(self, chunks: Iterable[str]) -> None:
        for chunk in chunks:
            self.stdout.write(chunk, ending="")
