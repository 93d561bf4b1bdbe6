from typing import Any

from dashboards.frames import run_frame
from dashboards.management.series import SeriesCommand
from evaluations.export import timestamp
from evaluations.management import base


class Command(SeriesCommand):
    help = "Print the overall score's series, its band changes, and the shifts that noise does not explain."
    example = "evalsite trend --project research --rubric reflect"

    def handle(self, *args: Any, **options: Any) -> None:
        from dashboards.analysis import shifts

        series, runs = self.series(options)
        frame = run_frame(runs, series.rubric)
        rows = zip(*(frame[key] for key in ("id", "name", "occurred_at", "overall", "band", "partial")), strict=True)
        result = {
            **series.key,
            "points": [_point(*row) for row in rows],
            "band_changes": [vars(change) for change in shifts.band_changes(frame, series.rubric)],
            "shifts": [_shift(shift) for shift in shifts.find_shifts(frame, series.rubric)],
            "enough_runs": bool(shifts.testable(frame, series.rubric)),
        }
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


def _point(run: int, name: str, at: Any, overall: float, band: str, partial: bool) -> dict[str, Any]:
    known = overall if overall == overall else None
    return {"run": run, "name": name, "occurred_at": timestamp(at), "overall": known, "band": band, "partial": partial}


def _shift(shift: Any) -> dict[str, Any]:
    size = shift.size
    return {
        "index": shift.index,
        "before": round(size.before, 2),
        "after": round(size.after, 2),
        "interval": [round(size.low, 2), round(size.high, 2)],
        "runs_before": size.runs_before,
        "runs_after": size.runs_after,
        "subject": shift.subject,
    }
