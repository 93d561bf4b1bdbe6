import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from dashboards.gate import formats
from dashboards.gate.rules import CHECKS, USUAL_CHECKS
from dashboards.gate.service import CHOOSING, DEMANDING, run_gate, understood
from evalsite import home
from evaluations.core.storable import storable
from evaluations.management import advice, base, server_options
from evaluations.models.projects import DEFAULT_SLUG

_LOCALLY = "To gate the local home instead, run: EVALSITE_URL= evalsite gate"


class Command(base.StoringCommand):
    help = (
        "Exit 1 if any session, skill, story or output in the latest upload falls short, here or on a server. "
        f"With no demand given, it fails on {', '.join(USUAL_CHECKS)}."
    )
    examples = (
        "evalsite gate --rubric reflect --min-score 7 --fail-on shift,regression --junit gate.xml",
        "evalsite gate --against commit=4e1a9c2 > comment.md",
        "EVALSITE_TOKEN=... evalsite gate --url https://evalsite.example.org --label commit=1624959",
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        many: dict[str, Any] = {"action": "append", "default": []}
        add = parser.add_argument_group("which runs").add_argument
        add("--project", help=f"default: the token's, or here {DEFAULT_SLUG}")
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
        server_options.add_arguments(parser)

    def get_ready(self) -> None:
        """Put off until it is known that no server is asked."""

    def handle(self, *args: Any, **options: Any) -> None:
        asked = {name: _storable(options[name]) for name in (*CHOOSING, *DEMANDING)}
        if server_options.url_of(options) is not None or options["token"]:
            client = server_options.client_for(self, options, instead=_LOCALLY)
            query = {name: value for name, value in asked.items() if value is not None}
            if not query["allow_unread"]:
                del query["allow_unread"]  # An older server refuses an option that it does not know.
            result = client.get(f"{client.project(options['project'])['route']}/gate", "checks", query)
        else:
            home.create()
            super().get_ready()
            project = self.project(storable(options["project"] or DEFAULT_SLUG))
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
