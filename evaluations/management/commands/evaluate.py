import sys
from argparse import ArgumentParser
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from evaluations.core.errors import Problem, Refusal
from evaluations.core.files import File
from evaluations.core.report import Report
from evaluations.ingest.discovery import judged
from evaluations.ingest.items import FoundArtifact, Item
from evaluations.ingest.pipeline import ingest
from evaluations.ingest.storage.artifacts.placement import recognise
from evaluations.ingest.storage.links import earlier_runs
from evaluations.judges import under
from evaluations.management import base, store_options
from evaluations.management.evaluate import protocols, verdicts
from evaluations.management.evaluate import targets as choosing
from evaluations.management.evaluate.out_folder import OutFolder
from evaluations.management.evaluate.out_log import OutLog
from evaluations.models import Upload
from evaluations.models.projects import DEFAULT_SLUG
from evaluations.readers.own.definition import read_definition
from evaluations.rubrics import INCOMPLETE
from evaluations.rubrics.own import OwnRubric
from evaluations.services import judging
from evaluations.services.export import found_json, run_json
from evaluations.text.decoding import decode
from evaluations.text.printing import one_line

_RUBRICS = {"session": "reflect", "skill": "skill", "result": "result", "output": "critic", "sprint": "sprint"}
_WANTED = {
    "session": "a session's directory: evalsite evaluate session DIR",
    "result": "an analysis's folder: evalsite evaluate result DIR",
    "output": "a file: evalsite evaluate output FILE",
    "sprint": "a contract: evalsite evaluate sprint CONTRACT",
}


class Command(base.StoringCommand):
    help = "Run one of the five protocols. Exits 1 on a failing verdict, and 3 on an INCOMPLETE one."
    examples = (
        "evalsite evaluate skill ./skills/tidy --out ./reports",
        "evalsite evaluate session ./sleep --save",
        "evalsite evaluate output importer.py",
        "evalsite evaluate result ./analysis --run-code",
        "evalsite evaluate sprint US014.md --start --out ./qa",
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.allow_abbrev = False  # The home is made only for a spelled-out --save.
        parser.add_argument("kind", choices=list(_RUBRICS), help="what PATH is")
        parser.add_argument(
            "paths", metavar="PATH", nargs="*", type=Path, default=[], help="for skills, default: the installed ones"
        )
        parser.add_argument("--judge", choices=["rules", "model"], default="rules", help="default: %(default)s")
        parser.add_argument(
            "--samples", metavar="N", type=int, default=1, help="ask the model N times, and show its spread"
        )
        parser.add_argument(
            "--rubric", metavar="FILE", type=Path, help="with --judge model: grade by this *.rubric.yaml instead"
        )
        parser.add_argument("--out", metavar="DIR", type=Path, help="write the protocol's own files here")
        parser.add_argument("--force", action="store_true", help="overwrite files under --out")
        parser.add_argument("--all", action="store_true", help="every installed skill, without asking")
        parser.add_argument("--save", action="store_true", help="store the runs, with what they grade")
        store_options.add_arguments(parser)
        base.add_json(parser)
        protocols.add_arguments(parser)

    def get_ready(self) -> None:
        """Only --save needs the database."""

    def handle(self, *args: Any, kind: str, paths: list[Path], **options: Any) -> None:
        _check(kind, paths, options)
        self.judge = judging.judge_named(options["judge"], options["samples"])
        self.rubric = _own_rubric(options["rubric"], options["judge"]) if options.get("rubric") else None
        self.problems: list[Problem] = []
        self.unread: list[Problem] = []  # Files of an artifact that was judged without them.
        self.notes: list[Problem] = []
        self.reports: dict[int, Report] = {}  # By place among the targets, since a model may fail on some.
        self.runs: list[dict[str, Any]] = []
        self.upload: Upload | None = None
        written = self._evaluate(kind, paths, options)
        if options["json"]:
            problems = base.as_dicts(self.problems + self.unread)
            notes = base.as_dicts(self.notes)
            self.print_json({"runs": self.runs, "problems": problems, "notes": notes, "files": list(map(str, written))})
        else:
            verdicts.print_runs(self, self.runs)
            self.print_notices(self.problems + self.unread, notes=self.notes)
            for path in written:
                self.say(f"Wrote {path}")
        if status := _exit_status(self.runs, self.problems):
            sys.exit(status)

    def _evaluate(self, kind: str, paths: list[Path], options: dict[str, Any]) -> list[Path]:
        installed = [] if paths else choosing.choose_skills(self, everything=options["all"])
        if kind in protocols.KINDS:
            names = [path.resolve().name for path in paths]
        else:
            names = [item.artifact.name for item in choosing.targets_of(kind, paths, installed) if item.artifact]
        # Before anything is judged, paid for or stored, in case the files could not be written.
        out, force, is_log = options["out"], options["force"], kind in ("output", "sprint") and not self.rubric
        rubric = self.rubric.key if self.rubric else _RUBRICS[kind]
        self.log = OutLog(out, rubric, force=force) if out and is_log else None
        folder = OutFolder(out, rubric, names, force=force) if out and not is_log else None
        with self.progress() as progress:
            task = progress.add_task("Judging", total=len(names))

            def say(step: str) -> None:
                progress.update(task, description=one_line(step)[:60].replace("[", "\\["))

            if kind in protocols.KINDS:
                targets = protocols.targets_of(kind, paths, options, say)
            else:
                targets = choosing.targets_of(kind, paths, installed)
            items = self._judged(targets, lambda: progress.advance(task))
            if options["save"]:
                self._save(items, paths or [skill.path for skill in installed], options)
            else:
                deque(items, maxlen=0)
        return self.log.write() if self.log else folder.write(self.reports) if folder else []

    def _judged(self, targets: Iterator[Item], advance: Callable[[], None]) -> Iterator[Item]:
        places = count()
        for item in targets:
            if (artifact := item.artifact) is None:
                self.problems += item.problems
                yield item  # Its problems go on the receipt, where a gate finds them.
                continue
            place = next(places)
            if self.upload:
                recognise(self.upload, artifact)
            try:
                evidence = judged.evidence_on(artifact)
                report = self.judge(under(self.rubric, evidence) if self.rubric else evidence)
            except Refusal as refusal:
                self.problems.append(Problem(item.path, str(refusal)))
                yield Item(item.path, problems=self.problems[-1:])
            else:
                run = judging.run_of(
                    report, item.path, artifact.moment, artifact.originals, partial(self._earlier, artifact)
                )
                if self.log:
                    self.log.add(run.report, artifact.originals)
                self.reports[place] = run.report
                subject = {"subject": item.folder_note.subject or artifact.details["subject"]} if report.version else {}
                self.runs.append(found_json(run, artifact.metrics, item) | subject)
                self.unread += item.problems
                self.notes += item.notes
                yield Item(item.path, artifact, [run], item.problems, notes=item.notes, folder_note=item.folder_note)
            advance()

    def _earlier(self, found: FoundArtifact, report: Report) -> Iterable[Report]:
        # What is stored, or failing that what the log under --out holds.
        stored = list(earlier_runs.before_found(self.upload.project, found, report)) if self.upload else []
        return stored or (self.log.before(report) if self.log else ())

    def _save(self, items: Iterator[Item], paths: list[Path], options: dict[str, Any]) -> None:
        super().get_ready()
        upload = self.upload = store_options.new_upload(paths, options)
        ingest(upload, lambda _: items)
        stored = [Problem(line.path, line.message) for line in upload.lines.filter(outcome="problem")]
        self.problems += [problem for problem in stored if problem not in self.problems + self.unread]
        self.notes = store_options.notes_of(upload)
        lines = {(line.path, line.run.judge): line for line in upload.lines.select_related("run") if line.run}
        for run, report in zip(self.runs, self.reports.values(), strict=True):
            if (line := lines.get((run["path"], report.judge))) and line.run:
                stands = line.run.report.digest() == report.digest()
                run |= run_json(line.run) | {"stored": line.outcome} if stands else {"stored": "superseded"}


def _check(kind: str, paths: list[Path], options: dict[str, Any]) -> None:
    if not 1 <= options["samples"] <= judging.MOST_SAMPLES or (options["judge"] == "rules" and options["samples"] > 1):
        raise base.BadInput(f"--samples takes 1 to {judging.MOST_SAMPLES}, with --judge model. Rules never vary.")
    if kind in _WANTED and not paths:
        raise base.BadInput(f"Name {_WANTED[kind]}.")
    if options["subject"] and kind in protocols.KINDS and len(paths) > 1:
        raise base.BadInput("--subject names one thing's series, so give one PATH with it.")
    for_storing = ("label", "case", "at") if kind == "output" else ("label", "case", "subject", "at")
    if not options["save"] and (options["project"] != DEFAULT_SLUG or any(map(options.get, for_storing))):
        raise base.BadInput(
            "--project, --label, --subject, --case and --at say how to store runs, so they need --save."
        )
    protocols.check(kind, options)


def _own_rubric(path: Path, judge: str) -> OwnRubric:
    if judge != "model":
        raise base.BadInput("--rubric needs --judge model. Rules know only Evalsite's own rubrics.")
    if not path.is_file():
        raise base.BadInput(f"--rubric: there is no file {path}. Name a *.rubric.yaml.")
    try:
        return OwnRubric(read_definition(decode(File.at(path).read())))
    except Refusal as refusal:
        raise base.BadInput(f"{path}: {refusal}") from None


def _exit_status(runs: list[dict[str, Any]], problems: list[Problem]) -> int:
    if problems:
        return 2
    if any(verdicts.rubric_in(run).is_failing(run["band"]) for run in runs):
        return 1
    return 3 if any(run["band"] == INCOMPLETE for run in runs) else 0
