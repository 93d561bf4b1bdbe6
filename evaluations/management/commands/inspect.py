import sys
from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evaluations.core.errors import Problem
from evaluations.core.limits import human_size
from evaluations.core.report import Report
from evaluations.ingest.discovery.discover import Search, count_files
from evaluations.ingest.items import Item
from evaluations.ingest.storage.links.matching import SkillIndex
from evaluations.ingest.storage.links.namesakes import Stated, told_apart
from evaluations.management import base
from evaluations.rubrics import rubric_of
from evaluations.services.export import found_json
from evaluations.text.printing import timestamp


@dataclass
class Findings:
    runs: list[dict[str, Any]] = field(default_factory=list)
    skills: list[dict[str, Any]] = field(default_factory=list)
    sessions: list[dict[str, Any]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    skill_reports: list[tuple[Report, dict[str, Any]]] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)

    def add(self, item: Item) -> None:
        artifact = item.artifact
        for run in item.runs:
            self.runs.append(found_json(run, artifact.metrics if artifact else {}, item))
            if rubric_of(run.report).grades == "skill":
                self.skill_reports.append((run.report, self.runs[-1]))
        if artifact and artifact.kind == "skill":
            sizes = {"size": sum(artifact.manifest.values()), "files": list(artifact.manifest)}
            self.skills.append({"path": artifact.key, "name": artifact.name, "findings": artifact.findings, **sizes})
        elif artifact:
            facts = {
                "occurred_at": timestamp(artifact.moment.at),
                "graded": bool(item.runs),
                "metrics": artifact.metrics,
            }
            self.sessions.append({"path": item.path, "name": artifact.name, **facts})
        self.problems += item.all_problems()
        self.skipped += item.skipped
        self.notes += item.notes

    def link_skills(self) -> None:
        index = SkillIndex((skill["path"], skill["name"]) for skill in self.skills)
        by_name = defaultdict(list)
        for report, run in self.skill_reports:
            by_name[report.name].append((report, run))
        for same_name in by_name.values():
            stated = [Stated(r.details.get("path", ""), run["path"], run["occurred_at"][:10]) for r, run in same_name]
            for (report, run), end in zip(same_name, told_apart(stated), strict=True):
                path = index.match(report)
                run["subject"] = (
                    path if path and f"/{path}".endswith(f"/{end}" if end else "") else end or run["subject"]
                )


class Command(base.Command):
    help = "Read and audit reports, and list sessions and skills. Nothing is stored."
    examples = ("evalsite inspect ./sessions eval-report.md skills.zip",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a report, a directory or an archive")
        base.add_json(parser)

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        findings = Findings()
        with self.progress() as progress:
            task = progress.add_task("Reading", total=None if progress.disable else count_files(paths))
            for item in Search(lambda files: progress.advance(task, files)).paths(paths):
                findings.add(item)
        findings.link_skills()
        if options["json"]:
            notices = {"problems": base.as_dicts(findings.problems), "skipped": base.as_dicts(findings.skipped)}
            notices["notes"] = base.as_dicts(findings.notes)
            self.print_json(
                {"runs": findings.runs, "skills": findings.skills, "sessions": findings.sessions, **notices}
            )
        else:
            self._print(findings)
        if findings.problems:
            sys.exit(2)

    def _print(self, found: Findings) -> None:
        self.print_table(("Run", "Rubric", "Time (UTC)", "Overall", "Band", "Audit"), map(_run_row, found.runs))
        counts = ("searches_total", "sources_total", "findings_total", "report_word_count")
        self.print_table(
            ("Session with no reflection", "Searches", "Sources", "Findings", "Report words"),
            ((s["name"], *map(s["metrics"].get, counts)) for s in found.sessions if not s["graded"]),
        )
        self.print_table(("Skill", "Path", "Files", "Size", "Findings"), map(_skill_row, found.skills))
        self.print_notices(found.problems, found.skipped, found.notes)
        counted = ("runs", "sessions", "skills", "problems")
        self.say(", ".join(f"{what}: {len(getattr(found, what)):,}" for what in counted).capitalize() + ".")


def _run_row(run: dict[str, Any]) -> tuple[Any, ...]:
    audit = [f"{finding['code']}: {finding['message']}" for finding in run["audit"]]
    at = base.minute(run["occurred_at"])
    notes = "\n".join([*audit, *run["warnings"]])
    return run["name"], run["rubric"], at, base.overall_text(run), base.band_text(run["band"]), notes


def _skill_row(skill: dict[str, Any]) -> tuple[Any, ...]:
    findings = "\n".join(finding["message"] for finding in skill["findings"])
    return skill["name"], skill["path"], len(skill["files"]), human_size(skill["size"]), findings
