"""Works out what connecting an agent changes in a repo, and makes the changes."""

import difflib
import json
import shlex
import shutil
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from evalsite.agents import edits
from evaluations.core.errors import Refusal

Edit = Callable[[str | None], str | None]


@dataclass(frozen=True)
class Agent:
    servers: str
    set_server: Callable[[str | None, str | None], str | None]
    skills: str
    hooks: str
    last_step: str


AGENTS = {
    "claude": Agent(
        ".mcp.json",
        edits.claude_servers,
        ".claude/skills",
        ".claude/settings.json",
        "start Claude Code here, approve the evalsite server, and type /evalsite-loop",
    ),
    "codex": Agent(
        ".codex/config.toml",
        edits.codex_servers,
        ".agents/skills",
        ".codex/hooks.json",
        "start Codex here, trust the project and any hook, and type $evalsite-loop",
    ),
}


@dataclass(frozen=True)
class Change:
    path: str  # From the repo's root.
    before: str | None  # None where there is no file.
    after: str | None
    is_edited: bool = False  # By someone else, and so left as it is.

    @property
    def outcome(self) -> str:
        if self.before == self.after:
            return "kept" if self.is_edited else "unchanged"
        return "created" if self.before is None else "removed" if self.after is None else "updated"

    @property
    def diff(self) -> list[str]:
        """Return the lines that change, and none around them, which may hold other servers' keys."""
        lines = difflib.unified_diff(self._lines(self.before), self._lines(self.after), n=0, lineterm="")
        return [line for line in list(lines)[2:] if not line.startswith("@@")]

    def _lines(self, text: str | None) -> list[str]:
        if text and text.strip() and self.path.endswith(".json"):  # In one layout, so that only content differs.
            text = json.dumps(json.loads(text), indent=2, separators=("", ": "), ensure_ascii=False)
        return (text or "").splitlines()


def repo_root(folder: Path) -> Path:
    root = next((place for place in (folder, *folder.parents) if (place / ".git").exists()), folder)
    if root == Path.home().resolve():
        raise Refusal(f"{root} is your home, whose settings are for every repo. Run this inside the repo to connect.")
    return root


def program(name: str) -> str:
    """Return how a shell starts one of Evalsite's programs: by its name, or failing that by its path."""
    return name if shutil.which(name) else shlex.quote(Path(sysconfig.get_path("scripts"), name).as_posix())


def configured_url(root: Path, agent: Agent) -> str | None:
    return edits.configured_url(_read(root, agent.servers), agent.servers.endswith(".json"))


def plan(root: Path, agent: Agent, url: str | None, *, with_hook: bool) -> list[Change]:
    """Return the changes that connect the agent to this server, or with None that disconnect it. Nothing is written."""
    address = url and shlex.quote(url)
    changes = [
        _change(root, agent.servers, lambda text: agent.set_server(text, url)),
        _change(
            root,
            f"{agent.skills}/evalsite-loop/SKILL.md",
            partial(edits.skill, url=address, command=program("evalsite")),
        ),
    ]
    command = address and f"{program(edits.HOOK_PROGRAM)} {address}"
    hook = _change(
        root, agent.hooks, lambda text: edits.hooks(text, command) if with_hook or edits.has_hook(text) else text
    )
    if hook.before != hook.after or edits.has_hook(hook.after):
        changes.append(hook)
    return [change for change in changes if change.before is not None or change.after is not None]


def _change(root: Path, path: str, edit: Edit) -> Change:
    before = _read(root, path)
    try:
        after = edit(before)
    except edits.Edited:
        return Change(path, before, before, is_edited=True)
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal} Correct it, and try again. Nothing was written.") from None
    if after != before and not (root / path).resolve().is_relative_to(root):
        raise Refusal(f"{path} is a link to a place outside this repo. Change that file by hand. Nothing was written.")
    return Change(path, before, after)


def _read(root: Path, path: str) -> str | None:
    try:
        return (root / path).read_text("utf-8-sig")
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8. Save it as that, and try again. Nothing was written.") from None


def apply(root: Path, changes: list[Change]) -> None:
    for change in changes:
        path = (root / change.path).resolve()
        if change.outcome == "removed":
            path.unlink()
            with suppress(OSError):  # The first folder that holds something else stays, and those above it.
                for folder in Path(change.path).parents[:-1]:
                    (root / folder).rmdir()
        elif change.after is not None and change.after != change.before:
            _write(path, change.after)


def _write(path: Path, text: str) -> None:
    """Replace a file whole or not at all, with the line ends and permissions that it had."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.part")
    draft.touch()
    line_end = "\n"
    if path.exists():
        shutil.copymode(path, draft)
        line_end = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
    draft.write_text(text, "utf-8", newline=line_end)
    draft.replace(path)
