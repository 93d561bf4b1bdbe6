from typing import Any

from dashboards import results
from dashboards.management.series import SeriesCommand
from evaluations.management import base


class Command(SeriesCommand):
    help = "Print the overall score's series, its band changes, and the shifts that noise does not explain."
    example = "evalsite trend --project research --rubric reflect"

    def handle(self, *args: Any, **options: Any) -> None:
        result = results.trend(*self.series(options))
        if options["json"]:
            self.print_json(result)
        else:
            self._print(result)

    def _print(self, result: dict[str, Any]) -> None:
        from dashboards.analysis.changepoints import MIN_RUNS

        points = result["points"]
        marks = {
            shift["index"]: f"shift from {shift['before']:.1f} to {shift['after']:.1f}" for shift in result["shifts"]
        }
        self.print_table(
            ("Run", "Name", "Time (UTC)", "Overall", "Band", ""),
            (
                (
                    p["run"],
                    p["name"],
                    p["occurred_at"][:16].replace("T", " "),
                    p["overall"],
                    base.band_text(p["band"]),
                    marks.get(i, ""),
                )
                for i, p in enumerate(points)
            ),
        )
        found = (
            f"Shifts: {len(marks)}."
            if result["enough_runs"]
            else f"Finding a shift takes {MIN_RUNS} fully scored runs (of one skill, for skills)."
        )
        counts = f"Runs: {len(points):,}. Band changes: {len(result['band_changes']):,}."
        self.say(f"Rubric {result['rubric']}, judge {result['judge']}. {counts} {found}")
