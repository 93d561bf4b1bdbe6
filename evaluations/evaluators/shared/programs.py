"""Whether a text is a program, and Python's tree for it."""

import ast
import re
import threading
import warnings
from pathlib import PurePosixPath

from evaluations.text.words import word_set

PROGRAMS = word_set("""
    py pyw pyi c cc cjs cpp cs dart ex go h hpp java js jsx kt lua m mjs php pl r rb rs scala swift ts tsx vue
""")
_MOST_CHARACTERS = 1_000_000  # A tree takes about a hundred times the memory of its text.
_PARSING = threading.Lock()  # Neither the warning filters nor, in Python 3.11, the parser is safe across threads.
_CODE_LINE = re.compile(
    r"[{};]$|^(?:def|class|function|func|fn) \w+ ?[(:<{]"
    r"|^(?:import [\w.{*\"(]\S*(?:$| as | from |,)|from [\w.]+ import )"
    r"|^(?:#include|#define|package \S+$|return\b|(?:const|let|var) \w+|export \w+|echo |end$|fi$|done$|//)"
    r"|^(?:if|for|while|with|elif|else|try|except)\b.*:$|^[\w.\[\]\"'$]+ ?[-+:]?= ?\S|^[\w.]+\(.*[),]$"
    r"|^(?:SELECT|FROM|WHERE|INSERT|UPDATE|CREATE|RUN|COPY) "
)
_PYTHON_LINE = re.compile(r"^[ \t]*+(?:(?:async )?def \w+\(.*:|from [\w.]+ import \w|class \w+(?:\(.*\))?:$)", re.M)
SAMPLE = 50_000
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def is_program(name: str, text: str) -> bool:
    """Return whether it is in a language whose strings always have quotes."""
    suffix = PurePosixPath(name.lower()).suffix[1:]
    return suffix in PROGRAMS or (not suffix and has_python_line(text) and looks_like_code(text))


def has_python_line(text: str) -> bool:
    return bool(_PYTHON_LINE.search(text[:SAMPLE]))


def looks_like_code(text: str) -> bool:
    lines = [line.strip()[:300] for line in text[:SAMPLE].split("\n") if line.strip()]
    if any(line.startswith(("```", "~~~")) for line in lines[1:-1]):
        return False
    lines = [line for line in lines if not re.match(r"#(?!include|define)|/?\*", line)]
    coded = sum(bool(_CODE_LINE.search(line)) for line in lines)
    if coded and has_python_line(text) and parse_python(text):
        return True
    return coded > 0.4 * len(lines)


def parse_python(text: str) -> ast.Module | None:
    if len(text) > _MOST_CHARACTERS:
        return None
    try:
        return python_tree(text)
    except UNPARSABLE:
        return None


def python_tree(text: str) -> ast.Module:
    with _PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(text)
