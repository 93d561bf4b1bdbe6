import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from dashboards.gate import formats
from dashboards.gate.rules import CHECKS, USUAL_CHECKS
from dashboards.gate.service import CHOOSING, DEMANDING, run_gate, understood
from evaluations.core.storable import storable
from evaluations.management import advice, base, server_options


class Command(server_options.EitherCommand):
    help = (
        "Exit 1 if any session, skill, story or output in the latest upload falls short, here or on a server. "
        f"With no demand given, it fails on {', '.join(USUAL_CHECKS)}."
    )
    examples = (
        "evalsite gate --rubric reflect --min-score 7 --fail-on shift,regression --junit gate.xml",
        "evalsite gate --against commit=4e1a9c2 > comment.md",
        "EVALSITE_TOKEN=... evalsite gate --url https://evalsite.example.org --label commit=1624959",
    )
    follows_environment = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        many: dict[str, Any] = {"action": "append", "default": []}
        add = parser.add_argument_group("which runs").add_argument
        add("--rubric", help="default: any")
        add("--judge", help="default: reported, and any other judge where nothing was reported")
        add("--subject", help="only this skill's path, story or file")
        add("--case", help="only this case")
        add("--label", metavar="K=V", help="on the run, or on an upload that held it, such as commit=1624959", **many)
        add("--upload", metavar="ID", type=int, help="this upload, instead of the latest")
        add("--all-uploads", action="store_true", help="the whole project, instead of the latest upload")
        add("--every-run", action="store_true", help="not only the latest of each session, skill, story or output")
        add = parser.add_argument_group("what fails").add_argument
        add("--min-score", metavar="SCORE", type=float, help="an overall below this")
        add("--min-band", metavar="BAND", help="a band below this; give one for each rubric", **many)
        add("--fail-on", metavar="CHECK,...", help=f"any of {', '.join(CHECKS)}", **many)
        add("--audit-code", metavar="CODE,...", help="these audit findings alone", **many)
        add("--against", metavar="K=V", help="being worse than these runs, or too few to tell", **many)
        add("--allow-empty", action="store_true", help="pass where no run matches")
        add("--allow-incomplete", action="store_true", help="do not fail a run for being INCOMPLETE")
        add("--allow-unread", action="store_true", help="do not fail for a file that could not be read")
        parser.add_argument("--junit", metavar="FILE", type=Path, help="also write the checks as JUnit XML")
        base.add_json(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        asked = {name: _storable(options[name]) for name in (*CHOOSING, *DEMANDING)}
        if server := self.server(options):
            # An older server refuses an option that it does not know.
            result = server.get("/gate", "checks", **asked | {"allow_unread": asked["allow_unread"] or None})
        else:
            project = self.local_project(options)
            result = run_gate(project, *understood(asked, project))
        if options["junit"]:
            _write(options["junit"], formats.junit(result))
        # In a build's log, "##[" would start a command even inside a JSON string.
        as_json = json.dumps(result, indent=2).replace("##", "#\\u0023")
        self.stdout.write(as_json if options["json"] else formats.markdown(result))
        if not result["passed"]:
            sys.exit(1)


def _storable(value: Any) -> Any:
    return [*map(storable, value)] if isinstance(value, list) else storable(value) if isinstance(value, str) else value


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise base.BadInput(advice.on_unwritable(path, error, "--junit")) from error
