from argparse import ArgumentParser
from typing import Any

from rich.text import Text

from dashboards.management.series import which_series
from dashboards.services import comparison, results
from dashboards.templatetags.display import value
from dashboards.templatetags.figures import apart, step
from dashboards.versions import case_title
from evaluations.core.errors import Refusal
from evaluations.management import base, server_options
from evaluations.models import Run
from evaluations.rubrics import BUILT_IN
from evaluations.text.printing import printable

_IDS = "`evalsite trend` and `evalsite export` print the ids."
_WHICH = ("rubric", "judge", "subject", "case")
_READINGS = {"unclear": "no clear change", "too_few": "too few runs"}
_COLOURS = {"better": "green", "worse": "red"}


class Command(server_options.EitherCommand):
    help = "Say whether a version is better than another, case by case. Or show two to six runs side by side."
    examples = ("evalsite compare --base commit=4e1a9c2 --new commit=1624959", "evalsite compare 17 42 --differences")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("runs", metavar="RUN", nargs="*", type=int, help="an id, as `trend` and `export` print it")
        super().add_arguments(parser)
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
        asked = which_series(options) | {side: options[side] for side in ("base", "new")}
        if server := self.server(options):
            answer = server.get("/compare/versions", "overall", **asked)
        else:
            answer = results.compare_versions(self.local_project(options), **asked)
        if options["json"]:
            self.print_json(answer)
            return
        self.say(answer["sentence"], f"bold {_COLOURS.get(answer['overall']['verdict'], '')}")
        suite = f", suite {answer['subject']}" if "subject" in answer else ""
        self.say(
            f"{answer['new']} against {answer['base']}. Rubric {answer['rubric']}, judge {answer['judge']}{suite}."
        )
        rows = []
        for case in answer["cases"]:
            rows.append((case_title(case), *_change(case), "unsteady" * (case_title(case) in answer["unsteady"])))
        self.print_table(("Case", "Base", "New", "Change", ""), rows)
        for title, key in (("Criterion", "criteria"), ("Metric", "metrics")):
            shown = {name: row for name, row in answer[key].items() if row["change"] or row["wins"]}
            rows = [(name, *_change(row), _READINGS.get(row["verdict"], row["verdict"])) for name, row in shown.items()]
            self.print_table((title, "Base", "New", "Change", "Verdict"), rows)
            if unchanged := len(answer[key]) - len(shown):
                self.say(f"Unchanged {key}: {unchanged}.", "dim")
        self.print_table(("Now fails", "Case"), ((row["check"], row["case"]) for row in answer["broken_checks"]))
        for title, key in (("New bug", "new_bugs"), ("Bug that is gone", "gone_bugs")):
            self.print_table((title, "Runs"), ((bug["title"], f"{bug['runs']} of {bug['of']}") for bug in answer[key]))
        for caution in filter(None, (*answer["cautions"], answer["advice"])):
            self.say(caution, "yellow")

    def _runs(self, options: dict[str, Any]) -> None:
        if any(abs(pk) > 2**62 for pk in options["runs"]):
            raise base.BadInput(f"That number is too large to be a run's id. {_IDS}")
        ids, differences = list(dict.fromkeys(options["runs"])), options["differences"]
        if not 2 <= len(ids) <= comparison.MOST_RUNS:
            raise base.BadInput(f"Compare two to six different runs, not {len(ids)}. {_IDS}")
        if server := self.server(options):
            answer = server.get("/compare", "table", run=ids, differences=differences)
        else:
            runs = self._stored(ids, options)
            answer = results.side_by_side(runs, differences) | results.as_shown(runs, differences)
        if options["json"]:
            self.print_json({key: answer[key] for key in ("runs", "scores", "metrics", "labels", "bugs")})
            return
        bands = ("Band", *(base.band_text(run["band"], BUILT_IN.get(run["rubric"])) for run in answer["runs"]))
        cells = [
            (row["title"], *map(_cell, row["values"], row["changes"], row["judgements"])) for row in answer["table"]
        ]
        self.print_table(("", *(f"{run['id']}: {run['name']}" for run in answer["runs"])), [bands, *cells])
        self.print_table(("Bug", "Change"), ((bug["title"], bug["change"]) for bug in answer["bugs"]))
        for caution in answer["cautions"]:
            self.say(caution, "yellow")

    def _stored(self, ids: list[int], options: dict[str, Any]) -> list[Run]:
        among = self.local_project(options).runs.all() if options["project"] else Run.objects.all()
        try:
            return comparison.load(among, ids)
        except Refusal as refusal:
            raise base.BadInput(f"{refusal} {_IDS}") from refusal


def _change(row: dict[str, Any]) -> tuple[str, str, str]:
    before, after = apart([row["base"], row["new"]])
    return before, after, step(row["change"])


def _cell(number: Any, change: float | None, judgement: str) -> Text:
    remark = f" ({step(change)}{', ' + judgement if judgement else ''})" if change else ""
    return Text.assemble(printable(value(number)), (remark, _COLOURS.get(judgement, "")))
