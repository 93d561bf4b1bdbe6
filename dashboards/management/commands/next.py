from argparse import ArgumentParser
from itertools import groupby
from typing import Any

from dashboards.management.backends import WorkCommand
from dashboards.topics.problems.fix_first import USUAL_LENGTH
from dashboards.topics.problems.problem import HEADINGS
from evaluations.management import base
from evaluations.text.phrasing import first_few, shortened
from evaluations.text.printing import one_line


class Command(WorkCommand):
    help = "Say what to fix first, and why. The bugs and recommendations about one thing going wrong are one entry."
    examples = ("evalsite next --project research", "evalsite next --limit 1 --json")

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--limit", metavar="N", type=int, help=f"entries (default: {USUAL_LENGTH})")
        parser.add_argument("--all", action="store_true", help="every entry, with those that are folded away")

    def handle(self, *args: Any, **options: Any) -> None:
        limit = options["limit"] if options["limit"] is not None or options["all"] else USUAL_LENGTH
        if limit is not None and limit < 1:
            raise base.BadInput("--limit must be 1 or more.")
        listing = self.backend(options).problems(limit, options["all"])
        if options["json"]:
            self.print_json(listing["items"])
        else:
            self._print(listing["items"])
        further, folded = listing["count"] - len(listing["items"]), 0 if options["all"] else listing["folded"]
        if further or folded:
            self.tell(f"Not shown: {further:,} further down, and {folded:,} folded away. --all lists them.", "dim")

    def _print(self, problems: list[dict[str, Any]]) -> None:
        if not problems:
            self.say("Nothing is waiting to be fixed.")
        for group, entries in groupby(enumerate(problems, 1), lambda pair: pair[1]["group"]):
            self.say(f"{HEADINGS.get(group, group)}\n", "bold underline")
            for number, problem in entries:
                self.say(f"{number:>2}. {shortened(one_line(problem['title']), 200)}", "bold")
                self.say(f"    {one_line(problem['why'])}")
                self.say(f"    {one_line(_details(problem))}\n", "dim")


def _details(problem: dict[str, Any]) -> str:
    values = " ".join(f"{point['value']:.4g}" for point in problem["trend"])
    parts = {
        "Bugs": first_few(problem["bugs"], 8, 20),
        "Recommendations": first_few(problem["recommendations"], 8, 20),
        "Files": first_few(problem["files"], 3, 100),
        problem["measure"]: values,
        "Owner": problem["owner"],
    }
    return " · ".join(f"{label}: {text}" for label, text in parts.items() if text)
