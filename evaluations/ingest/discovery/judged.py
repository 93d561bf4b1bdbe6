"""Runs that Evalsite judged itself, as something to store."""

from collections.abc import Mapping
from types import MappingProxyType

from evaluations import evaluators
from evaluations.core.evidence import Evidence
from evaluations.core.files import File
from evaluations.core.report import Report
from evaluations.ingest.items import FoundArtifact, FoundRun, Item, Moment, problem_from
from evaluations.judges import rules
from evaluations.rubrics import rubric_of
from evaluations.writers import writers_of

_NO_FILES: Mapping[str, File] = MappingProxyType({})


def evidence_on(found: FoundArtifact) -> Evidence:
    """Gather evidence from the files that are kept, so that judging now and judging again later agree."""
    return evaluators.gather(found.kind, found.folder(), found.key)


def written(report: Report) -> list[File]:
    """Return the report in each of its protocol's formats."""
    return [File.of(name, write(report).encode()) for name, write in writers_of(report.rubric).items()]


def labels_of(report: Report) -> dict[str, str]:
    """Return what makes one judge's scores differ from its own earlier ones, so that a shift can point to it."""
    provenance = report.details.get("provenance", {})
    names = {"rules_version": "rules_version", "prompt_version": "judge_prompt", "grader": "grader"}
    return {label: str(provenance[key]) for key, label in names.items() if key in provenance}


def judged_run(report: Report, path: str, moment: Moment, files: Mapping[str, File] = _NO_FILES) -> FoundRun:
    """Return a run for Evalsite's own report. `files` are the artifact's, among which are its screenshots."""
    subject = report.details.get("path") or rubric_of(report).subject(report, "")
    runs = []
    for file in written(report):
        runs.append(FoundRun(report, path, file, 0, report.digest(), moment, report.name, subject, is_judged=True))
    first = runs[0]
    first.narrative = runs[1] if len(runs) > 1 else None
    first.screenshots = {name: files[name] for name in report.details.get("screenshots", ()) if name in files}
    return first


def add_rules_run(item: Item) -> None:
    """Add the rules' run to an item. It replaces any rules report that came with the files, which may be older than
    they are.
    """
    if item.artifact is None or item.artifact.is_transcript or item.artifact.kind in evaluators.EXAMINED_KINDS:
        return
    if any(run.is_judged and run.report.judge == rules.NAME for run in item.runs):
        return
    item.runs = [run for run in item.runs if run.report.judge != rules.NAME]
    try:
        item.runs.append(judged_run(rules.judge(evidence_on(item.artifact)), item.path, item.artifact.moment))
    except OSError:
        raise
    except Exception as error:
        item.problems.append(problem_from(item.path, error, "evaluate"))
