from argparse import ArgumentParser
from typing import Any

from dashboards.management.series import SeriesCommand, which_series
from dashboards.services.plan import MATRIX_RUNS, plan_json
from evaluations.management import base


class Command(SeriesCommand):
    help = "Print a Markdown improvement plan that a coding agent can act on."
    examples = ("evalsite plan --project research > PLAN.md",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--last", type=int, default=MATRIX_RUNS, help="runs in the matrix (default: %(default)s)")

    def handle(self, *args: Any, **options: Any) -> None:
        if not 1 <= options["last"] <= 10_000:
            raise base.BadInput("--last must be from 1 to 10,000.")
        if server := self.server(options):
            plan = server.get("/plan", "markdown", last=options["last"], **which_series(options))
        else:
            series, runs = self.series(options)
            plan = plan_json(series, runs, options["last"], one_rubric=options["rubric"] is not None)
            if not (runs.exists() or plan["problems"]):
                raise base.BadInput(self.on_empty(series))
        if options["json"]:
            self.print_json(plan)
        else:
            self.stdout.write(plan["markdown"])
