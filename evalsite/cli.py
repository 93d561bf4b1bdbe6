"""The `evalsite` command."""

import difflib
import gc
import io
import json
import os
import sys
from typing import Any, NoReturn

from evalsite import __version__, home

COMMANDS = {
    "serve": "Run the web app and its worker",
    "ingest": "Store the sessions, skills and reports under some paths",
    "inspect": "Read and audit them, storing nothing",
    "evaluate": "Score a session, a skill, an output, an analysis or a sprint",
    "metrics": "Print a session's metrics",
    "trend": "Print a series of scores, with its band changes and shifts",
    "compare": "Say whether a version is better than another, or show runs side by side",
    "next": "Say what to fix first",
    "work": "List, add, assign, ship, resolve, merge or group bugs and recommendations",
    "bugs": "List recurring bugs",
    "plan": "Print a Markdown improvement plan",
    "export": "Print a project's runs as JSON or CSV",
    "reread": "Rebuild runs from their stored originals",
    "rebuild": "Work out counts, shifts and likely repeats again",
    "gate": "Fail a build on a low score, a shift, a regressed bug or an audit finding",
    "push": "Upload to a server, and wait for the receipt",
    "connect": "Set up Claude Code or Codex in this repo, to work through the problems",
    "token": "Create, list or revoke API tokens",
    "worker": "Run jobs, with no web server",
    "backup": "Copy everything, while the server runs",
    "restore": "Bring a backup back",
    "createsuperuser": "Add a site administrator",
    "changepassword": "Set an account's password",
}
_EXAMPLES = (
    "evalsite serve --demo",
    "evalsite ingest ./sessions --project research",
    "evalsite trend --project research",
)
_STORE_NOTHING = ("inspect", "metrics", "evaluate", "push", "gate", "next", "work", "connect")
_MAY_ASK_A_SERVER = ("trend", "compare", "bugs", "plan", "export")
_OPEN_NO_DATA = ("check", "collectstatic", "diffsettings", "findstatic", "makemigrations", "sendtestemail")


def main() -> None:
    arguments = sys.argv[1:]
    if len(arguments) == 2 and arguments[0] == "help":
        arguments = [arguments[1], "--help"]
    if not arguments or arguments[0] in ("help", "-h", "--help"):
        print(_usage())
    elif arguments[0] in ("version", "--version"):
        print(f"evalsite {__version__}")
    elif arguments[0].startswith("-"):
        _fail(f"Name a command before {arguments[0]!r}. `evalsite --help` lists them.")
    else:
        _run(arguments)


def _usage() -> str:
    commands = "\n".join(f"  {name:<16}{summary}" for name, summary in COMMANDS.items())
    examples = "\n  ".join(_EXAMPLES)
    return (
        f"usage: evalsite COMMAND [options]\n\n{commands}\n\nexamples:\n  {examples}\n\n"
        f"`evalsite COMMAND --help` gives options and an example.\nData is kept in {home.path()} (EVALSITE_HOME)."
    )


def _run(arguments: list[str]) -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected on Windows, it would be in the system's code page, with each line's end doubled in CSV.
            as_file: dict[str, Any] = {} if stream.isatty() else {"encoding": "utf-8", "newline": "\n"}
            stream.reconfigure(errors="backslashreplace", **as_file)
    gc.set_threshold(20_000)  # At Python's own 700, looking for cycles takes a tenth of an ingest.
    wants_help = bool({"-h", "--help"} & set(arguments))
    # Another Django project's settings may be in the environment.
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
    try:
        if _needs_a_home(arguments) and not wants_help:
            home.create()
        django.setup()
    except OSError as error:
        _fail(f"Cannot keep data in {home.path()}: {error.strerror}. Set EVALSITE_HOME to a folder you can write to.")
    except ImproperlyConfigured as error:
        _fail(str(error))
    if arguments[0] not in get_commands():
        close = difflib.get_close_matches(arguments[0], COMMANDS, 1)
        advice = f"Did you mean {close[0]}?" if close else "`evalsite --help` lists them."
        _fail(f"There is no command {arguments[0]!r}. {advice}")
    if arguments[0] not in (*COMMANDS, *_OPEN_NO_DATA) and not wants_help:
        _guard()
    try:
        execute_from_command_line(["evalsite", *arguments])
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _needs_a_home(arguments: list[str]) -> bool:
    if arguments[0] in _MAY_ASK_A_SERVER:
        return not any(argument.partition("=")[0] == "--url" for argument in arguments)
    return arguments[0] not in _STORE_NOTHING or "--save" in arguments


def _guard() -> None:
    """Django's own commands get the care that Evalsite's take: none touches a newer version's data."""
    from django.db import DatabaseError

    from evaluations.core.errors import Refusal
    from evaluations.management import advice
    from evaluations.services import migrate

    try:
        migrate.check_services()
        with migrate.locked():
            migrate.safeguard()
    except Refusal as refusal:
        _fail(str(refusal))
    except DatabaseError as error:
        _fail(advice.on_storage(error))


def _fail(message: str) -> NoReturn:
    if "--json" in sys.argv:
        print(json.dumps({"error": message}, indent=2))
    print(f"evalsite: {message}", file=sys.stderr)
    sys.exit(2)
