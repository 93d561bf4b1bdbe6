"""Tells code, a report, a plan and a table apart."""

import re
from pathlib import PurePosixPath

from evaluations.evaluators.output.functions import parse_python
from evaluations.evaluators.output.source import Source
from evaluations.evaluators.output.steps import read_steps
from evaluations.evaluators.output.tables import delimited, from_records
from evaluations.evaluators.skill.words import word_set

_PYTHON = ("py", "pyw", "pyi")
_PROGRAMS = word_set("""
    py pyw pyi c cc cjs cpp cs dart ex go h hpp java js jsx kt lua m mjs php pl r rb rs scala swift ts tsx vue
""")
_OTHER_CODE = word_set("""
    bash bat cfg conf css env gradle ini ipynb lock pem properties ps1 sh sql tf toml xml zsh html
""")
_PROSE = ("md", "markdown", "mdx", "rst")
_CODE_LINE = re.compile(
    r"[{};]$|^(?:def|class|function|func|fn) \w+ ?[(:<{]"
    r"|^(?:import [\w.{*\"(]\S*(?:$| as | from |,)|from [\w.]+ import )"
    r"|^(?:#include|#define|package \S+$|return\b|(?:const|let|var) \w+|export \w+|echo |end$|fi$|done$|//)"
    r"|^(?:if|for|while|with|elif|else|try|except)\b.*:$|^[\w.\[\]\"'$]+ ?[-+:]?= ?\S|^[\w.]+\(.*[),]$"
    r"|^(?:SELECT|FROM|WHERE|INSERT|UPDATE|CREATE|RUN|COPY) "
)
_PYTHON_LINE = re.compile(r"^[ \t]*+(?:(?:async )?def \w+\(.*:|from [\w.]+ import \w|class \w+(?:\(.*\))?:$)", re.M)
_PLAN_TITLE = re.compile(r"\b(?:plan|roadmap|to-?do|tasks?|checklist|runbook|steps|backlog|milestones)\b", re.I)
_REPORT_TITLE = re.compile(r"\b(?:report|review|analysis|findings|summary|study|comparison|post-?mortem)\b", re.I)
_SAMPLE = 50_000


def detect(source: Source) -> str:
    if source.suffix in _PROGRAMS or source.suffix in _OTHER_CODE or source.text.startswith("#!"):
        return "code"
    if source.tree is not None or source.suffix in ("json", "jsonl", "yaml", "yml"):
        return "plan" if read_steps(source, sure=True) else "data" if from_records(source.tree) else "code"
    if source.suffix in ("csv", "tsv"):
        return "plan" if read_steps(source, sure=True) else "data"
    if source.suffix not in _PROSE and _looks_like_code(source.text):
        return "code"
    if delimited(source, sure=True):
        return "plan" if read_steps(source, sure=True) else "data"
    return _kind_of_prose(source)


def code_within(source: Source, wanted: bool) -> Source | None:
    """The program in a chat's answer: fenced, with a few words round it, or with any number if code is `wanted`."""
    if source.suffix not in (*_PROSE, "txt", "") or len(source.text) > 20 * _SAMPLE:
        return None
    if source.suffix not in _PROSE and _PYTHON_LINE.search(source.text[:_SAMPLE]) and parse_python(source.text):
        return None
    programs = [part for part in source.fenced() if part.suffix in _PROGRAMS or is_python(part)]
    best = max(programs, key=lambda part: len(part.text), default=None)
    if best is None or wanted:
        return best
    words = sum(len(line.split()) for line, code in zip(source.lines, best.lines, strict=False) if not code)
    is_aside = words <= 60 and len(best.text.strip()) > 0.4 * len(source.text)
    return best if is_aside and detect(source) == "report" else None


def is_program(name: str, text: str) -> bool:
    """Whether it is in a language whose strings always have quotes."""
    suffix = PurePosixPath(name.lower()).suffix[1:]
    return suffix in _PROGRAMS or (not suffix and bool(_PYTHON_LINE.search(text[:_SAMPLE])) and _looks_like_code(text))


def is_python(source: Source) -> bool:
    if source.suffix in _PROGRAMS or source.suffix in _OTHER_CODE or source.tree is not None:
        return source.suffix in _PYTHON
    if source.text.startswith("#!"):
        return "python" in source.lines[0]
    if _PYTHON_LINE.search(source.text[:_SAMPLE]):
        return not re.search(r"(?m)^(?:```|~~~)", source.text)
    # Calls and assignments alone parse as Python in many languages.
    telling = re.search(
        r"(?m)^(?:import [\w.]+(?: as \w+)?$|print\(|(?:for|if|while|with) .*:$)", source.text[:_SAMPLE]
    )
    return bool(telling) and parse_python(source.text) is not None


def _looks_like_code(text: str) -> bool:
    lines = [line.strip()[:300] for line in text[:_SAMPLE].split("\n") if line.strip()]
    if any(line.startswith(("```", "~~~")) for line in lines[1:-1]):
        return False
    lines = [line for line in lines if not re.match(r"#(?!include|define)|/?\*", line)]
    coded = sum(bool(_CODE_LINE.search(line)) for line in lines)
    if coded and _PYTHON_LINE.search(text[:_SAMPLE]) and parse_python(text):
        return True
    return coded > 0.4 * len(lines)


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
