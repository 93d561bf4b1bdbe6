"""A folder, sorted into write-ups, code, data and results."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

from evaluations.core.files import File
from evaluations.evaluators.result.code.script import DATA_SUFFIXES, Script
from evaluations.evaluators.result.package.tables import Table
from evaluations.evaluators.result.writeup.claims import Claim
from evaluations.evaluators.result.writeup.prose import Page, Sentence, is_english
from evaluations.evaluators.result.writeup.statistics import plain

_SUFFIX = rf"\.(?:{'|'.join(DATA_SUFFIXES)}|py|ipynb|rmd|(?-i:R))(?:\.gz)?"
_NAMED_FILE = re.compile(
    rf"`([^`\n]{{1,200}}{_SUFFIX})`|(?<![\w./\\:*{{}}<>-])([\w./\\*{{}}<>-]{{1,200}}{_SUFFIX})(?![\w(]|\.\w)", re.I
)


@dataclass
class Package:
    name: str
    files: dict[str, File]
    texts: dict[str, str] = field(default_factory=dict)
    pages: list[Page] = field(default_factory=list)
    scripts: list[Script] = field(default_factory=list)
    data: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)  # Files that hold only results.
    tables: list[Table] = field(default_factory=list)  # Of the data.
    result_tables: list[Table] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # Why, by path.
    unread_code: list[str] = field(default_factory=list)
    secrets: set[str] = field(default_factory=set, repr=False)  # Their values, to be masked in whatever is said.

    @cached_property
    def is_english(self) -> bool:
        return is_english(self.sentences)

    @cached_property
    def calls(self) -> list[str]:
        return [call for script in self.scripts for call in script.calls]

    @cached_property
    def identifiers(self) -> set[str]:
        return {plain(name) for script in self.scripts for name in script.worked | script.functions}

    @property
    def has_code(self) -> bool:
        return bool(self.scripts or self.unread_code)

    @property
    def code_is_known(self) -> bool:
        """Return whether all of it was parsed, so that what is not seen in it is not there."""
        scripts = [script for script in self.scripts if script.language != "shell"]
        return bool(scripts) and not self.unread_code and all(script.is_parsed for script in scripts)

    @property
    def main_page(self) -> str:
        return self.pages[0].path if self.pages else next(iter(self.results), "")

    def calling(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).fullmatch, self.calls)) if pattern else []

    def naming(self, pattern: str) -> bool:
        return bool(pattern) and any(map(re.compile(rf"\b(?:{pattern})\b").search, self.identifiers))

    def find(self, name: str) -> list[str]:
        """Return the files that a name or a pattern may mean: those that share most of its path."""
        parts = re.sub(r"\{[^{}]*\}|<[^<>]*>", "*", name.lower().replace("\\", "/")).replace("[", "[[]").split("/")
        for start in range(len(parts)):
            tail = "/".join(parts[start:])
            exact = [path for path in self.files if fnmatchcase(path.lower(), tail)]
            if matches := exact or [path for path in self.files if fnmatchcase(path.lower(), f"*/{tail}")]:
                return matches
        return []

    def is_written(self, name: str) -> bool:
        made = [base(path) for script in self.scripts for path in script.writes]
        return any(fnmatchcase(base(name), pattern) for pattern in made if not pattern.startswith("*."))

    def read_by(self, script: Script) -> set[str]:
        return {path for name in script.reads for path in self.find(name)}

    def files_in(self, sentence: Sentence) -> list[tuple[str, re.Match[str]]]:
        named = []
        for match in _NAMED_FILE.finditer(sentence.text):
            name = match[1] or match[2]
            if not self.find(name):
                # A command ends in a file's name, and a name with spaces may stand without quotes.
                lead = sentence.text[: match.end()].lower()
                name = next(
                    (path for path in self.files if " " in path and lead.endswith(base(path))), name.split()[-1]
                )
            if "://" not in name:
                named.append((name, match))
        return named

    @cached_property
    def named_files(self) -> list[tuple[str, Sentence, re.Match[str]]]:
        return [(name, s, match) for s in self.sentences if not s.is_reference for name, match in self.files_in(s)]


def base(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].lower()


def suffix(path: str) -> str:
    return base(path).removesuffix(".gz").rpartition(".")[2]
