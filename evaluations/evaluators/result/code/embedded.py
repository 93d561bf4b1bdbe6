"""Code and results that are held inside notebooks and write-ups."""

import ast
import json
import re
from dataclasses import dataclass
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.storable import storable
from evaluations.evaluators.result.code.python_code import read_python
from evaluations.evaluators.result.code.r_code import read_other
from evaluations.evaluators.result.code.script import Script
from evaluations.evaluators.result.writeup.prose import Fence, Page
from evaluations.evaluators.shared.programs import UNPARSABLE, python_tree

LANGUAGES = {"py": "python", "r": "r", "jl": "julia", "m": "matlab", "sql": "sql", "do": "stata", "sas": "sas"}
LANGUAGES |= {"js": "javascript", "sh": "shell"}
_MAGIC = re.compile(r"^([ \t]*)[%!](?=[%a-z]).*", re.M)


@dataclass(frozen=True)
class Notebook:
    prose: str
    code: str
    output: str
    language: str


def read_script(path: str, text: str, language: str, embedded: bool = False) -> Script:
    return read_python(path, text, embedded) if language == "python" else read_other(path, text, language, embedded)


def read_notebook(text: str) -> Notebook:
    try:
        book = json.loads(text)
        language = str(book.get("metadata", {}).get("kernelspec", {}).get("language", "python")).lower()
        cells = [(cell["cell_type"], _joined(cell["source"]), cell.get("outputs", ())) for cell in book["cells"]]
        shown = [o.get("text") or o.get("data", {}).get("text/plain", "") for _, _, outputs in cells for o in outputs]
        code = [_displaying(text) if language == "python" else text for kind, text, _ in cells if kind == "code"]
        prose = [text for kind, text, _ in cells if kind == "markdown"]
        output = "\n".join(text for text in map(_joined, shown) if not text.startswith("<"))
        return Notebook("\n\n".join(prose), "\n".join(code), output, language)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Refusal("It is not a readable notebook.") from error


def _joined(source: Any) -> str:
    return storable("".join(source))


def _displaying(cell: str) -> str:
    """Return a cell as a script, which prints the value that a notebook would show."""
    cell = _MAGIC.sub(r"\1pass", cell)
    try:
        body = python_tree(cell).body
        if not body or not isinstance(last := body[-1], ast.Expr):
            return cell
        shown = ast.unparse(last)
    except UNPARSABLE:
        return cell
    lines = cell.split("\n")
    before = [*lines[: last.lineno - 1], lines[last.lineno - 1].encode()[: last.col_offset].decode()]
    return "\n".join(before) + f"print({shown})"


def language_of(fence: Fence) -> str:
    if fence.language in ("python", "py", "python3", "r"):
        return "r" if fence.language == "r" else "python"
    if not fence.language and re.search(r"^(?:import \w|from \S+ import )", fence.text, re.M):
        return "python"
    return ""


def fenced_scripts(page: Page) -> list[Script]:
    """Return one script for each language, whose lines keep the numbers that they have on the page."""
    texts: dict[str, str] = {}
    for fence in page.fences:
        if language := language_of(fence):
            text = texts.get(language, "")
            texts[language] = text + "\n" * (fence.line - 1 - text.count("\n")) + fence.text
    return [read_script(page.path, text, language, embedded=True) for language, text in texts.items()]
