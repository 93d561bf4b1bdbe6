from argparse import ArgumentParser
from typing import Any

from rich.text import Text

from dashboards import comparison
from dashboards.comparison import Cell, Row
from dashboards.templatetags.display import delta, value
from evaluations.export import printable, run_json
from evaluations.management import base
from evaluations.models import Run


class Command(base.StoringCommand):
    help = "Show two to six runs side by side. Changes are from the first."
    example = "evalsite compare 17 42 --differences"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("runs", metavar="RUN", nargs="+", type=int, help="an id, as `trend` and `export` print it")
        parser.add_argument("--project", help="refuse runs from any other project")
        parser.add_argument("--differences", action="store_true", help="leave out what is the same in all")
        base.add_json(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        among = self.project(options["project"]).runs.all() if options["project"] else Run.objects.all()
        if any(abs(pk) > 2**62 for pk in options["runs"]):
            raise base.BadInput("That number is too large to be a run's id.")
        runs = comparison.load(among, list(dict.fromkeys(options["runs"])))
        groups = {"scores": comparison.score_rows, "metrics": comparison.metric_rows, "labels": comparison.label_rows}
        rows = {name: [r for r in of(runs) if r.differs or not options["differences"]] for name, of in groups.items()}
        bugs = [bug for bug in comparison.bug_rows(runs) if not (options["differences"] and all(bug.present))]
        if options["json"]:
            listed = [
                {"id": b.topic.pk, "title": b.topic.title, "present": b.present, "change": b.change} for b in bugs
            ]
            tables = {name: {row.key: _row_json(row) for row in group} for name, group in rows.items()}
            self.print_json({"runs": list(map(run_json, runs)), **tables, "bugs": listed})
            return
        bands = ("Band", *(base.band_text(run.band) for run in runs))
        cells = [(row.title, *map(_cell, row.cells)) for group in rows.values() for row in group]
        self.print_table(("", *(f"{run.pk}: {run.name}" for run in runs)), [bands, *cells])
        self.print_table(("Bug", "Change"), ((bug.topic.title, bug.change) for bug in bugs))
        for caution in comparison.cautions(runs):
            self.say(caution, "yellow")


def _row_json(row: Row) -> dict[str, list[Any]]:
    return {"values": [cell.value for cell in row.cells], "changes": [cell.change for cell in row.cells]}


def _cell(cell: Cell) -> Text:
    change = f" ({delta(cell.change)}{', ' + cell.judgement if cell.judgement else ''})" if cell.change else ""
    return Text.assemble(
        printable(value(cell.value)), (change, {"better": "green", "worse": "red"}.get(cell.judgement, ""))
    )
