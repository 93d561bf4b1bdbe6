"""Finds the runs in a folder's files."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from evaluations.core import limits
from evaluations.core.errors import LimitExceeded, NotAReport, Problem, Refusal, Unread
from evaluations.core.files import REPORT_NAMES, File, Folder, join, natural
from evaluations.core.report import Report, fingerprint
from evaluations.ingest.exports.export_file import CSV_ADVICE, is_csv_export
from evaluations.ingest.items import FoundRun, Item, Moment, problem_from
from evaluations.ingest.second_core import map_ahead
from evaluations.readers import read_reports, why_no_report
from evaluations.readers.fields.dates import date_in_name
from evaluations.rubrics import BUILT_IN, RubricSet, rubric_of
from evaluations.text.decoding import detect_encoding, encoding_note

PASTED_REPORT = "Pasted report"
_MANY_FILES = 500  # Fewer are read in the time that a second process takes to start.
_SMALL_BYTES = 64 * 1024  # It bounds the memory of the files that wait for that process.
_REPORT_SUFFIXES = (".json", ".jsonl", ".md", ".txt", ".log", ".out", ".eval")
_COMPRESSED_LOG = re.compile(r"\.(log|md)(\.\d+)?\.(gz|bz2|xz|zst)$", re.I)
# Programs quote reports in their tests and prompts.
_NEVER_REPORTS = (
    *(".py", ".ipynb", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".sh", ".rb", ".go", ".rs", ".java", ".c"),
    *(".h", ".cpp", ".cs", ".php", ".css", ".html", ".svg", ".map", ".lock", ".csv", ".db", ".sqlite", ".sqlite3"),
)


def read_file(file: File, folder: Folder, path: str, *, named: bool = False, rubrics: RubricSet = BUILT_IN) -> Item:
    """Return the reports in one file. `named` means that a person picked this very file."""
    expected = named or file.name.lower() in REPORT_NAMES
    if (named or file.name.lower().endswith(".csv")) and is_csv_export(file):
        notices = [Problem(path, CSV_ADVICE)]
        return Item(path, problems=notices) if named else Item(path, skipped=notices)
    if not expected and _COMPRESSED_LOG.search(file.name):
        return Item(path, skipped=[Unread(path, "It is compressed. Unpack it, or put it in a zip or a tar archive.")])
    if not expected and (file.is_bulky or file.opener is None or file.name.lower().endswith(_NEVER_REPORTS)):
        if not file.name.lower().endswith(_REPORT_SUFFIXES):
            return Item(path)
        too_large = file.size > limits.REPORT_BYTES.value
        cause = limits.REPORT_BYTES.exceeded().cause if too_large else "Only the name and size of this file were sent."
        return Item(path, skipped=[Unread(path, cause)])
    try:
        return _read(file, folder, path, rubrics, named=named, expected=expected)
    except OSError:
        raise
    except Exception as error:
        return Item(path, problems=[problem_from(path, error)])


def _read(file: File, folder: Folder, path: str, rubrics: RubricSet, *, named: bool, expected: bool) -> Item:
    item, data = Item(path), file.read()
    outcomes = read_reports(data, rubrics) or ([why_no_report(data)] if expected else [])
    original = File.of(file.name, data, file.modified)
    seen: Counter[str] = Counter()
    for position, outcome in enumerate(outcomes):
        if isinstance(outcome, Refusal):
            passed_over = isinstance(outcome, NotAReport) and not named
            notice = Unread if passed_over and isinstance(outcome, LimitExceeded) else Problem
            (item.skipped if passed_over else item.problems).append(notice(path, str(outcome)))
            continue
        digest = outcome.digest()
        seen[digest] += 1
        # A log may hold the same verdict twice, and each is a run.
        digest = digest if seen[digest] == 1 else fingerprint([digest, seen[digest]])
        item.runs.append(_run(outcome, original, folder, path, position, digest))
    if item.runs and not data.isascii() and (note := encoding_note(detect_encoding(data))):
        item.notes.append(Problem(path, note))
    return item


def _run(report: Report, file: File, folder: Folder, path: str, position: int, digest: str) -> FoundRun:
    rubric = rubric_of(report)
    named = date_in_name(folder.name) or date_in_name(report.name) or date_in_name(file.name)
    # The protocols' fixed file names say nothing; the folder that holds the file does.
    fallback = (file.name.lower() in REPORT_NAMES and folder.name) or file.name
    if fallback == PASTED_REPORT:  # Two pastes have nothing in common but this name.
        fallback = f"{PASTED_REPORT} {file.sha256()[:6]}"
    return FoundRun(
        report=report,
        path=path,
        file=file,
        position=position,
        digest=digest,
        moment=Moment.first(report=report.date, name=named, file=file.modified),
        name=report.name or fallback,
        subject=rubric.subject(report, fallback),
        screenshots=_screenshots(report, folder),
    )


def _screenshots(report: Report, folder: Folder) -> dict[str, File]:
    """Return the images that the report names, where they came with it."""
    wanted = report.details.get("screenshots", ())
    if not wanted:
        return {}
    near = [("", folder), *folder.folders.items()]
    images = {
        join(prefix, name): file
        for prefix, inner in near
        for name, file in inner.files.items()
        if file.is_image and file.opener
    }
    screenshots = {}
    for stated in wanted:
        parts = re.split(r"[/\\]", stated)
        same_name = [file for file in images.values() if file.name == parts[-1]]
        file = images.get("/".join(parts[-2:])) or images.get(parts[-1]) or (len(same_name) == 1 and same_name[0])
        if file:
            screenshots[stated] = file
    return screenshots


def read_files(
    files: Iterable[File], folder: Folder, path: str, *, named: bool = False, rubrics: RubricSet = BUILT_IN
) -> Iterator[Item]:
    """Yield one item for each file. A narrative beside its JSON becomes part of that run."""
    ordered = sorted(files, key=lambda file: natural(file.name))
    # JSON files can be many, so only the others are held until their turn.
    others = (file for file in ordered if not _is_json(file))
    held = {f.name: read_file(f, folder, join(path, f.name), named=named, rubrics=rubrics) for f in others}
    narratives = [run for item in held.values() for run in item.runs if run.report.prose]
    for item in _read_in_turn(list(filter(_is_json, ordered)), folder, path, named, rubrics):
        attach_narratives(item.runs, narratives)
        yield item
    attach_narratives([run for item in held.values() for run in item.runs], narratives)
    alone = set(map(id, narratives))
    for item in held.values():
        item.runs = [run for run in item.runs if not run.report.prose or id(run) in alone]
        yield item


def _read_in_turn(files: list[File], folder: Folder, path: str, named: bool, rubrics: RubricSet) -> Iterator[Item]:
    """Yield each file's item. Where there are many small ones, a second process reads those."""
    small = [file for file in files if file.size <= _SMALL_BYTES]
    read_ahead = None
    if len(small) >= _MANY_FILES:
        read = partial(_read_copy, folder.name, path, named, RubricSet(rubrics.values()))
        read_ahead = map_ahead(read, map(_in_memory, small))
    for file in files:
        item = None
        if read_ahead and file.size <= _SMALL_BYTES:
            item = next(read_ahead)
        if item is None:
            item = read_file(file, folder, join(path, file.name), named=named, rubrics=rubrics)
        else:
            for run in item.runs:  # The second process did not see the folder's images.
                run.screenshots = _screenshots(run.report, folder)
        yield item


def _in_memory(file: File) -> File | None:
    try:
        return File.of(file.name, file.read(), file.modified)
    except Refusal:  # Reading it in its turn will give the cause.
        return None


def _read_copy(folder_name: str, path: str, named: bool, rubrics: RubricSet, file: File | None) -> Item | None:
    if file is None:
        return None
    return read_file(file, Folder(folder_name), join(path, file.name), named=named, rubrics=rubrics)


def _is_json(file: File) -> bool:
    return file.name.lower().endswith(".json")


def attach_narratives(runs: list[FoundRun], narratives: list[FoundRun]) -> None:
    """Move each narrative that tells of one of these runs out of `narratives` and into that run."""
    for run in runs:
        candidates = [] if run.report.prose else [n for n in narratives if _tells_of(n, run)]
        if candidates:
            run.narrative = max(candidates, key=lambda narrative: _same_scores(narrative.report, run.report))
            narratives[:] = [narrative for narrative in narratives if narrative is not run.narrative]


def session_runs(found: list[FoundRun]) -> list[FoundRun]:
    """Return a session's reflections, each with its narrative. Of several, the last is the one that stands."""
    narratives = [run for run in found if run.report.prose]
    runs = sorted((run for run in found if not run.report.prose), key=lambda run: run.file.name.lower() in REPORT_NAMES)
    attach_narratives(runs[::-1], narratives)
    # In a session, a narrative tells of its judge's reflection even where their scores differ.
    for narrative in narratives:
        told = next((run for run in reversed(runs) if run.report.judge == narrative.report.judge), None)
        if told is None or told.report.prose:
            runs.append(narrative)
        else:
            told.narrative = told.narrative or narrative
    return runs


def _same_scores(one: Report, other: Report) -> bool:
    return all(one.value(key) == other.value(key) for key in one.scores)


def _tells_of(narrative: FoundRun, run: FoundRun) -> bool:
    told, data = narrative.report, run.report
    if (told.rubric, told.judge) != (data.rubric, data.judge):
        return False
    if run.file.name.lower() in REPORT_NAMES and _same_scores(told, data):
        return True
    if told.name and data.name:
        return told.name == data.name and (run.file.name.lower() in REPORT_NAMES or _same_scores(told, data))
    return _same_scores(told, data) and told.band == data.band
