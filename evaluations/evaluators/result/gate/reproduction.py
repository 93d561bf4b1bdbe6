"""Runs the analysis again, and looks for each reported number in what it prints or writes."""

import re
import shutil
import signal
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.evaluators.result.code.script import Script
from evaluations.evaluators.result.findings import FAIL, PASS, UNVERIFIED, Finding, listed
from evaluations.evaluators.result.options import Rerun
from evaluations.evaluators.result.package.contents import Package, suffix
from evaluations.evaluators.result.package.matching import Produced
from evaluations.evaluators.result.package.reading import read_result
from evaluations.evaluators.result.runner import Outcome, Scratch, arguments, entry_points, interpreter
from evaluations.evaluators.result.writeup.claims import Claim
from evaluations.evaluators.shared.secrets.scanner import scan, without

_LIBRARY = re.compile(
    r"No module named '([\w.]+)|optional dependency .(\w+)|no package called .(\w+)|Import (\w+)` failed"
)
_NOT_ITS_FAULT = re.compile(
    r"ImportError|URLError|ConnectionError|gaierror|EOFError|usage: |sys\.argv"
    r"|environ|has no attribute|unexpected keyword"
)
_TEXT = ("txt", "log", "out", "md", "html", "tex", "yaml", "yml", "json", "jsonl", "csv", "tsv", "")
_MOST_ROWS = 200


@dataclass
class Reproduction:
    findings: list[Finding] = field(default_factory=list)
    looked_for: int = 0
    found: int = 0
    ran: bool = False  # Every script ran to its end.


def reproduce(package: Package, rerun: Rerun) -> Reproduction:
    python, scripts = interpreter(rerun), entry_points(package)
    if not scripts:
        return Reproduction([Finding(UNVERIFIED, "There is no Python or R to run.", "cannot_run")])
    read = {path for script in package.scripts for path in package.read_by(script)}
    holders = {*package.results, *(claim.file for claim in package.claims)} - set(package.data)
    inputs = {path for path in holders & read if not package.is_written(path)}
    faults, produced = [], Produced(package)
    with TemporaryDirectory(prefix="evalsite-", ignore_cleanup_errors=True) as top:
        scratch = Scratch(Path(top), rerun)
        absent = scratch.fill(package, holders - inputs)
        for script in scripts:
            if not (program := python if script.language == "python" else shutil.which("Rscript")):
                faults.append(
                    Finding(UNVERIFIED, "It was not run: Rscript is not installed.", "cannot_run", script.path)
                )
                continue
            before = scratch.written()
            outcome = scratch.run(program, script, arguments(package, script))
            if outcome.status != 0:
                faults.append(_stopped(package, script, outcome, rerun, [*absent, *holders]))
            if echoed := sorted(package.read_by(script) & inputs):
                text = f"It reads {listed(echoed)} as input, so its output proves nothing."
                faults.append(Finding(UNVERIFIED, text, "never_computed", script.path))
                for path in scratch.written().keys() - before.keys():
                    (scratch.root / path).unlink()
            else:
                produced.add_text(outcome.output + "\n" + (outcome.errors if outcome.status == 0 else ""))
        _collect(package, scratch, produced)
    return _compare(package, produced, faults)


def _collect(package: Package, scratch: Scratch, produced: Produced) -> None:
    for name, path in list(scratch.written().items())[:200]:
        claims: list[Claim] = []
        if name in package.data:
            continue
        if suffix(name) in ("json", "jsonl", "csv", "tsv", "xlsx"):
            trial = Package("", {name: File.at(path)})
            with suppress(Refusal):
                read_result(trial, name)
            claims = trial.claims
            # Among a long table's numbers, almost any would be found by chance.
            if name not in package.results and any(table.rows > _MOST_ROWS for table in trial.result_tables):
                continue
        produced.add_file(name, claims, scratch.read(path) if suffix(name) in _TEXT else "")


def _stopped(package: Package, script: Script, outcome: Outcome, rerun: Rerun, absent: list[str]) -> Finding:
    errors = scan(without(outcome.errors, package.secrets)[-4000:], "errors.log").text
    last = re.sub(r"0x[0-9a-f]+", "…", next((line for line in reversed(errors.split("\n")) if line.strip()), ""))[:200]
    if outcome.status is None:
        text = f"It did not finish in {rerun.seconds:g} seconds."
    elif match := _LIBRARY.search(errors):
        text = f"The interpreter lacks {match[match.lastindex or 0]}. Name one that has it with --python."
    elif re.search(r"MemoryError|allocat|failed to map", errors) or outcome.status == -signal.SIGKILL:
        text = f"It needs more than {rerun.memory_mib:,} MiB of memory."
    elif outcome.status == -signal.SIGXFSZ or "File too large" in errors:
        text = "It writes more than is allowed."
    else:
        text = f"It stopped with status {outcome.status}. {last}".strip()
        lacks_input = "No such file" in last and (
            not package.data or ": '/" in last or any(Path(path).name in last for path in absent)
        )
        if not lacks_input and not _NOT_ITS_FAULT.search(errors) and outcome.status > 0:
            return Finding(FAIL, text, "broken_code", script.path)
    return Finding(UNVERIFIED, text, "cannot_run", script.path)


def _compare(package: Package, produced: Produced, faults: list[Finding]) -> Reproduction:
    claims = package.claims
    missing = [claim for claim in claims if not produced.has(claim)]
    result = Reproduction([], len(claims), len(claims) - len(missing), ran=not faults)
    counted = f"{result.found:,} of {len(claims):,} reported numbers were found in what the code prints or writes."
    if not missing and claims:
        notes = [Finding(PASS, fault.text, file=fault.file) for fault in faults]
        result.findings = [Finding(PASS, counted), *notes]
    elif faults:
        # What a script wrote anew can be compared, whatever became of the others.
        result.findings = [*faults, *_missing([claim for claim in missing if produced.rewrites(claim)], produced)]
    elif not claims:
        result.findings = [Finding(UNVERIFIED, "It ran, but reports no number to look for.", "not_reproduced")]
    elif produced.is_empty:
        result.findings = [Finding(UNVERIFIED, "It ran, but prints and writes nothing.", "not_reproduced")]
    else:
        result.findings = list(_missing(missing, produced))
    return result


def _missing(claims: list[Claim], produced: Produced) -> Iterator[Finding]:
    for claim in claims:
        gives = listed(other.number.text for other in produced.counterparts(claim))
        text = f"{claim} is not in what the code prints or writes" + (f", which gives {gives}." if gives else ".")
        yield Finding(FAIL, text, "not_reproduced", claim.file, claim.line)
