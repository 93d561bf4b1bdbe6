"""Choosing a series on the command line."""

from argparse import ArgumentParser
from typing import Any

from django.db.models import QuerySet

from dashboards.filters import Series, all_series, pick_series
from evaluations.management import base
from evaluations.models import Run
from evaluations.rubrics import RUBRICS


class SeriesCommand(base.StoringCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_project(parser)
        parser.add_argument("--rubric", choices=list(RUBRICS), help="default: the first of these that has runs")
        parser.add_argument("--judge", help="default: reported, if it has runs")
        parser.add_argument("--subject", help="only this skill's path, story or file")
        base.add_json(parser)

    def series(self, options: dict[str, Any]) -> tuple[Series, QuerySet[Run]]:
        """With no fitting runs, a series that is empty."""
        project, subject = self.project(options["project"]), options["subject"]
        narrowed = {} if subject is None else {"subject": subject}
        fitting = [series for series in all_series(project) if series.runs.filter(**narrowed).exists()]
        empty = Series(project, RUBRICS[options["rubric"] or next(iter(RUBRICS))], options["judge"] or "reported")
        series = pick_series(fitting, options["rubric"], options["judge"]) or empty
        return series, series.runs.filter(**narrowed)
