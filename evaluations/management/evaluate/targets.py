"""What `evaluate` evaluates: what is under the paths given, or a choice of the installed skills."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from rich.prompt import Prompt

from evaluations.core.errors import Problem
from evaluations.core.files import FOLDER_NOTE, DiskFolder, File
from evaluations.ingest.archives.unpack import looks_like_archive
from evaluations.ingest.discovery.artifacts import session_item, skill_item
from evaluations.ingest.discovery.discover import NOTHING, Search
from evaluations.ingest.discovery.folder_notes import note_above
from evaluations.ingest.items import Item
from evaluations.management import base
from evaluations.readers.sessions import read_session
from evaluations.readers.skills.installed import PLACES, InstalledSkill, discover_skills

_MARKS = {"session": "a state.db, or a report.md and a journal.md", "skill": "a SKILL.md"}


def choose_skills(command: base.Command, *, everything: bool) -> list[InstalledSkill]:
    # All of them when there is nobody to ask.
    discovery = discover_skills()
    command.print_notices([], discovery.left_out, discovery.notes)
    skills = discovery.skills
    if not skills:
        raise base.BadInput(f"No skill is installed under {', '.join(PLACES)}. Name a PATH to evaluate.")
    if everything or not sys.stdin.isatty():
        return skills
    rows = ((number, skill.path.name, skill.platform, skill.path) for number, skill in enumerate(skills, 1))
    command.print_table(("#", "Skill", "Platform", "Path"), rows, command.errors)
    while True:
        try:
            answer = Prompt.ask("Evaluate all, or which (such as 1,3-5)", default="all", console=command.errors)
        except EOFError:
            raise base.BadInput("No skill was chosen. Give --all, or name a PATH.") from None
        if numbers := _numbers(answer, len(skills)):
            return [skills[number - 1] for number in numbers]
        command.errors.print(f"Type all, or numbers from 1 to {len(skills)}.")


def _numbers(answer: str, count: int) -> list[int]:
    if answer.strip().lower() == "all":
        return list(range(1, count + 1))
    chosen: set[int] = set()
    for part in answer.replace(",", " ").split():
        match = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= count:
            return []
        chosen.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return sorted(chosen)


def targets_of(kind: str, paths: list[Path], installed: list[InstalledSkill]) -> Iterator[Item]:
    """Yield an item for each artifact of this kind, and one with a problem for each path that has none."""
    for skill in installed:
        yield skill_item(DiskFolder(skill.path), str(skill.path), skill.within, ["eval-report.md", FOLDER_NOTE])
    for path in paths:
        has_target, problems = False, []
        for item in Search().paths([path]):
            problems += [problem for problem in item.problems if not item.artifact and problem.path == str(path)]
            if item.path.lower().endswith(FOLDER_NOTE) and item.path != str(path):
                yield item  # Its problem.
            elif item.artifact and item.artifact.kind == kind:
                has_target = True
                yield item
        if has_target:
            continue
        if kind == "session" and DiskFolder(path).named("report.md"):  # Named on purpose, a report alone will do.
            item = session_item(DiskFolder(path), str(path), read_session(DiskFolder(path)), [FOLDER_NOTE])
            item.folder_note, _ = note_above(path / FOLDER_NOTE)
            yield item
        elif path.is_file() and not looks_like_archive(File.at(path)):
            yield Item(str(path), problems=[Problem(str(path), f"This is a file. Name the {kind}'s directory.")])
        else:
            cause = f"No {kind} was found in it. Name a folder that holds {_MARKS[kind]}, at any depth."
            yield Item(str(path), problems=[p for p in problems if p.message != NOTHING] or [Problem(str(path), cause)])
