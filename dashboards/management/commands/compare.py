from argparse import ArgumentParser
from typing import Any

from rich.text import Text

from dashboards.services import comparison, results
from dashboards.services.comparison import Cell
from dashboards.templatetags.display import delta, value
from evaluations.core.errors import Refusal
from evaluations.management import base
from evaluations.models import Run
from evaluations.text.printing import printable

_IDS = "`evalsite trend` and `evalsite export` print the ids."


class Command(base.StoringCommand):
    help = "Show two to six runs side by side. Changes are from the first."
    examples = ("evalsite compare 17 42 --differences",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("runs", metavar="RUN", nargs="+", type=int, help="an id, as `trend` and `export` print it")
        parser.add_argument("--project", help="refuse runs from any other project")
        parser.add_argument("--differences", action="store_true", help="leave out what is the same in all")
        base.add_json(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        among = self.project(options["project"]).runs.all() if options["project"] else Run.objects.all()
        if any(abs(pk) > 2**62 for pk in options["runs"]):
            raise base.BadInput(f"That number is too large to be a run's id. {_IDS}")
        try:
            runs = comparison.load(among, list(dict.fromkeys(options["runs"])))
        except Refusal as refusal:
            raise base.BadInput(f"{refusal} {_IDS}") from refusal
        if options["json"]:
            self.print_json(results.side_by_side(runs, options["differences"]))
            return
        rows, bugs = results.comparison_rows(runs, options["differences"])
        bands = ("Band", *(base.band_text(run.band, run.rules) for run in runs))
        cells = [(row.title, *map(_cell, row.cells)) for group in rows.values() for row in group]
        self.print_table(("", *(f"{run.pk}: {run.name}" for run in runs)), [bands, *cells])
        self.print_table(("Bug", "Change"), ((bug.topic.title, bug.change) for bug in bugs))
        for caution in comparison.cautions(runs):
            self.say(caution, "yellow")


def _cell(cell: Cell) -> Text:
    change = f" ({delta(cell.change)}{', ' + cell.judgement if cell.judgement else ''})" if cell.change else ""
    return Text.assemble(
        printable(value(cell.value)), (change, {"better": "green", "worse": "red"}.get(cell.judgement, ""))
    )
