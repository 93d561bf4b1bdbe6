"""Reads a result file, a skill-creator workspace or a Harbor job into items."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import PurePath
from typing import Any

from evaluations.core import limits
from evaluations.core.errors import Problem, Refusal, quote
from evaluations.core.files import File, Folder, natural
from evaluations.ingest.discovery.other_tools import layout
from evaluations.ingest.discovery.other_tools.case_runs import content_hash, items_of
from evaluations.ingest.discovery.other_tools.masking import Masker
from evaluations.ingest.items import Item, Moment
from evaluations.readers.fields.dates import date_in_name, without_dates
from evaluations.readers.results import table
from evaluations.readers.results.cases import Results
from evaluations.readers.results.tools import deepeval, harbor, inspect_ai, plugin_eval, promptfoo, skill_creator
from evaluations.readers.transcripts import read_transcript
from evaluations.rubrics import RubricSet
from evaluations.text.decoding import decode

_READERS: dict[str, Callable[[File], Results]] = {
    "promptfoo": promptfoo.read,
    "inspect": inspect_ai.read,
    "deepeval": deepeval.read,
    "plugin_eval": plugin_eval.read,
}
_VERSION_IN_NAME = re.compile(r"[-_. ]*(?:\(\d+\)|(?<![a-z])(?:v|run|version|iteration)?[-_ ]?\d+(?:\.\d+)*)$", re.I)
_UNNAMED = "It names no suite, so its cases are under {}. Give a subject to change that."
_STAMP_IN_NAME = re.compile(r"[-_. ]?20\d{6}[-_T]?\d{4,6}(?!\d)")
_PLAIN_NAME = re.compile(r"(?:(?:promptfoo|evals?|outputs?|out|results?|report|latest|test)[-_. ]?)+", re.I)


def read_file(kind: str, file: File, path: str, folders: Sequence[str]) -> Iterator[Item]:
    """Read a file that holds an evaluation. `folders` are the names of those above it, the nearest last."""
    limits.RESULT_BYTES.check(file.size)
    if kind in ("grading", "benchmark"):
        alone = Folder(folders[-1] if folders else "")
        alone.add([], replace(file, name=f"{kind}.json"))
        yield from read_workspace({path: alone}, folders, "")
    elif kind == "harbor":
        yield from read_job({file.name: file}, None, {}, path)
    elif kind == "harbor_job":
        raise Refusal("It is a Harbor job's summary, and its trials did not come with it. Upload the job's folder.")
    else:
        results = _READERS[kind](file)
        if file.name.startswith(".temp_") and not results.count:
            yield Item(path, skipped=[Problem(path, "It is DeepEval's scratch file, and holds no cases.")])
            return
        results.suite = results.suite or _unnamed_suite(results, file, folders)
        results.version = results.version or f"run-{content_hash(results)}"
        moment = Moment.first(report=results.date, name=date_in_name(file.name), file=file.modified)
        with Masker() as masker:
            yield from items_of(results, masker.copy(file), path, moment, masker)


def read_table(file: File, path: str, rubrics: RubricSet) -> Iterator[Item] | None:
    """Return a table's items, or None if the file is no table of cases after all."""
    try:
        results, rows = table.read(file, rubrics)
    except table.NoTable:
        return None
    stem, masker = PurePath(file.name).stem, Masker()
    results.suite = "" if results.rubric else _suite_in(file.name, "table")
    results.version = f"{stem[:100]}-{content_hash(results)}"
    # Kept in one spelling, so that the same rows are the same file however a spreadsheet saved them.
    text = "".join(json.dumps(row, ensure_ascii=False, sort_keys=True) + "\n" for row in rows)
    kept = masker.written(f"{stem}.jsonl", text, file.modified)
    return items_of(results, kept, path, Moment.first(name=date_in_name(file.name), file=file.modified), masker)


def read_job(
    trials: Mapping[str, File], job: File | None, trajectories: Mapping[str, File], path: str
) -> Iterator[Item]:
    unread = []

    def figures_of(trial: str) -> dict[str, Any]:
        try:
            return read_transcript("atif", [trajectories[trial]]).metrics() if trial in trajectories else {}
        except Refusal as refusal:
            unread.append(f"The trajectory beside {trial} gave no figures. {refusal}")
            return {}

    results = harbor.read(trials.items(), job, figures_of)
    results.notes += unread
    results.version = results.version or f"job-{content_hash(results)}"
    files = {**trials, **({layout.HARBOR_RESULT: job} if job else {})}
    masker = Masker()
    return items_of(results, _bundle("job.jsonl", files, masker), path, _file_time(files), masker)


def read_workspace(iterations: Mapping[str, Folder], folders: Sequence[str], skill: str) -> Iterator[Item]:
    """Read the iterations, given by path, of one workspace. `skill` names the skill that they are inside, if any."""
    read = []
    for path, folder in sorted(iterations.items(), key=lambda pair: natural(pair[0])):
        files = layout.iteration_files(folder)
        results = skill_creator.read(files)
        is_named = layout.ITERATION.fullmatch(folder.name) or any("/" in name for name in files)
        results.version = folder.name if is_named and folder.name else f"run-{content_hash(results)}"
        read.append((path, files, results))
    beside = next((name.removesuffix("-workspace") for name in folders[::-1] if name.endswith("-workspace")), "")
    stated = next((results.suite for _, _, results in read if results.suite), _nearest(folders, "skill"))
    moments = _in_order([_file_time(files, results) for _, files, results in read])
    for (path, files, results), moment in zip(read, moments, strict=True):
        if not (skill or beside or results.suite) and path == read[0][0]:
            results.notes.append(_UNNAMED.format(quote(stated)))
        results.suite, masker = skill or beside or stated, Masker()
        yield from items_of(results, _bundle(f"{results.version}.jsonl", files, masker), path, moment, masker)


def _bundle(name: str, files: Mapping[str, File], masker: Masker) -> File:
    """Return an evaluation's many files as one, with a line for each."""
    lines = []
    for path, file in files.items():
        try:
            text = decode(file.read())
        except Refusal as refusal:
            text = f"Not kept: {refusal}"
        lines.append(json.dumps({"path": path, "text": masker.text(text)}, ensure_ascii=False) + "\n")
    return masker.written(name, "".join(lines))


def _file_time(files: Mapping[str, File], results: Results | None = None) -> Moment:
    newest = max((file.modified or 0 for file in files.values()), default=None)
    return Moment.first(report=results.date if results else None, file=newest)


def _in_order(moments: list[Moment]) -> list[Moment]:
    """Move the times that only files give, which a checkout sets at will, so that the iterations stay in order."""
    second, moments = timedelta(seconds=1), list(moments)
    for place in range(1, len(moments)):
        if moments[place].source != "report":
            moments[place] = replace(moments[place], at=max(moments[place].at, moments[place - 1].at + second))
    for place in reversed(range(len(moments) - 1)):
        if moments[place].source != "report":
            moments[place] = replace(moments[place], at=min(moments[place].at, moments[place + 1].at - second))
    return moments


def _unnamed_suite(results: Results, file: File, folders: Sequence[str]) -> str:
    if folders[-1:] == (".deepeval",) or file.name.startswith("."):
        return _nearest(folders, results.tool)
    suite = _suite_in(file.name, results.tool)
    # Every suite's file may have such a name, so it takes more to show that two are of one suite.
    if results.variables and _PLAIN_NAME.fullmatch(suite):
        suite = f"{suite}: {', '.join(results.variables)}"
    results.notes.append(_UNNAMED.format(quote(suite)))
    return suite


def _suite_in(file_name: str, otherwise: str) -> str:
    """Return a file's name without what changes from one run of its suite to the next."""
    name = _STAMP_IN_NAME.sub("", without_dates(PurePath(file_name).stem)[:200])
    return _VERSION_IN_NAME.sub("", name) or otherwise


def _nearest(folders: Sequence[str], otherwise: str) -> str:
    telling = (
        name for name in reversed(folders) if name not in layout.PLAIN_FOLDERS and not layout.ITERATION.fullmatch(name)
    )
    return next(telling, otherwise)
