from argparse import ArgumentParser
from typing import Any

from rich.text import Text

from dashboards.services import comparison, results
from dashboards.services.comparison import Cell
from dashboards.templatetags.display import delta, value
from dashboards.versions import case_title
from evaluations.core.errors import Refusal
from evaluations.core.storable import storable
from evaluations.management import base
from evaluations.models import Run
from evaluations.models.projects import DEFAULT_SLUG
from evaluations.text.printing import printable

_IDS = "`evalsite trend` and `evalsite export` print the ids."
_WHICH = ("rubric", "judge", "subject", "case")
_COLOURS = {"better": "green", "worse": "red"}


class Command(base.StoringCommand):
    help = "Say whether a version is better than another, case by case. Or show two to six runs side by side."
    examples = ("evalsite compare --base commit=4e1a9c2 --new commit=1624959", "evalsite compare 17 42 --differences")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("runs", metavar="RUN", nargs="*", type=int, help="an id, as `trend` and `export` print it")
        parser.add_argument("--project", help=f"default: any for runs, and {DEFAULT_SLUG} for versions")
        parser.add_argument("--differences", action="store_true", help="leave out what is the same in all")
        many: dict[str, Any] = {"action": "append", "default": [], "metavar": "K=V"}
        add = parser.add_argument_group("versions").add_argument
        add("--base", help="the runs to start from (default: the baseline, or the version before)", **many)
        add("--new", help="the runs to judge (default: the latest version)", **many)
        add("--rubric", help="default: the first that has runs on both sides")
        add("--judge", help="default: reported, if it has runs on both sides")
        add("--subject", help="only this skill's path, story or file")
        add("--case", help="only this case")
        base.add_json(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["runs"]:
            self._versions(options)
        elif given := [f"--{name}" for name in ("base", "new", *_WHICH) if options[name]]:
            raise base.BadInput(f"Give either runs' ids or {given[0]}, not both. Each label needs a flag of its own.")
        else:
            self._runs(options)

    def _versions(self, options: dict[str, Any]) -> None:
        project = self.project(options["project"] or DEFAULT_SLUG)
        which = {name: options[name] and storable(options[name]) for name in _WHICH}
        answer = results.compare_versions(project, options["base"], options["new"], **which)
        if options["json"]:
            self.print_json(answer)
            return
        self.say(answer["sentence"], f"bold {_COLOURS.get(answer['overall']['verdict'], '')}")
        self.say(f"{answer['new']} against {answer['base']}. Rubric {answer['rubric']}, judge {answer['judge']}.")
        rows = []
        for case in answer["cases"]:
            rows.append((case_title(case), *_change(case), "unsteady" * (case_title(case) in answer["unsteady"])))
        self.print_table(("Case", "Base", "New", "Change", ""), rows)
        for title, key in (("Criterion", "criteria"), ("Metric", "metrics")):
            shown = {name: row for name, row in answer[key].items() if row["change"] or row["wins"]}
            rows = [(name, *_change(row), row["verdict"].replace("_", " ")) for name, row in shown.items()]
            self.print_table((title, "Base", "New", "Change", "Verdict"), rows)
            if unchanged := len(answer[key]) - len(shown):
                self.say(f"Unchanged {key}: {unchanged}.", "dim")
        self.print_table(("Now fails", "Case"), ((row["check"], row["case"]) for row in answer["broken_checks"]))
        for title, key in (("New bug", "new_bugs"), ("Bug that is gone", "gone_bugs")):
            self.print_table((title, "Runs"), ((bug["title"], f"{bug['runs']} of {bug['of']}") for bug in answer[key]))
        for caution in filter(None, (*answer["cautions"], answer["advice"])):
            self.say(caution, "yellow")

    def _runs(self, options: dict[str, Any]) -> None:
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


def _change(row: dict[str, Any]) -> tuple[str, str, str]:
    return value(row["base"]), value(row["new"]), delta(row["change"])


def _cell(cell: Cell) -> Text:
    change = f" ({delta(cell.change)}{', ' + cell.judgement if cell.judgement else ''})" if cell.change else ""
    return Text.assemble(printable(value(cell.value)), (change, _COLOURS.get(cell.judgement, "")))
