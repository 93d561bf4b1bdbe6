"""Runs an analysis's scripts in a scratch copy, under limits. It guards against accidents, and is no sandbox."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evaluations.core.errors import Refusal
from evaluations.core.limits import MIB
from evaluations.evaluators.result.code.script import Script
from evaluations.evaluators.result.options import Rerun
from evaluations.evaluators.result.package.contents import Package, base, suffix
from evaluations.text.decoding import decode

MOST_OUTPUT = 4 * MIB
_LARGEST_FILE = 512 * MIB
# Limits are set in a process of their own, since `preexec_fn` is unsafe beside threads.
_LAUNCHER = """
import os, resource, sys
for limit, value in zip((resource.RLIMIT_AS, resource.RLIMIT_FSIZE, resource.RLIMIT_CORE), (*sys.argv[1:3], 0)):
    try:
        resource.setrlimit(limit, (int(value), int(value)))
    except (ValueError, OSError):
        pass
os.execv(sys.argv[3], sys.argv[3:])
"""


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None where time ran out.
    output: str
    errors: str


def interpreter(rerun: Rerun) -> str:
    if os.name != "posix":
        raise Refusal("Running an analysis again needs Linux or macOS. Leave out --run-code.")
    if not (program := shutil.which(rerun.python)):
        raise Refusal(f"There is no Python interpreter at {rerun.python}. Give --python the path of one.")
    return str(Path(program).absolute())  # Not resolved: a virtual environment's interpreter is a link.


def entry_points(package: Package) -> list[Script]:
    """Return the scripts that no other imports, those that write a file before those that read it."""
    scripts = [script for script in package.scripts if script.language in ("python", "r")]
    imported = {(name, script.path) for script in scripts for name in script.imports}
    mains = [
        script
        for script in scripts
        if "__main__" in script.strings
        or not any(name == Path(script.path).stem and path != script.path for name, path in imported)
    ]
    # A script that only makes the data would replace what is to be checked.
    makers = [s for s in mains if not s.loads and any(set(package.find(n)) & set(package.data) for n in s.writes)]
    waiting = sorted([s for s in mains if s not in makers] or mains, key=lambda script: script.path)
    ordered = []
    while waiting:
        ready = [s for s in waiting if not any(o is not s and _feeds(o, s) for o in waiting)]
        ordered.append((ready or waiting)[0])
        waiting.remove(ordered[-1])
    return ordered


def _feeds(writer: Script, reader: Script) -> bool:
    return not set(map(base, writer.writes)).isdisjoint(map(base, reader.reads))


def arguments(package: Package, script: Script) -> list[str]:
    """Return the arguments of the first command in the write-up that runs this script."""
    command = re.compile(
        rf"\b(?:python[\d.]*|Rscript|run) +\S*{re.escape(Path(script.path).name)} +([^`\n|>#&;]{{1,500}})"
    )
    for page in package.pages:
        spans = [span for s in page.sentences for span in re.findall(r"`([^`]+)`", s.text)]
        plain = [s.text for s in page.sentences if re.match(r"(?:\$ )?python", s.text)]
        for text in [*(fence.text.replace("\\\n", " ") for fence in page.fences), *spans, *plain]:
            if match := command.search(text):
                with suppress(ValueError):
                    return shlex.split(match[1])
    return []


class Scratch:
    def __init__(self, top: Path, rerun: Rerun) -> None:
        self.top, self.rerun, self.root = top, rerun, top / "analysis"
        self.deadline = time.monotonic() + rerun.seconds
        for folder in (self.root, top / "home"):
            folder.mkdir()

    def fill(self, package: Package, withheld: set[str]) -> list[str]:
        """Returns the paths that could not be copied."""
        absent = []
        for path, file in package.files.items():
            target = self.root / path
            try:
                if not target.resolve().is_relative_to(self.root.resolve()):
                    raise Refusal("It leads outside the folder.")
                target.parent.mkdir(parents=True, exist_ok=True)
                if path not in withheld:
                    with file.open() as source, target.open("wb") as copy:
                        shutil.copyfileobj(source, copy)
                    os.utime(target, (1e9, 1e9))  # So that a file written anew can be told.
            except (Refusal, OSError):
                absent.append(path)
        return absent

    def written(self) -> dict[str, Path]:
        files = (path for path in sorted(self.root.rglob("*")) if path.is_file() and not path.is_symlink())
        return {path.relative_to(self.root).as_posix(): path for path in files if path.stat().st_mtime != 1e9}

    def run(self, program: str, script: Script, given: list[str]) -> Outcome:
        target = self.root / script.path
        if script.embedded or suffix(script.path) not in ("py", "r"):
            target = target.with_name(f"{target.name}.{'py' if script.language == 'python' else 'R'}")
            target.write_text(script.text, "utf-8")
            os.utime(target, (1e9, 1e9))
        outcome = self._start([program, str(target), *given], self.root)
        if outcome.status and target.parent != self.root and re.search("No such file|non-existent", outcome.errors):
            outcome = self._start([program, str(target), *given], target.parent)
        return outcome

    def _start(self, command: list[str], folder: Path) -> Outcome:
        limits = (str(self.rerun.memory_mib * MIB), str(_LARGEST_FILE))
        logs = self.top / "output", self.top / "errors"
        with logs[0].open("wb") as output, logs[1].open("wb") as errors:
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _LAUNCHER, *limits, *command],
                cwd=folder,
                env=self._environment(command[0]),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
            try:
                status: int | None = process.wait(max(self.deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                status = None
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        return Outcome(status, *(self.read(log) for log in logs))

    def read(self, path: Path) -> str:
        """Return the start and the end of a file, without the scratch folder's name."""
        with path.open("rb") as stream:
            data = stream.read(MOST_OUTPUT // 2)
            stream.seek(max(stream.tell(), path.stat().st_size - MOST_OUTPUT // 2))
            text = decode(data + stream.read(MOST_OUTPUT // 2))
        for folder in (self.root.resolve(), self.root, self.top.resolve(), self.top):
            text = text.replace(f"{folder}/", "").replace(str(folder), ".")
        return text

    def _environment(self, program: str) -> dict[str, str]:
        return {
            **dict.fromkeys(("HOME", "TMPDIR"), str(self.top / "home")),
            **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
            **dict.fromkeys(("PYTHONUTF8", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"), "1"),
            "PATH": os.pathsep.join((str(Path(program).parent), os.defpath)),
            "PYTHONPATH": str(self.root),
            "PYTHONHASHSEED": "0",
            "LANG": "C.UTF-8",
            "MPLBACKEND": "Agg",
        }
