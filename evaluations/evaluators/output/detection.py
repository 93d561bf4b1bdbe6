"""Tells code, a report, a plan and a table apart."""

import re

from evaluations.evaluators.output.plan.steps import read_steps
from evaluations.evaluators.output.source import Source
from evaluations.evaluators.output.tables.parsing import delimited, from_records
from evaluations.evaluators.shared.programs import PROGRAMS, SAMPLE, has_python_line, looks_like_code, parse_python
from evaluations.text.words import word_set

_PYTHON = ("py", "pyw", "pyi")
_OTHER_CODE = word_set("""
    bash bat cfg conf css env gradle ini ipynb lock pem properties ps1 sh sql tf toml xml zsh html
""")
_PROSE = ("md", "markdown", "mdx", "rst")
_PLAN_TITLE = re.compile(r"\b(?:plan|roadmap|to-?do|tasks?|checklist|runbook|steps|backlog|milestones)\b", re.I)
_REPORT_TITLE = re.compile(r"\b(?:report|review|analysis|findings|summary|study|comparison|post-?mortem)\b", re.I)


def detect(source: Source) -> str:
    if source.suffix in PROGRAMS or source.suffix in _OTHER_CODE or source.text.startswith("#!"):
        return "code"
    if source.tree is not None or source.suffix in ("json", "jsonl", "yaml", "yml"):
        return "plan" if read_steps(source, sure=True) else "data" if from_records(source.tree) else "code"
    if source.suffix in ("csv", "tsv"):
        return "plan" if read_steps(source, sure=True) else "data"
    if source.suffix not in _PROSE and looks_like_code(source.text):
        return "code"
    if delimited(source, sure=True):
        return "plan" if read_steps(source, sure=True) else "data"
    return _kind_of_prose(source)


def code_within(source: Source, wanted: bool) -> Source | None:
    """Return the program in a chat's answer: fenced, with a few words round it, or any number if code is `wanted`."""
    if source.suffix not in (*_PROSE, "txt", "") or len(source.text) > 20 * SAMPLE:
        return None
    if source.suffix not in _PROSE and has_python_line(source.text) and parse_python(source.text):
        return None
    programs = [part for part in source.fenced() if part.suffix in PROGRAMS or is_python(part)]
    best = max(programs, key=lambda part: len(part.text), default=None)
    if best is None or wanted:
        return best
    words = sum(len(line.split()) for line, code in zip(source.lines, best.lines, strict=False) if not code)
    is_aside = words <= 60 and len(best.text.strip()) > 0.4 * len(source.text)
    return best if is_aside and detect(source) == "report" else None


def is_python(source: Source) -> bool:
    if source.suffix in PROGRAMS or source.suffix in _OTHER_CODE or source.tree is not None:
        return source.suffix in _PYTHON
    if source.text.startswith("#!"):
        return "python" in source.lines[0]
    if has_python_line(source.text):
        return not re.search(r"(?m)^(?:```|~~~)", source.text)
    # Calls and assignments alone parse as Python in many languages.
    telling = re.search(r"(?m)^(?:import [\w.]+(?: as \w+)?$|print\(|(?:for|if|while|with) .*:$)", source.text[:SAMPLE])
    return bool(telling) and parse_python(source.text) is not None


def _kind_of_prose(source: Source) -> str:
    body = [block for block in source.blocks if block.kind != "heading"]
    size = sum(len(block.text) for block in body)
    first = source.blocks[0].text.partition("\n")[0] if source.blocks else ""
    title = re.sub(r"[_.]", " ", source.name) + " " + (first if len(first) < 100 else "")
    steps = read_steps(source, sure=True)
    covered = sum(len(step.text) for step in steps) / max(size, 1)
    if _PLAN_TITLE.search(title) and not _REPORT_TITLE.search(title) and len(steps or read_steps(source)) > 1:
        return "plan"
    if len(steps) > 1 and covered > 0.5 and not _REPORT_TITLE.search(title):
        return "plan"
    return "data" if sum(len(block.text) for block in body if block.kind == "table") > 0.6 * size else "report"
