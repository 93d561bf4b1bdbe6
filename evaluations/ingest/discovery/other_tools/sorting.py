"""Takes other tools' files out of a search, and reads them. What is left may be reports."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from evaluations.core.errors import LimitExceeded, NotAReport, Problem, Unread
from evaluations.core.files import File, Folder, join, natural
from evaluations.ingest.discovery.other_tools import layout
from evaluations.ingest.discovery.other_tools.definitions import RubricsInSight, is_definition
from evaluations.ingest.exports.export_file import is_csv_export
from evaluations.ingest.items import Item, problem_from
from evaluations.readers.results.kinds import TRANSCRIPTS, kind_of
from evaluations.text.phrasing import counted


@dataclass(frozen=True)
class Surroundings:
    """What the folders above a file say about it."""

    folders: tuple[str, ...] = ()  # Their names, the nearest last.
    skill: str = ""  # The name of the skill that it is inside.
    in_session: bool = False  # Its transcripts are the session's.
    in_evaluation: bool = False  # An iteration or a job, whose results have been read.
    is_job: bool = False  # The folder itself is a Harbor job's.


def read_folders(folder: Folder, path: str, around: Surroundings) -> Generator[Item, None, set[str]]:
    """Yield the items of the iterations or the trials in a folder. Return the names of the folders that they are in."""
    if around.in_evaluation:
        return set()
    iterations = {name: inner for name, inner in folder.folders.items() if layout.is_iteration(inner)}
    trials = layout.harbor_trials(folder)
    if iterations:
        yield from read_iterations({join(path, name): inner for name, inner in iterations.items()}, path, around)
    if trials:
        yield from guarded(path, _job(trials, folder, path))
    return {*iterations, *(name.partition("/")[0] for name in trials)}


def read_iterations(iterations: Mapping[str, Folder], path: str, around: Surroundings) -> Iterator[Item]:
    from evaluations.ingest.discovery.other_tools import results  # Most searches need none of the readers.

    yield from guarded(path, results.read_workspace(iterations, around.folders, around.skill))
    yield from _transcripts_in(iterations.values(), path)


def _job(trials: Mapping[str, File], folder: Folder, path: str) -> Iterator[Item]:
    from evaluations.ingest.discovery.other_tools import results

    yield from results.read_job(
        trials, folder.files.get(layout.HARBOR_RESULT), layout.trajectories(folder, trials), path
    )
    yield from _transcripts_in([folder.folders[trial.partition("/")[0]] for trial in trials], path)


def _transcripts_in(folders: Iterable[Folder], path: str) -> Iterator[Item]:
    """Say once, however many there are, that the cases' transcripts make no sessions."""
    if count := sum(kind_of(file) in TRANSCRIPTS for folder in folders for _, file in folder.walk()):
        cause = f"Not stored as sessions, since their cases' results were read: {counted(count, 'transcript')}."
        yield Item(path, skipped=[Problem(path, cause)])


def read_files(
    files: Iterable[File], path: str, around: Surroundings, rubrics: RubricsInSight, *, named: bool = False
) -> Generator[Item, None, list[File]]:
    """Yield the items of the files that other tools wrote, and return the other files."""
    others, transcripts = [], {}
    for file in sorted(files, key=lambda file: natural(file.name)):
        shown, kind = join(path, file.name), kind_of(file, named=named)
        is_part = layout.is_iteration_file(file) or file.name == layout.HARBOR_RESULT or kind in TRANSCRIPTS
        if (is_part and around.in_evaluation) or (kind == "harbor_job" and around.is_job):  # It has been dealt with.
            continue
        if is_definition(file):
            yield rubrics.item_for(file, shown)
        elif kind in TRANSCRIPTS:
            transcripts[file.name] = file
        elif kind == "table" and not is_csv_export(file) and (items := _table(file, shown, rubrics, named)):
            yield from guarded(shown, items)
        elif kind not in ("", "table"):
            yield from guarded(shown, _result(kind, file, shown, around.folders))
        else:
            others.append(file)
    if transcripts and not around.in_session:
        from evaluations.ingest.discovery.other_tools.transcripts import items_of

        yield from items_of(transcripts, path)
    return others


def _result(kind: str, file: File, path: str, folders: Sequence[str]) -> Iterator[Item]:
    from evaluations.ingest.discovery.other_tools import results

    yield from results.read_file(kind, file, path, folders)


def _table(file: File, path: str, rubrics: RubricsInSight, named: bool) -> Iterator[Item] | None:
    from evaluations.ingest.discovery.other_tools import results

    try:
        return results.read_table(file, path, rubrics)
    except OSError:
        raise
    except Exception as error:
        problem = problem_from(path, error)
        if isinstance(error, NotAReport) and not named:  # Data sets have a column of that name too.
            notice = Unread if isinstance(error, LimitExceeded) else Problem
            return iter([Item(path, skipped=[notice(path, problem.message)])])
        return iter([Item(path, problems=[problem])])


def guarded(path: str, items: Iterator[Item]) -> Iterator[Item]:
    """Yield the items. A fault in reading them is one more item's problem, so that it stops no others."""
    try:
        yield from items
    except OSError:
        raise
    except Exception as error:
        yield Item(path, problems=[problem_from(path, error)])
