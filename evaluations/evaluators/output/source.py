"""The graded text, and each way of reading it, parsed once and only when asked for."""

import re
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.evaluators.output import outline, structured
from evaluations.text.decoding import Decoded, without_colour
from evaluations.text.markdown.parser import BLOCKS

_OPENING = re.compile(r"(`{3,}|~{3,})[ \t]*([\w+#-]*)[ \t]*")
_SUFFIX_OF = {"python": "py", "python3": "py", "javascript": "js", "typescript": "ts", "markdown": "md", "shell": "sh"}
_SUFFIX_OF |= {"rust": "rs", "ruby": "rb", "csharp": "cs", "kotlin": "kt", "golang": "go", "c++": "cpp", "text": "txt"}


def read_text(file: File) -> str:
    decoded = Decoded(file.read())
    text = without_colour(decoded.text)
    if decoded.is_binary:
        raise Refusal(f"{file.name} is not text. Save it as plain text, Markdown, CSV or JSON, and try again.")
    if decoded.unreadable:
        raise decoded.unreadable
    if not text.strip():
        raise Refusal(f"{file.name} is empty. Give the code, report, plan or table to be graded.")
    return text


class Source:
    def __init__(self, name: str, text: str, part: tuple[str, str] | None = None) -> None:
        # `part` is the text to grade and its language, where that is not the whole.
        self.name = name
        self.whole = text
        self.text, language = part or _unfenced(text)
        self.suffix = _SUFFIX_OF.get(language, language) or PurePosixPath(name.lower()).suffix[1:]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def blocks(self) -> list[outline.Block]:
        return outline.parse(self.text)

    @cached_property
    def tree(self) -> Any:
        """Return its JSON or YAML, or None."""
        return structured.parse(self.text, self.suffix)

    def fenced(self) -> list["Source"]:
        """Return, for each language, its fenced blocks alone, on the lines that they have here."""
        kept: dict[str, dict[int, str]] = {}
        for token in BLOCKS.parse(self.text) if "```" in self.text or "~~~" in self.text else ():
            if token.type == "fence" and token.map:
                lines = kept.setdefault(token.info.strip().lower().partition(" ")[0], {})
                lines.update(enumerate(token.content.split("\n")[:-1], token.map[0] + 1))
        texts = {
            key: "\n".join(by_line.get(n, "") for n in range(len(self.lines)))
            for key, by_line in list(kept.items())[:10]
        }
        return [Source(self.name, self.whole, (text + "\n", language)) for language, text in texts.items()]

    def line(self, number: int) -> str:
        return " ".join(self.lines[number - 1][:400].split()) if 0 < number <= len(self.lines) else ""


def _unfenced(text: str) -> tuple[str, str]:
    """Return the text without a fence round all of it, as a chat leaves one, and with the same line numbers."""
    first, _, rest = text.strip().partition("\n")
    inner, _, last = rest.rpartition("\n")
    opening = _OPENING.fullmatch(first[:80])
    if not opening or last.strip() != opening[1]:
        return text, ""
    if f"\n{opening[1]}" in f"\n{inner}" and opening[2].lower() not in ("md", "markdown"):
        return text, ""
    return "\n" * (text.count("\n", 0, text.index(first)) + 1) + inner + "\n", opening[2].lower()
