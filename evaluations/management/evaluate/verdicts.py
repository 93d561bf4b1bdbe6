"""What `evaluate` prints."""

from collections import Counter
from typing import Any

from rich.text import Text

from evaluations.core.report import Report
from evaluations.management import base
from evaluations.rubrics import Rubric, rubric_of
from evaluations.writers.skill import rank

Run = dict[str, Any]
_STORED = {
    "unchanged": "They keep their labels, subject and time.",
    "superseded": "A later copy of the session is stored, and its run stands.",
}
_FACTS = {
    "type": "Type",
    "source_reliability": "Source reliability",
    "severity": "Severity",
    "iteration": "Iteration",
    "reason": "Blocked because",
    "improved": "Improved",
    "still_open": "Still open",
    "notes": "Notes",
    "decision_note": "On the decision",
    "next_step": "Next step",
}


def rubric_in(run: Run) -> Rubric:
    return rubric_of(Report(run["rubric"], details=run["details"]))


def print_runs(command: base.Command, runs: list[Run]) -> None:
    if len(runs) == 1:
        _print_scores(command, runs[0])
        _print_details(command, runs[0])
    ranked = enumerate(sorted(runs, key=lambda run: rank(run["overall"], None in run["scores"].values())), 1)
    rows = (
        (n, r["name"], r["subject"], r["judge"], base.overall_text(r), base.band_text(r["band"], rubric_in(r)))
        for n, r in ranked
    )
    command.print_table(("#", "Name", "Subject", "Judge", "Overall", "Band"), rows)
    for outcome, number in Counter(run["stored"] for run in runs if "stored" in run).items():
        command.say(f"Stored runs {outcome}: {number:,}. {_STORED.get(outcome, '')}".strip())


def _print_scores(command: base.Command, run: Run) -> None:
    labels = {criterion.key: criterion.label for criterion in rubric_in(run).criteria}
    scores = (
        (labels[key], Text("unscored", "dim") if value is None else value, run["justifications"].get(key))
        for key, value in run["scores"].items()
    )
    command.print_table(("Criterion", "Score", "Evidence"), scores)
    spread = run["details"].get("spread", ())
    command.print_table(("Spread", "Lowest", "Highest"), ((r["criterion"], r["lowest"], r["highest"]) for r in spread))
    command.print_table(("Bug", "Reproduction"), ((bug["description"], bug["reproduction"]) for bug in run["bugs"]))
    command.print_table(("Weakness",), ((text,) for text in run["details"].get("weaknesses", ())))
    command.print_table(("Recommendation", "File"), ((item["title"], item["file"]) for item in run["recommendations"]))


def _print_details(command: base.Command, run: Run) -> None:
    details = run["details"]
    command.print_table(("Gate", "Outcome", "Finding"), (row.values() for row in details.get("gate", ())))
    command.print_table(("Risk", "Severity"), ((risk["item"], risk["severity"]) for risk in details.get("risks", ())))
    if "improved" in details:
        scores = (run["previous_overall"], run["overall"])
        command.say(
            "RE-EVALUATION: previous score {}, new score {}".format(*("none" if s is None else s for s in scores))
        )
    for key, label in _FACTS.items():
        if key in details:
            command.say(f"{label}: {details[key] or 'none'}")
    if cut := details.get("provenance", {}).get("cut"):
        command.say(f"Cut for the budget: {cut}", "yellow")
