"""Choosing a series on the command line."""

from argparse import ArgumentParser
from typing import Any

from django.db.models import QuerySet

from dashboards.queries.filters import Series
from dashboards.services import results
from evaluations.management import advice, base
from evaluations.models import Run


class SeriesCommand(base.StoringCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_project(parser)
        parser.add_argument("--rubric", help="default: the first that has runs")
        parser.add_argument("--judge", help="default: reported, if it has runs")
        parser.add_argument("--subject", help="only this skill's path, story or file")
        parser.add_argument("--case", help="only this case")
        base.add_json(parser)

    def series(self, options: dict[str, Any]) -> tuple[Series, QuerySet[Run]]:
        project = self.project(options["project"])
        return results.series_for(project, options["rubric"], options["judge"], options["subject"], options["case"])

    def on_empty(self, series: Series) -> str:
        return advice.on_no_runs(series.project, "--rubric, --judge, --subject or --case")
