from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from dashboards.models import Topic
from dashboards.services import work
from dashboards.templatetags.display import day
from dashboards.topics.lists import suggestions
from evaluations.management import advice, base, server_options


class Command(server_options.EitherCommand):
    help = "List recurring bugs by the share of runs that they hit, each with its three likeliest repeats."
    examples = ("evalsite bugs --project research",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        base.add_json(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if server := self.server(options):
            report = server.get("/bugs/report", "similarity", occurrences=options["json"])
        else:
            project = self.local_project(options)
            if not project.runs.exists():
                self.tell(advice.on_no_runs(project))
            if trouble := suggestions.fetch_model():
                self.stderr.write(trouble)
            suggestions.catch_up(project, Topic.Kind.BUG)
            report = work.bug_report(project, with_occurrences=options["json"])
        if options["json"]:
            self.print_json(report["bugs"])
            return
        self.print_table(
            ("Id", "Bug", "Runs", "Status", "Owner", "Last seen", "Likely repeats"), map(_row, report["bugs"])
        )
        self.say(f"Bugs: {len(report['bugs']):,}. Similarity: {report['similarity']}.")


def _row(bug: dict[str, Any]) -> tuple[Any, ...]:
    last_seen = day(bug["last_seen"] and datetime.fromisoformat(bug["last_seen"]))
    likely = ", ".join(map(str, bug["likely"])) or None
    return (
        bug["id"],
        bug["title"],
        f"{bug['runs']} ({bug['share']:.0%})",
        bug["status"],
        bug["owner"],
        last_seen,
        likely,
    )
