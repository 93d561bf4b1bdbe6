"""Reads a skill directory and checks its frontmatter against the Agent Skills format. No Django."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from evaluations import limits
from evaluations.errors import Refusal, quote
from evaluations.files import File, Folder
from evaluations.readers.text import decode, detect_encoding, storable, word_count

_PORTABLE = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
_CLAUDE_CODE = (
    *("when_to_use", "argument-hint", "arguments", "model", "effort", "context", "agent", "hooks"),
    *("disable-model-invocation", "user-invocable", "paths", "shell"),
)
_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
_LARGEST_FRONTMATTER = 64 * 1024


@dataclass(frozen=True)
class SkillFinding:
    level: str  # error, warning or note
    code: str
    message: str
    line: int | None = None


@dataclass
class Skill:
    name: str
    file: File
    files: dict[str, File]
    text: str = ""
    frontmatter: dict[str, Any] = field(default_factory=dict)
    findings: list[SkillFinding] = field(default_factory=list)
    refusal: Refusal | None = None  # Set when SKILL.md could not be read at all.

    @property
    def description(self) -> str:
        value = self.frontmatter.get("description")
        return storable(value.strip()) if isinstance(value, str) else ""

    @property
    def metrics(self) -> dict[str, int | None]:
        return {
            "skill_word_count": None if self.refusal else word_count(self.text),
            "skill_file_count": len(self.files),
            "skill_bytes": sum(file.size for file in self.files.values()),
        }


def skill_file(folder: Folder) -> File | None:
    return folder.files.get("SKILL.md") or folder.named("skill.md")


def read_skill(folder: Folder) -> Skill:
    file = skill_file(folder)
    if file is None:
        raise Refusal("There is no SKILL.md in this folder. Name the folder that has one.")
    skill = Skill(folder.name, file, dict(folder.walk(skip=lambda inner: skill_file(inner) is not None)))
    try:
        data = file.read()
    except Refusal as refusal:
        skill.refusal = refusal
        skill.findings.append(SkillFinding("error", "unreadable", refusal.cause))
        return skill
    skill.text = decode(data)
    skill.findings += _check_file(file, data)
    skill.findings += _read_frontmatter(skill, folder.name)
    name = skill.frontmatter.get("name")
    skill.name = storable(name.strip())[:200] if isinstance(name, str) and name.strip() else folder.name or "skill"
    return skill


def split_frontmatter(text: str) -> tuple[str | None, str]:
    """The frontmatter, or None if there is no closed block, and the rest."""
    match = re.match(r"(\s*+)---[ \t]*+\n(.*?)^(?:---|\.\.\.)[ \t]*+$\n?", text, re.S | re.M)
    return ("\n" * (match[1].count("\n") + 1) + match[2], text[match.end() :]) if match else (None, text)


def _check_file(file: File, data: bytes) -> Iterator[SkillFinding]:
    if file.name != "SKILL.md":
        message = f"The file is named {file.name}; on a case-sensitive disk, agents look for SKILL.md."
        yield SkillFinding("warning", "file_name_case", message)
    encoding = detect_encoding(data)
    if encoding != "utf-8":
        yield SkillFinding("warning", "encoding", f"The file is saved as {encoding}; agents expect UTF-8.")
    if b"\0" in data and not encoding.startswith(("utf-16", "utf-32")):
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        yield SkillFinding("warning", "nul_byte", "A NUL byte makes many tools treat the file as binary.", line)


def _read_frontmatter(skill: Skill, folder_name: str) -> Iterator[SkillFinding]:
    source, body = split_frontmatter(skill.text)
    if not skill.text or skill.text.isspace():
        yield SkillFinding("error", "empty", "The file is empty.")
    elif source is None and re.match(r"\s*+---", skill.text):
        yield SkillFinding("error", "frontmatter_unclosed", "The frontmatter has no closing --- line.", 1)
    elif source is None:
        yield SkillFinding("error", "frontmatter_missing", "There is no frontmatter with a name and description.", 1)
    else:
        try:
            skill.frontmatter = _load(source)
        except Refusal as refusal:
            yield SkillFinding("error", "frontmatter_invalid", refusal.cause, refusal.line)
            skill.frontmatter = _salvage(source)
        else:
            yield from _check_fields(skill.frontmatter, source, folder_name)
        if not body or body.isspace():
            yield SkillFinding("warning", "no_instructions", "There are no instructions after the frontmatter.")


def _salvage(source: str) -> dict[str, Any]:
    """The name and description of frontmatter that is not YAML, so that the skill is still listed by them."""
    pairs = re.findall(r"^(name|description):[ \t]*(.+)", source[:_LARGEST_FRONTMATTER], re.M)
    return {key: value.strip().strip("\"'") for key, value in pairs}


def _load(source: str) -> dict[str, Any]:
    if len(source) > _LARGEST_FRONTMATTER:
        raise Refusal(f"The frontmatter is longer than {limits.human_size(_LARGEST_FRONTMATTER)}. Shorten it.", 1)
    try:
        _check_size(source)
        # BaseLoader keeps every scalar as written: 1.10 stays "1.10", and no tag builds an object.
        data = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # An escape such as "\U99999999" raises the last two.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "a bad character"
        hint = (
            " Put quotes round a value that contains a colon." if "mapping values" in problem else " Correct that line."
        )
        raise Refusal(f"The frontmatter is not valid YAML: {problem}.{hint}", mark and mark.line + 1) from error
    if data and not isinstance(data, dict):
        raise Refusal("The frontmatter is not a list of “key: value” lines. Begin it with “name:”.", 2)
    return data or {}


def _check_size(source: str) -> None:
    """Count the values that aliases would expand to, without expanding them."""
    sizes: dict[str, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(source, yaml.BaseLoader):
        total += sizes.get(event.anchor or "", 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            limits.NESTING.check(len(open_nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor or ""] = total - start
        limits.YAML_VALUES.check(total)


def _check_fields(data: dict[str, Any], source: str, folder_name: str) -> Iterator[SkillFinding]:
    def finding(level: str, code: str, key: str, message: str) -> SkillFinding:
        match = re.search(rf"^{re.escape(key)}\s*:", source, re.M)
        return SkillFinding(level, code, storable(message), source.count("\n", 0, match.start()) + 1 if match else 1)

    for key, longest in _LONGEST.items():
        value = data.get(key, "")
        if not isinstance(value, str):
            yield finding("error", f"{key}_invalid", key, f"The {key} must be text, not a list or a map.")
        elif len(value.strip()) > longest:
            message = f"The {key} has {len(value.strip()):,} characters; at most {longest:,} are allowed."
            yield finding("error", f"{key}_too_long", key, message)
        elif not value.strip() and key != "compatibility":
            message = f"There is no {key}. Agent Skills requires one; Claude Code does without."
            yield finding("error", f"{key}_missing", key, message)
    if isinstance(name := data.get("name"), str) and (name := name.strip()):
        if not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", name):
            message = f"The name {quote(name)} may have only lower-case letters, digits and single inner hyphens."
            yield finding("error", "name_invalid", "name", message)
        if folder_name and name != folder_name:
            message = f"The name {quote(name)} differs from its folder, {quote(folder_name)}."
            yield finding("error", "name_mismatch", "name", message)
    if data.get("metadata") and not isinstance(data["metadata"], dict):
        yield finding("error", "metadata_invalid", "metadata", "The metadata must be a map of keys to values.")
    if own := [key for key in data if key in _CLAUDE_CODE]:
        yield finding("note", "portability", own[0], f"Only Claude Code reads {', '.join(own)}.")
    if unknown := [key for key in data if key not in (*_PORTABLE, *_CLAUDE_CODE)]:
        message = f"Not in the Agent Skills format: {quote(', '.join(unknown), 120)}. Such fields go under metadata."
        yield finding("note", "unknown_field", unknown[0], message)
