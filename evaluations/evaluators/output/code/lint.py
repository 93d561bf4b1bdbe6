"""Runs ruff over Python that it is handed on standard input. Nothing is executed or written to disk."""

import json
import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass

from ruff import find_ruff_bin  # type: ignore[import-untyped]

SECONDS = 60
SYNTAX = "invalid-syntax"
_OPTIONS = (
    *("check", "--isolated", "--no-cache", "--no-fix", "--exit-zero", "--output-format=json-lines"),
    "--ignore-noqa",  # The author is the one being graded.
    "--target-version=py314",
    "--config=lint.mccabe.max-complexity=15",
    "--config=lint.pylint.max-args=8",
)


class LintFailed(Exception):
    pass


@dataclass(frozen=True)
class Message:
    code: str
    line: int
    text: str


def lint(text: str, rules: Iterable[str]) -> list[Message]:
    settings = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    try:
        command = [find_ruff_bin(), *_OPTIONS, f"--select={','.join(rules)}", "--stdin-filename=output.py", "-"]
        done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=SECONDS, env=settings)
    except subprocess.TimeoutExpired as error:
        raise LintFailed(f"ruff did not finish in {SECONDS} seconds.") from error
    except OSError as error:
        raise LintFailed("ruff could not be started. Install Evalsite again.") from error
    if done.returncode:
        raise LintFailed(f"ruff could not read the file (exit status {done.returncode}).")
    entries = map(json.loads, done.stdout.splitlines())
    return [Message(item["code"] or SYNTAX, item["location"]["row"], item["message"]) for item in entries]
