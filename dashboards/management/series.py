"""Choosing a series on the command line."""

from argparse import ArgumentParser
from typing import Any

from django.db.models import QuerySet

from dashboards.queries.filters import Series
from dashboards.services import results
from evaluations.core.storable import storable
from evaluations.management import advice, base, server_options
from evaluations.models import Run

NO_RUNS_THERE = "No runs on the server fit. Push some, or change --rubric, --judge, --subject or --case."


def which_series(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] and storable(options[name]) for name in ("rubric", "judge", "subject", "case")}


class SeriesCommand(server_options.EitherCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--rubric", help="default: the first that has runs")
        parser.add_argument("--judge", help="default: reported, if it has runs")
        parser.add_argument("--subject", help="only this skill's path, story or file")
        parser.add_argument("--case", help="only this case")
        base.add_json(parser)

    def series(self, options: dict[str, Any]) -> tuple[Series, QuerySet[Run]]:
        project = self.local_project(options)
        return results.series_for(project, **which_series(options))

    def on_empty(self, series: Series) -> str:
        return advice.on_no_runs(series.project, "--rubric, --judge, --subject or --case")
