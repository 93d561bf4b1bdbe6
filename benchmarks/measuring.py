"""The time and the memory of real processes. Linux only, as PSS is."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.faults.instance import COMMAND, Instance, expect
from benchmarks.faults.services import wait_for

_QUIET_SECONDS, _QUIET_CORES = 2, 0.1


@dataclass(frozen=True)
class Ingest:
    seconds: float
    peak: int


def ingest(instance: Instance, folder: Path, runs: int) -> Ingest:
    """`evalsite ingest`, from its start to its exit. It must create that many runs."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen([*COMMAND, "ingest", str(folder), "--json"], env=instance.environment, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0)
        said = output.read()
    is_whole = process.returncode == 0 and json.loads(said)["created"] == runs
    expect(is_whole, f"{folder} did not give {runs:,} runs: {said[:500]}")
    return Ingest(seconds, usage.ru_maxrss * 1024)


def family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def _cpu_seconds(pid: int) -> float:
    total = 0.0
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def idle_memory(pid: int) -> list[int]:
    """The PSS of a process and of each of its descendants, once they have gone quiet."""

    def is_quiet() -> bool:
        before = _cpu_seconds(pid)
        time.sleep(_QUIET_SECONDS)
        return _cpu_seconds(pid) - before < _QUIET_SECONDS * _QUIET_CORES

    wait_for(is_quiet, "the server to go idle", 300)
    sizes = []
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            sizes.append(process.memory_full_info().pss)
    return sizes
