import os
import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.agents import setup
from evalsite.agents.sending import log_path
from evaluations.management import base, server_options
from evaluations.remote.client import server_address

_LOCAL = "http://127.0.0.1:8000"


class Command(base.Command):
    help = (
        "Set up a coding agent in this repo: Evalsite's MCP server, and a skill that fixes the top problem and checks "
        "whether that helped. The token stays in EVALSITE_TOKEN, and is never written."
    )
    examples = ("evalsite connect claude --url https://evalsite.example.org", "evalsite connect codex --undo")

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("agent", choices=setup.AGENTS, help="Claude Code or Codex")
        add("--url", help=f"the server's address (default: EVALSITE_URL, the one set before, or {_LOCAL})")
        add("--hook", action="store_true", help="also send each finished session's figures")
        add("--dry-run", action="store_true", help="show what would change, and write nothing")
        add("--undo", action="store_true", help="take out all that this command put in")
        base.add_json(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["undo"] and (options["hook"] or options["url"]):
            raise base.BadInput("--undo takes everything out, so it takes no --url or --hook.")
        named, agent = server_options.url_of(options), setup.AGENTS[options["agent"]]
        root, url = setup.repo_root(Path.cwd().resolve()), None
        if not options["undo"]:
            url = server_address((setup.configured_url(root, agent) or _LOCAL) if named is None else named)
        changes = setup.plan(root, agent, url, with_hook=options["hook"])
        if not options["json"]:
            self._show(root, changes)
        if not options["dry_run"]:
            setup.apply(root, changes)
        if options["json"]:
            shown = [{"path": change.path, "outcome": change.outcome, "diff": change.diff} for change in changes]
            self.print_json({"root": str(root), "url": url, "files": [c.path for c in changes], "changes": shown})
        for change in changes:
            if change.is_edited:
                is_stale = url and url not in (change.before or "")
                advice = f"Change the address in it to {url}." if is_stale else "Delete it to be rid of them."
                self.tell(f"{change.path} has your own edits, so it was kept. {advice}", "yellow")
        if options["dry_run"]:
            self.tell("Nothing was written. Leave out --dry-run to make these changes.")
        elif url:
            self._advise(agent, url, has_hook=any(change.path == agent.hooks for change in changes))

    def _show(self, root: Path, changes: list[setup.Change]) -> None:
        self.say(f"In {root}:" if changes else f"Nothing of Evalsite's is in {root} for that agent.")
        for change in changes:
            self.say(f"{change.path} ({change.outcome})", "bold")
            for line in change.diff if change.outcome != "removed" else ():
                self.say(f"  {line}", "green" if line.startswith("+") else "red")

    def _advise(self, agent: setup.Agent, url: str, *, has_hook: bool) -> None:
        if not shutil.which("evalsite"):
            self.tell("evalsite is not on PATH, so these files name it by a path of this machine.", "yellow")
        if has_hook:
            self.tell(f"The hook logs what it sends, and what it cannot, in {log_path()}.")
        token = "" if os.environ.get("EVALSITE_TOKEN") else "set EVALSITE_TOKEN to an editor's token, "
        self.tell(f"The server is {url}. Next, {token}{agent.last_step}.")
