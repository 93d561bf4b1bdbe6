import sys
from argparse import ArgumentParser
from typing import Any

from evaluations.ingest.reread import reread
from evaluations.management import base
from evaluations.models import Project, Run, Snapshot


class Command(base.StoringCommand):
    help = "Rebuild runs from their stored originals. Labels, edited times and exclusions are kept."
    examples = ("evalsite reread --project research",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_project(parser)
        parser.add_argument("--all", action="store_true", help="every project")
        base.add_json(parser)

    def handle(self, *args: Any, project: str, **options: Any) -> None:
        projects = Project.objects.all() if options["all"] else Project.objects.filter(pk=self.project(project).pk)
        total = Run.objects.filter(project__in=projects).count()
        total += Snapshot.objects.filter(artifact__project__in=projects).count()
        with self.progress() as progress:
            task = progress.add_task("Reading again", total=total)
            results = [reread(each, lambda: progress.advance(task)) for each in projects]
        updated, unchanged = sum(r.updated for r in results), sum(r.unchanged for r in results)
        problems = [problem for result in results for problem in result.problems]
        if options["json"]:
            self.print_json({"updated": updated, "unchanged": unchanged, "problems": base.as_dicts(problems)})
        else:
            self.print_notices(problems)
            self.say(f"Runs updated: {updated:,}, unchanged: {unchanged:,}.")
        if problems:
            sys.exit(2)
