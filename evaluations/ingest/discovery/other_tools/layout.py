"""Recognises the folders in which a tool spreads one evaluation over many files."""

import re
from collections.abc import Iterable

from evaluations.core.files import VENDORED_FOLDERS, File, Folder
from evaluations.readers.results.kinds import BENCHMARK, GRADING, METADATA, PREFIXED, TIMING, arm_in, kind_of

ITERATION = re.compile(r"iteration[-_ ]?\d+.{0,40}", re.I)
PLAIN_FOLDERS = ("", "evals", "eval", "workspace", "results", "tests", "benchmarks", ".deepeval")  # They name no suite.
HARBOR_RESULT = "result.json"
FIGURES = "transcript-figures.json"  # What is kept in place of transcripts.


def is_iteration(folder: Folder) -> bool:
    """Say whether a folder holds one iteration of a skill-creator workspace."""
    if any(ITERATION.fullmatch(name) for name in folder.folders):
        return False
    if (benchmark := folder.named(BENCHMARK)) and kind_of(benchmark) == "benchmark":
        return True
    if ITERATION.fullmatch(folder.name):
        return benchmark is not None or _has_grading(folder, depth=4, is_in_arm=False)
    arms = (arm for case in folder.folders.values() for name, arm in case.folders.items() if arm_in(name))
    return any(_has_grading(arm, depth=1, is_in_arm=True) for arm in arms)


def _has_grading(folder: Folder, depth: int, is_in_arm: bool) -> bool:
    # Under an arm's name even a broken file is one, so that it is reported.
    for name, file in folder.files.items():
        if name.lower().endswith(GRADING) and is_iteration_file(file) and (is_in_arm or kind_of(file) == "grading"):
            return True
    inner = folder.folders.items() if depth else ()
    return any(_has_grading(each, depth - 1, is_in_arm or bool(arm_in(name))) for name, each in inner)


def is_iteration_file(file: File) -> bool:
    return file.name.lower() in (GRADING, TIMING, METADATA, BENCHMARK) or bool(PREFIXED.match(file.name))


def iteration_files(folder: Folder) -> dict[str, File]:
    return {path: file for path, file in folder.walk() if is_iteration_file(file)}


def harbor_trials(folder: Folder) -> dict[str, File]:
    """Return each trial's result, by its path, if the folder is a Harbor job's."""
    results = {f"{name}/{HARBOR_RESULT}": inner.files.get(HARBOR_RESULT) for name, inner in folder.folders.items()}
    present = {path: file for path, file in sorted(results.items()) if file}
    trials = {path: file for path, file in present.items() if kind_of(file) == "harbor"}
    # Beside sound trials, a broken one is known by its folder's name, which is the task's and an id.
    return {path: file for path, file in present.items() if path in trials or (trials and "__" in path)}


def trajectories(folder: Folder, trials: Iterable[str]) -> dict[str, File]:
    """Return each trial's own trajectory, by the path of its result."""
    by_trial: dict[str, File] = {}
    for path in trials:
        for _, file in folder.folders[path.partition("/")[0]].walk():
            if file.name == "trajectory.json" and kind_of(file) == "atif":
                by_trial.setdefault(path, file)
    return by_trial


def result_paths(folder: Folder, but: str = "") -> set[str]:
    """Return the paths below a skill or a session that are other tools' output, and so no part of it."""
    paths = {name for name, file in folder.files.items() if kind_of(file) not in ("", "table")}
    for name, inner in folder.folders.items():
        if name == but or name in VENDORED_FOLDERS:
            continue
        if is_iteration(inner) or harbor_trials(inner):
            paths |= {f"{name}/{path}" for path, _ in inner.walk()}
        else:
            paths |= {f"{name}/{path}" for path in result_paths(inner)}
    return paths
