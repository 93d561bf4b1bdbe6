from typing import Any

from dashboards.management.series import NO_RUNS_THERE, SeriesCommand, which_series
from dashboards.services import results
from evaluations.management import base
from evaluations.rubrics import BUILT_IN, Rubric


class Command(SeriesCommand):
    help = "Print the overall score's series, its band changes, and the shifts that noise does not explain."
    examples = ("evalsite trend --project research --rubric reflect",)

    def handle(self, *args: Any, **options: Any) -> None:
        if server := self.server(options):
            result = server.get("/trend", "points", **which_series(options))
            rubric, if_empty, note = BUILT_IN.get(result["rubric"]), NO_RUNS_THERE, ""
        else:
            series, runs = self.series(options)
            result, rubric, note = results.trend(series, runs), series.rubric, series.rubric.note
            if_empty = "" if result["points"] else self.on_empty(series)
        if options["json"]:
            self.print_json(result)
        elif result["points"]:
            self._print(result, rubric)
        if not result["points"]:
            self.tell(if_empty)
        if note:
            self.tell(note)

    def _print(self, result: dict[str, Any], rubric: Rubric | None) -> None:
        from dashboards.analysis.shifts.changepoints import MIN_RUNS

        points = result["points"]
        marks = {
            shift["index"]: f"shift from {shift['before']:.1f} to {shift['after']:.1f}" for shift in result["shifts"]
        }
        rows = ((*_row(point, rubric), marks.get(index, "")) for index, point in enumerate(points))
        self.print_table(("Run", "Name", "Time (UTC)", "Overall", "Band", ""), rows)
        parts = (
            f"Shifts: {len(marks)}."
            if result["enough_runs"]
            else f"Finding a shift takes {MIN_RUNS} fully scored runs (of one skill, for skills)."
        )
        counts = f"Runs: {len(points):,}. Band changes: {len(result['band_changes']):,}."
        self.say(f"Rubric {result['rubric']}, judge {result['judge']}. {counts} {parts}")


def _row(point: dict[str, Any], rubric: Rubric | None) -> tuple[Any, ...]:
    at = base.minute(point["occurred_at"])
    return point["run"], point["name"], at, point["overall"], base.band_text(point["band"], rubric)
