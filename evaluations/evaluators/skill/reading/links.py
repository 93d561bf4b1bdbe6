"""The files that a skill points to: which an agent is led to, and which are missing."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import unquote

from evaluations.core.evidence import Place
from evaluations.core.files import Folder, clean_name
from evaluations.evaluators.shared.blocks import Block

SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "powershell")
_LINK = re.compile(r"\]\(<?([^()\s<>#?]{1,200})(?:[#?][^()\s]{0,200})?>?(?: \"[^\"]{0,200}\")?\)")
_CODE = re.compile(r"`[^`\n]*`")
# Any other path is as likely to be in the user's project.
_BUNDLED = re.compile(
    r"(?:(?<![\w./~$}>-])(?:\./)?|\{(?:baseDir|CLAUDE_SKILL_DIR)\}/)"
    r"((?:scripts|references?|assets|templates|examples|resources)/[\w./-]{0,200}\w\.[A-Za-z]\w{0,4})(?![\w/*<{-])"
)
_NOT_INPUT = re.compile(r"\b(?:create|write|save|generate|output|add|e\.g\.|such as|for example)(?!\w)[^.;]*$", re.I)
_NAME = re.compile(r"[\w.-]+/?")


def reached(main: str, texts: Mapping[str, str]) -> set[str]:
    """SKILL.md, and each file that a reached one names, or whose folder it names."""
    seen, waiting = {main}, [main]
    while waiting:
        text = unquote(texts[waiting.pop()])
        named = {name.rstrip(".") for name in _NAME.findall(text)}
        folders = set(re.findall(r"(?<![\w-])([\w-]+)/(?![\w-])", text))
        for path in texts.keys() - seen:
            *parents, name = path.split("/")
            if name.rpartition(" ")[2] in named or folders.intersection(parents):
                seen.add(path)
                waiting.append(path)
    return seen


def missing(folder: Folder, name: str, blocks: Iterable[Block]) -> list[Place]:
    """Return the first mention of each file that should be in the skill and is not."""
    places: dict[str, Place] = {}
    seen: set[str] = set()
    for block in blocks:
        for line, target in _targets(block, name):
            paths = [posixpath.normpath(posixpath.join(base, target)) for base in (posixpath.dirname(block.file), "")]
            if paths[0] in seen or paths[0].startswith(("..", "/")) or len(seen) >= 500:
                continue
            seen.add(paths[0])
            if not any(_exists(folder, path) for path in paths):
                places.setdefault(target, Place(block.file, line, f"{target} is referred to, but is not in the skill."))
    return list(places.values())


def _targets(block: Block, name: str) -> Iterator[tuple[int, str]]:
    if block.example or (block.kind == "code" and block.language not in SHELLS[1:]):
        return
    for number, line in enumerate(block.text.split("\n"), block.line):
        links = _LINK.findall(_CODE.sub("", line)) if block.kind != "code" else []
        for link in links:
            if re.search(r"\.[A-Za-z]\w{0,4}$", link) and not re.search(r"[:{$*~@]|^www\.|path/to", link):
                yield number, clean_name(unquote(link)).removeprefix("./")
        # A path through the skill's own name, as in skills/tidy/scripts/run.sh, is inside it.
        line = line.replace(f"/{name}/", " ") if name else line
        for match in _BUNDLED.finditer(line):
            if not _NOT_INPUT.search(line[max(0, match.start() - 40) : match.start()]):
                yield number, match[1]


def _exists(folder: Folder, path: str) -> bool:
    *parents, name = path.split("/")
    for parent in parents:
        if parent not in folder.folders:
            return False
        folder = folder.folders[parent]
    return name in folder.files or name in folder.folders
