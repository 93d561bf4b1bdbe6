"""The options of `evaluate output`, `result` and `sprint`, and examining what they name."""

import os
import re
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from evaluations.core.errors import Problem, Refusal
from evaluations.core.evidence import Examined
from evaluations.core.files import FOLDER_NOTE, DiskFolder, File, why_no_folder
from evaluations.core.storable import storable
from evaluations.evaluators import output, result, sprint
from evaluations.ingest.archives.analysis_root import unwrapped
from evaluations.ingest.archives.unpack import Unpacker, looks_like_archive
from evaluations.ingest.discovery.artifacts import PASTED_TEXT, examined_item
from evaluations.ingest.discovery.folder_notes import note_above
from evaluations.ingest.items import Item, problem_from
from evaluations.management.base import BadInput
from evaluations.rubrics.critic import TYPES
from evaluations.services import evaluate

Options = dict[str, Any]
_OWN = {
    "output": ("type",),
    "result": ("run_code", "python", "time_limit", "memory_limit"),
    "sprint": ("url", "start", "storage_state", "var", "known_error", "store", "query", "step_timeout"),
}
KINDS = tuple(_OWN)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("for output").add_argument
    add("--type", choices=list(TYPES), help="default: detected")
    add = parser.add_argument_group("for result").add_argument
    add("--run-code", action="store_true", help="run the analysis again in a scratch copy, and compare the numbers")
    add("--python", metavar="PATH", help="the interpreter for --run-code (default: Evalsite's own)")
    add("--time-limit", metavar="SECONDS", type=int, help=f"for --run-code (default: {result.Rerun().seconds:g})")
    add("--memory-limit", metavar="MIB", type=int, help=f"for --run-code (default: {result.Rerun().memory_mib})")
    add = parser.add_argument_group("for sprint, which writes test data into the app").add_argument
    add("--url", help="the app's address, instead of the contract's")
    add("--start", action="store_true", help="run the contract's start command, and stop it afterwards")
    add("--storage-state", metavar="[ROLE=]FILE", action="append", help="a signed-in browser state from Playwright")
    add("--var", metavar="NAME[=VALUE]", action="append", help="a masked value for ${NAME}; default: the environment's")
    add("--known-error", metavar="TEXT", action="append", help="a console error that was there before")
    add("--store", metavar="PATH|URL", help="the app's SQLite file or PostgreSQL address, to confirm writes in")
    add("--query", metavar="SQL", action="append", help="a SELECT that must find a row in --store")
    add("--step-timeout", metavar="SECONDS", type=float, help=f"default: {sprint.Options().timeout:g}")


def check(kind: str, options: Options) -> None:
    for owner, names in _OWN.items():
        for name in (name for name in names if options[name] is not None and options[name] is not False):
            flag = f"--{name.replace('_', '-')}"
            if owner != kind:
                raise BadInput(f"{flag} is for `evaluate {owner}`. Leave it out.")
            if owner == "result" and not options["run_code"]:
                raise BadInput(f"{flag} needs --run-code.")
            if name.endswith(("_limit", "_timeout")) and not 0 < options[name] < 1e7:
                raise BadInput(f"{flag} must be a number above 0.")


def targets_of(kind: str, paths: list[Path], options: Options, say: Callable[[str], None]) -> Iterator[Item]:
    """Yield an item for each path, with what was examined or why it could not be."""
    trial = _sprint_options(options) if kind == "sprint" else None
    names = Counter(path.name for path in {path.resolve() for path in paths})
    for path in paths:
        shown = storable(str(path))
        # Two files of one name are two things, and not two versions of one.
        is_namesake = not trial and names[path.resolve().name] > 1
        subject = storable(options["subject"].strip()) or (storable(path.as_posix()) if is_namesake else "")
        with Unpacker() as unpacker:
            try:
                if trial:
                    examined = sprint.examine(sprint.read_contract(_file(path)), trial, say)
                elif kind == "output":
                    examined = output.examine(_file(path), options["type"] or "")
                else:
                    examined = _analysis(path, options, unpacker)
                item = examined_item(examined, shown, subject)
                if str(path) != "-":
                    item.folder_note, problems = note_above(path / FOLDER_NOTE if path.is_dir() else path)
                    item.problems += problems
            except OSError as error:
                item = Item(
                    shown, problems=[Problem(shown, f"It cannot be read: {error.strerror}. Check its permissions.")]
                )
            except Exception as error:
                item = Item(shown, problems=[problem_from(shown, error, "evaluate")])
            yield item


def _file(path: Path) -> File:
    if str(path) == "-":
        return File.of(PASTED_TEXT, sys.stdin.buffer.read())
    if not path.is_file():
        raise Refusal("This is a folder. Name one file." if path.is_dir() else "There is no such file. Check the path.")
    return File.at(path)


def _analysis(path: Path, options: Options, unpacker: Unpacker) -> Examined:
    given = {"python": options["python"], "seconds": options["time_limit"], "memory_mib": options["memory_limit"]}
    rerun = result.Rerun(**{key: value for key, value in given.items() if value}) if options["run_code"] else None
    if path.is_file() and looks_like_archive(File.at(path)):
        return result.examine(unwrapped(unpacker.open(File.at(path))), rerun)
    if cause := why_no_folder(path):
        raise Refusal(f"{cause} Name the folder that holds the results, the methodology, the code and the data.")
    return result.examine(DiskFolder(path), rerun)


def _sprint_options(options: Options) -> sprint.Options:
    return sprint.Options(
        url=options["url"] or "",
        start=options["start"],
        directory=Path.cwd(),
        storage_states=dict(map(_storage_state, options["storage_state"] or ())),
        variables=dict(map(_variable, options["var"] or ())),
        known_errors=tuple(options["known_error"] or ()),
        store=options["store"] or "",
        store_queries=tuple(options["query"] or ()),
        interpreter=evaluate.interpreter(options["judge"]),
        timeout=options["step_timeout"] or sprint.Options().timeout,
    )


def _storage_state(text: str) -> tuple[str, Path]:
    role, _, name = ("", "", text) if Path(text).is_file() or "=" not in text else text.partition("=")
    if not Path(name).is_file():
        raise BadInput(f"--storage-state: there is no file {name}. Save one with `playwright open --save-storage`.")
    return role, Path(name)


def _variable(text: str) -> tuple[str, str]:
    name, given, value = text.partition("=")
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise BadInput("--var takes NAME=VALUE or NAME, where NAME has only letters, digits and _.")
    if not given and name not in os.environ:
        raise BadInput(f"--var {name}: the environment has no {name}. Set it, or give --var {name}=VALUE.")
    return name, value if given else os.environ[name]
