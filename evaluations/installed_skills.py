"""Where agents keep their skills on this machine. No Django."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from evaluations.files import IGNORED_FOLDERS, VENDORED_FOLDERS

PLACES = {
    "~/.claude/skills": "Claude Code",
    "~/.claude/plugins": "Claude Code plugin",
    ".claude/skills": "Claude Code, this project",
    "~/.codex/skills": "Codex",
    "~/.agents/skills": "Any agent",
    ".agents/skills": "Any agent, this project",
}


@dataclass(frozen=True)
class InstalledSkill:
    path: Path
    platform: str
    within: str  # Such as ~/.claude/skills/tidy, since two agents may each have a tidy.


def installed_skills() -> list[InstalledSkill]:
    """Each once, though installers often link one skill into several places."""
    seen: set[Path] = set()
    found = []
    for place, platform in PLACES.items():
        top = Path(place).expanduser()
        found += [
            InstalledSkill(p, platform, f"{place}/{p.relative_to(top).as_posix()}") for p in _skills_under(top, seen)
        ]
    return found


def _skills_under(top: Path, seen: set[Path]) -> Iterator[Path]:
    for name, folders, files in os.walk(top, followlinks=True):
        real = Path(name).resolve()
        skipped = (*IGNORED_FOLDERS, *VENDORED_FOLDERS)
        folders[:] = [] if real in seen else sorted(folder for folder in folders if folder not in skipped)
        if real not in seen and any(file.lower() == "skill.md" for file in files):
            yield Path(name)
        seen.add(real)
