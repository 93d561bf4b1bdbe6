"""The text files of a skill, within a budget."""

import posixpath
from dataclasses import dataclass, field

from evaluations.core.errors import Refusal
from evaluations.core.files import VENDORED_FOLDERS, File
from evaluations.core.limits import MIB
from evaluations.readers.skills.directory import Skill
from evaluations.text.decoding import Decoded

# Budgets count characters, so that line endings do not move a cut.
LONGEST_FILE = 150_000
LONGEST_SKILL = 600_000
MOST_LINES_IN_FILE = 4_000
MOST_LINES = 16_000
MOST_FILES = 400
_MOST_BYTES = 40 * MIB
_PROSE = (".md", ".markdown", ".mdx", ".txt")


@dataclass
class Texts:
    by_path: dict[str, str] = field(default_factory=dict)  # SKILL.md first, then prose, then the rest.
    sizes: dict[str, int] = field(default_factory=dict)  # Of every file; for text, as UTF-8 with Unix line ends.
    left_out: list[str] = field(default_factory=list)  # Text that was not read, or not to its end.
    length: int = 0
    lines: int = 0

    @property
    def is_full(self) -> bool:
        return self.length >= LONGEST_SKILL or self.lines >= MOST_LINES

    def add(self, path: str, text: str) -> None:
        self.sizes[path] = len(text.encode())
        kept = self.by_path[path] = "\n".join(text[:LONGEST_FILE].split("\n")[:MOST_LINES_IN_FILE])
        self.length += len(kept)
        self.lines += kept.count("\n")
        if len(kept) < len(text):
            self.left_out.append(path)


def is_prose(path: str) -> bool:
    return path.lower().endswith(_PROSE)


def read_texts(skill: Skill) -> Texts:
    files = {path: file for path, file in skill.files.items() if posixpath.basename(path).lower() != "eval-report.md"}
    texts = Texts(sizes={path: file.size for path, file in files.items()})
    if not skill.refusal:
        texts.add(skill.file.name, skill.text)
    others = [path for path, file in files.items() if path != skill.file.name and _may_be_text(path, file)]
    spent = 0
    for number, path in enumerate(sorted(others, key=lambda path: (not is_prose(path), path.count("/"), path))):
        if number >= MOST_FILES or spent > _MOST_BYTES or texts.is_full:
            texts.left_out.append(path)
            continue
        try:
            data = files[path].read()
        except (Refusal, OSError):
            texts.left_out.append(path)
            continue
        spent += len(data)
        if not (decoded := Decoded(data)).is_binary:
            texts.add(path, decoded.text)
    return texts


def _may_be_text(path: str, file: File) -> bool:
    return not file.is_bulky and not any(part in VENDORED_FOLDERS for part in path.split("/"))
