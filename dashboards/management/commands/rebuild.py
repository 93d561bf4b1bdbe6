from argparse import ArgumentParser
from typing import Any

from dashboards.services.refresh import rebuild
from dashboards.topics.lists import suggestions
from evaluations.management import base
from evaluations.models import Project


class Command(base.StoringCommand):
    help = "Work out counts, shifts, likely repeats, verdicts and regressions again from the stored runs."
    examples = ("evalsite rebuild --project research",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_project(parser)
        parser.add_argument("--all", action="store_true", help="every project")

    def handle(self, *args: Any, **options: Any) -> None:
        projects = list(Project.objects.all()) if options["all"] else [self.project(options["project"])]
        if trouble := suggestions.fetch_model():
            self.stderr.write(trouble)
        for project in projects:
            rebuild(project)
        self.say(f"Projects rebuilt: {len(projects):,}.")
