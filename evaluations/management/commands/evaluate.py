import sys
from argparse import ArgumentParser
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from rich.text import Text

from evaluations import judging
from evaluations.errors import Problem, Refusal
from evaluations.evidence import Evidence
from evaluations.export import found_json, run_json
from evaluations.ingest import judged
from evaluations.ingest.found import Item
from evaluations.ingest.pipeline import ingest
from evaluations.judges import model, rules
from evaluations.management import base, storing
from evaluations.management.choosing import choose_skills, targets_of
from evaluations.management.out_folder import OutFolder
from evaluations.models.projects import DEFAULT_SLUG
from evaluations.report import Report
from evaluations.rubrics import INCOMPLETE, RUBRICS, tone
from evaluations.writers.skill import rank

_STORED = {
    "unchanged": "They keep their labels, subject and time.",
    "superseded": "A later copy of the session is stored, and its run stands.",
}
_STORING_OPTIONS = ("label", "subject", "at")


class Command(base.StoringCommand):
    help = "Evaluate sessions or skills. Exits 1 on a failing verdict, and 3 on an INCOMPLETE one."
    example = "evalsite evaluate skill ./skills/tidy --out ./reports\n  evalsite evaluate session ./sleep --save"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.allow_abbrev = False  # The home is made only for a spelled-out --save.
        parser.add_argument("kind", choices=["session", "skill"])
        parser.add_argument(
            "paths", metavar="PATH", nargs="*", type=Path, help="for skills, default: the installed ones"
        )
        parser.add_argument("--judge", choices=["rules", "model"], default="rules", help="default: %(default)s")
        parser.add_argument(
            "--samples", metavar="N", type=int, default=1, help="ask the model N times, and show its spread"
        )
        parser.add_argument("--out", metavar="DIR", type=Path, help="write the protocol's own files here")
        parser.add_argument("--force", action="store_true", help="overwrite files under --out")
        parser.add_argument("--all", action="store_true", help="every installed skill, without asking")
        parser.add_argument("--save", action="store_true", help="store the runs, with what they grade")
        storing.add_arguments(parser)
        base.add_json(parser)

    def get_ready(self) -> None:
        """Only --save needs the database."""

    def handle(self, *args: Any, kind: str, paths: list[Path], **options: Any) -> None:
        judge = _judge(options["judge"], options["samples"])
        if kind == "session" and not paths:
            raise base.BadInput("Name a session's directory: evalsite evaluate session DIR.")
        if not options["save"] and (options["project"] != DEFAULT_SLUG or any(map(options.get, _STORING_OPTIONS))):
            raise base.BadInput("--project, --label, --subject and --at say how to store runs, so they need --save.")
        installed = [] if paths else choose_skills(self, everything=options["all"])
        self.problems: list[Problem] = []
        self.reports: dict[int, Report] = {}  # By place among the targets, since a model may fail on some.
        # A first look, so that nothing is judged, paid for or stored if the files could not be written.
        names = [item.artifact.name for item in targets_of(kind, paths, installed) if item.artifact]
        out = OutFolder(options["out"], kind, names) if options["out"] else None
        if out:
            out.check_free(force=options["force"])
        items = self._judged(targets_of(kind, paths, installed), judge, len(names))
        self.runs: list[dict[str, Any]] = []
        self.unread: list[Problem] = []  # Files of an artifact that was judged without them.
        if options["save"]:
            self._save(items, paths or [skill.path for skill in installed], options)
        else:
            deque(items, maxlen=0)
        runs = self.runs
        written = out.write(self.reports) if out else []
        if options["json"]:
            self.print_json(
                {"runs": runs, "problems": base.as_dicts(self.problems + self.unread), "files": list(map(str, written))}
            )
        else:
            self._print(runs, written)
        if status := _exit_status(runs, self.problems):
            sys.exit(status)

    def _judged(self, targets: Iterator[Item], judge: Callable[[Evidence], Report], total: int) -> Iterator[Item]:
        with self.progress() as progress:
            task = progress.add_task("Judging", total=total)
            places = count()
            for item in targets:
                if item.artifact is None:
                    self.problems += item.problems
                    continue
                place = next(places)
                try:
                    run = judged.judged_run(judge(judged.evidence_on(item.artifact)), item.path, item.artifact.moment)
                except Refusal as refusal:
                    self.problems.append(Problem(item.path, str(refusal)))
                else:
                    self.reports[place] = run.report
                    self.runs.append(found_json(run, item.artifact.metrics))
                    self.unread += item.problems
                    yield Item(item.path, item.artifact, [run])
                progress.advance(task)

    def _save(self, items: Iterator[Item], paths: list[Path], options: dict[str, Any]) -> None:
        super().get_ready()
        upload = storing.new_upload(paths, options)
        ingest(upload, lambda _: items)
        self.problems += [Problem(line.path, line.message) for line in upload.lines.filter(outcome="problem")]
        lines = {(line.path, line.run.judge): line for line in upload.lines.select_related("run") if line.run}
        for run, report in zip(self.runs, self.reports.values(), strict=True):
            if (line := lines.get((run["path"], report.judge))) and line.run:
                stands = line.run.report.digest() == report.digest()
                run |= run_json(line.run) | {"stored": line.outcome} if stands else {"stored": "superseded"}

    def _print(self, runs: list[dict[str, Any]], written: list[Path]) -> None:
        if len(runs) == 1:
            self._print_scores(runs[0])
        ranked = enumerate(sorted(runs, key=lambda run: rank(run["overall"], None in run["scores"].values())), 1)
        rows = (
            (place, r["name"], r["subject"], r["judge"], r["overall"], base.band_text(r["band"])) for place, r in ranked
        )
        self.print_table(("#", "Name", "Subject", "Judge", "Overall", "Band"), rows)
        self.print_notices(self.problems + self.unread)
        for outcome, number in Counter(run["stored"] for run in runs if "stored" in run).items():
            self.say(f"Stored runs {outcome}: {number:,}. {_STORED.get(outcome, '')}".strip())
        for path in written:
            self.say(f"Wrote {path}")

    def _print_scores(self, run: dict[str, Any]) -> None:
        scores = [
            (
                c.label,
                Text("unscored", "dim") if run["scores"][c.key] is None else run["scores"][c.key],
                run["justifications"].get(c.key),
            )
            for c in RUBRICS[run["rubric"]].criteria
        ]
        self.print_table(("Criterion", "Score", "Evidence"), scores)
        spread = run["details"].get("spread", ())
        self.print_table(("Spread", "Lowest", "Highest"), ((r["criterion"], r["lowest"], r["highest"]) for r in spread))
        self.print_table(("Bug", "Reproduction"), ((bug["description"], bug["reproduction"]) for bug in run["bugs"]))
        self.print_table(("Recommendation", "File"), ((item["title"], item["file"]) for item in run["recommendations"]))
        if cut := run["details"].get("provenance", {}).get("cut"):
            self.say(f"Cut for the budget: {cut}", "yellow")


def _judge(name: str, samples: int) -> Callable[[Evidence], Report]:
    if not 1 <= samples <= judging.MOST_SAMPLES or (name == "rules" and samples > 1):
        raise base.BadInput(f"--samples takes 1 to {judging.MOST_SAMPLES}, with --judge model. Rules never vary.")
    if name == "rules":
        return rules.judge
    config = judging.model_config()
    return lambda evidence: model.judge(evidence, config, samples=samples, cache=judging.model_cache())


def _exit_status(runs: list[dict[str, Any]], problems: list[Problem]) -> int:
    bands = {run["band"] for run in runs}
    if problems:
        return 2
    return 1 if any(tone(band) in ("poor", "failed") for band in bands) else 3 if INCOMPLETE in bands else 0
