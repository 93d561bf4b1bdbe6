"""Reads a skill directory and checks its frontmatter as the Agent Skills validator and Claude Code do. No Django."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from evaluations.core.errors import Refusal, quote
from evaluations.core.files import File, Folder
from evaluations.core.storable import storable
from evaluations.readers.skills.frontmatter import Frontmatter, parse_frontmatter, salvage_fields
from evaluations.text.decoding import Decoded
from evaluations.text.markdown.parser import split_frontmatter
from evaluations.text.words import count_spaced_words

_PORTABLE = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
_CLAUDE_CODE = (
    *("when_to_use", "argument-hint", "arguments", "model", "effort", "context", "agent", "hooks"),
    *("disable-model-invocation", "user-invocable", "disallowed-tools", "background", "paths", "shell"),
)
_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}

# Who would refuse the file. Claude Code loads any skill, though it drops fields that it cannot parse.
_REFUSED = "The Agent Skills validator refuses this"
_VALIDATOR_ONLY = f"{_REFUSED}; Claude Code does not."
_UNREAD = f"{_REFUSED}; Claude Code loads the skill, but may read none of its fields."
_NEITHER = "Neither the Agent Skills validator nor Claude Code refuses this."

_FieldFault = tuple[str, str, str, str]  # A finding's level and code, the field, and the message.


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
            "skill_word_count": None if self.refusal else count_spaced_words(self.text),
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
    decoded = Decoded(data)
    skill.text = decoded.text
    skill.findings += _check_file(file, data, decoded)
    skill.findings += _read_frontmatter(skill, folder.name)
    name = skill.frontmatter.get("name")
    skill.name = storable(name.strip())[:200] if isinstance(name, str) and name.strip() else folder.name or "skill"
    return skill


def _check_file(file: File, data: bytes, decoded: Decoded) -> Iterator[SkillFinding]:
    if file.name != "SKILL.md":
        message = f"The file is named {file.name}; on a case-sensitive disk, agents look for SKILL.md."
        yield SkillFinding("warning", "file_name_case", message)
    if decoded.encoding != "utf-8":
        message = decoded.note or f"The file is saved as {decoded.encoding.upper()}. Save it as UTF-8."
        yield SkillFinding("warning", "encoding", f"{message} {_REFUSED}; Claude Code may misread it.")
    elif decoded.has_byte_order_mark:
        message = f"The file begins with a byte-order mark. {_REFUSED}; only older Claude Code ignores the skill."
        yield SkillFinding("warning", "byte_order_mark", f"{message} Save it as UTF-8 without one.", 1)
    if b"\0" in data and not decoded.encoding.startswith(("utf-16", "utf-32")):
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        yield SkillFinding("warning", "nul_byte", "A NUL byte makes many tools treat the file as binary.", line)
    elif decoded.unreadable:
        yield SkillFinding("warning", "garbled", decoded.unreadable.cause, decoded.unreadable.line)


def _read_frontmatter(skill: Skill, folder_name: str) -> Iterator[SkillFinding]:
    source, body = split_frontmatter(skill.text)
    if not skill.text or skill.text.isspace():
        yield SkillFinding("error", "empty", f"The file is empty. {_REFUSED}; Claude Code has nothing to run.")
        return
    if source is None:
        if re.match(r"\s*+---", skill.text):
            yield SkillFinding(
                "error", "frontmatter_unclosed", f"The frontmatter has no closing --- line. {_UNREAD}", 1
            )
        else:
            message = f"There is no frontmatter with a name and description. {_VALIDATOR_ONLY}"
            yield SkillFinding("error", "frontmatter_missing", message, 1)
        return
    yield from _check_markers(skill.text[: len(skill.text) - len(body)], source)
    try:
        frontmatter = parse_frontmatter(source)
    except Refusal as refusal:
        yield SkillFinding("error", "frontmatter_invalid", f"{refusal.cause} {_UNREAD}", refusal.line)
        skill.frontmatter = salvage_fields(source)
    else:
        skill.frontmatter = frontmatter.fields
        yield from _check_syntax(frontmatter)
        for level, code, key, message in _check_fields(frontmatter, folder_name):
            yield SkillFinding(level, code, storable(message), frontmatter.lines.get(key, 1))
    if not body or body.isspace():
        yield SkillFinding("warning", "no_instructions", f"There are no instructions after the frontmatter. {_NEITHER}")


def _check_markers(block: str, source: str) -> Iterator[SkillFinding]:
    # `block` is the frontmatter with its --- lines, and `source` is what stands between them.
    if not block.startswith("---"):
        yield SkillFinding("error", "frontmatter_not_first", f"The file must begin with its --- line. {_UNREAD}", 1)
    if block.rstrip().endswith("..."):
        yield SkillFinding(
            "error", "frontmatter_unclosed", f"The frontmatter must end with ---, not dots. {_UNREAD}", 1
        )
    if "---" in source:
        line = source.count("\n", 0, source.index("---")) + 1
        message = "The Agent Skills validator ends the frontmatter at these three dashes, and may refuse what is left."
        yield SkillFinding("warning", "frontmatter_cut", message, line)


def _check_syntax(frontmatter: Frontmatter) -> Iterator[SkillFinding]:
    for key, line in frontmatter.repeated[:1]:
        message = f"The key {quote(key)} is repeated, and its last value was taken. {_UNREAD}"
        yield SkillFinding("error", "repeated_key", storable(message), line)
    are_text = all(isinstance(frontmatter.fields.get(key, ""), str) for key in _LONGEST)  # If not, that is the error.
    for syntax, line in frontmatter.not_strict[:1] if are_text else ():
        yield SkillFinding("note", "yaml_style", f"The frontmatter has {syntax}. {_VALIDATOR_ONLY}", line)


def _check_fields(frontmatter: Frontmatter, folder_name: str) -> Iterator[_FieldFault]:
    fields = frontmatter.fields
    for key, longest in _LONGEST.items():
        value = fields.get(key, "")
        if not isinstance(value, str):
            yield "error", f"{key}_invalid", key, f"The {key} must be text, not a list or a map. {_VALIDATOR_ONLY}"
        elif (length := len(_comparable(value) if key == "name" else value)) > longest:
            message = f"The {key} has {length:,} characters; at most {longest:,} are allowed. {_VALIDATOR_ONLY}"
            yield "error", f"{key}_too_long", key, message
        elif not value.strip() and key != "compatibility":
            yield "error", f"{key}_missing", key, f"There is no {key}. {_VALIDATOR_ONLY}"
    yield from _check_name(fields.get("name"), folder_name)
    yield from _check_description(frontmatter)
    if fields.get("metadata") and not isinstance(fields["metadata"], dict):
        message = f"The metadata must be a map of keys to values. {_NEITHER} Claude Code drops the value."
        yield "error", "metadata_invalid", "metadata", message
    if extensions := [key for key in fields if key in _CLAUDE_CODE]:
        yield "note", "portability", extensions[0], f"Only Claude Code reads {', '.join(extensions)}. {_VALIDATOR_ONLY}"
    if unknown := [key for key in fields if key not in (*_PORTABLE, *_CLAUDE_CODE)]:
        message = f"Not in the Agent Skills format: {quote(', '.join(unknown), 120)}. Such fields go under metadata."
        yield "note", "unknown_field", unknown[0], f"{message} {_VALIDATOR_ONLY}"


def _comparable(name: str) -> str:
    """Gives a name as the validator compares it, so that an accent is one letter on any file system."""
    return unicodedata.normalize("NFKC", name.strip())


def _check_name(stated: Any, folder_name: str) -> Iterator[_FieldFault]:
    if not isinstance(stated, str) or not (name := _comparable(stated)):
        return
    if name != name.lower() or not all(word.isalnum() for word in name.split("-")):
        message = f"The name {quote(name)} may have only lower-case letters, digits and single inner hyphens."
        yield "error", "name_invalid", "name", f"{message} {_VALIDATOR_ONLY}"
    if folder_name and name != _comparable(folder_name):
        message = f"The name {quote(name)} differs from its folder, {quote(folder_name)}."
        yield "error", "name_mismatch", "name", f"{message} {_VALIDATOR_ONLY}"


def _check_description(frontmatter: Frontmatter) -> Iterator[_FieldFault]:
    for key in ("description", "when_to_use"):
        if key in frontmatter.commented:
            kept = quote(frontmatter.fields[key][-40:])
            message = f"The {key} ends after {kept}, since # begins a comment. Put quotes round it. {_NEITHER}"
            yield "warning", "description_cut", key, message
    description = frontmatter.fields.get("description")
    if isinstance(description, str) and re.search("[<>]", description):
        message = f"The description has angle brackets. {_NEITHER} The packager for claude.ai does."
        yield "warning", "description_angle_brackets", "description", message
