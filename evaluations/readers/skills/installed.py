"""Where agents keep their skills on this machine. No Django."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from evaluations.core.errors import Problem
from evaluations.core.files import IGNORED_FOLDERS, VENDORED_FOLDERS
from evaluations.text.phrasing import counted

_PLUGINS = "~/.claude/plugins"
_RECORD = "installed_plugins.json"
PLACES = {
    "~/.claude/skills": "Claude Code",
    _PLUGINS: "Claude Code plugin",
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


@dataclass
class Discovery:
    skills: list[InstalledSkill] = field(default_factory=list)
    left_out: list[Problem] = field(
        default_factory=list
    )  # Folders of skills that no agent loads, each with the reason.
    notes: list[Problem] = field(default_factory=list)


def installed_skills() -> list[InstalledSkill]:
    return discover_skills().skills


def discover_skills() -> Discovery:
    """Finds each skill once, though installers often link one into several places."""
    discovery = Discovery()
    seen: set[Path] = set()
    for place, platform in PLACES.items():
        top = Path(place).expanduser()
        for path in _plugin_skills(top, discovery) if place == _PLUGINS else _skills_under(top):
            if path.resolve() not in seen:
                seen.add(path.resolve())
                discovery.skills.append(InstalledSkill(path, platform, f"{place}/{path.relative_to(top).as_posix()}"))
    return discovery


def _plugin_skills(top: Path, discovery: Discovery) -> list[Path]:
    """Gives the skills of installed plugins, and records in `discovery` what else the folder holds."""
    try:
        installs = _read_installs(top / _RECORD)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        installs = None
        note = "It cannot be read, so every cached plugin that is not marked as stale is taken to be installed."
        discovery.notes.append(Problem(str(top / _RECORD), note))
    skills = []
    left_out: Counter[tuple[Path, str]] = Counter()
    for path in _skills_under(top):
        if cause := _why_left_out(top, path, installs):
            left_out[cause] += 1
        else:
            skills.append(path)
    for (folder, reason), number in left_out.items():
        discovery.left_out.append(Problem(str(folder), f"{counted(number, 'skill')} {reason}."))
    return skills


def _read_installs(record: Path) -> dict[Path, bool] | None:
    """Maps each installed plugin's folder to whether it applies in this project. None if there is no record."""
    if not record.exists():
        return None
    installs: dict[Path, bool] = {}
    for entries in json.loads(record.read_bytes())["plugins"].values():
        for entry in entries if isinstance(entries, list) else [entries]:  # The first format had one for each plugin.
            folder, project = Path(entry["installPath"]).expanduser().resolve(), entry.get("projectPath")
            is_for_all = not project or entry.get("scope") in ("user", "managed")
            applies = is_for_all or Path.cwd().is_relative_to(Path(project).resolve())
            installs[folder] = applies or installs.get(folder, False)
    return installs


def _why_left_out(top: Path, skill: Path, installs: dict[Path, bool] | None) -> tuple[Path, str] | None:
    """Gives the folder for whose sake a skill is left out, and the reason."""
    parts = skill.relative_to(top).parts
    folders = [top.joinpath(*parts[:depth]) for depth in range(len(parts), 0, -1)]
    for folder in folders:
        if installs and folder.resolve() in installs:
            return None if installs[folder.resolve()] else (folder, "of a plugin installed for another project")
        if (folder / ".orphaned_at").exists():
            return folder, "in a stale copy of a plugin"
    area = parts[0] if parts else ""
    if area == "marketplaces":
        return top.joinpath(*parts[:2]), "in a marketplace's catalogue, from which plugins are only installed"
    # Plugins synced from claude.ai have no entry in the record.
    if area in (".trash", "data") or (installs is not None and area != "synced"):
        return top.joinpath(*parts[: 4 if area == "cache" else 1]), "of a plugin or version that is not installed"
    return None


def _skills_under(top: Path) -> Iterator[Path]:
    seen: set[Path] = set()
    for name, folders, files in os.walk(top, followlinks=True):
        real = Path(name).resolve()
        skipped = (*IGNORED_FOLDERS, *VENDORED_FOLDERS)
        folders[:] = [] if real in seen else sorted(folder for folder in folders if folder not in skipped)
        if real not in seen and any(file.lower() == "skill.md" for file in files):
            yield Path(name)
        seen.add(real)
