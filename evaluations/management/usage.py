"""A command's --help, and what it says of arguments that it cannot take."""

import difflib
import textwrap
from argparse import SUPPRESS, RawDescriptionHelpFormatter
from collections.abc import Sequence
from typing import Any

from django.core.management import CommandError, CommandParser

_DJANGO_OPTIONS = (
    *("version", "verbosity", "settings", "pythonpath", "traceback"),
    *("no_color", "force_color", "skip_checks", "database"),
)


def describe(parser: CommandParser, examples: Sequence[str]) -> None:
    parser.formatter_class = RawDescriptionHelpFormatter  # So that an example stays on one line.
    parser.description = textwrap.fill(parser.description or "", 78, break_on_hyphens=False)
    parser.epilog = "\n  ".join(["examples:" if len(examples) > 1 else "example:", *examples])
    for action in parser._actions:
        action.help = SUPPRESS if action.dest in _DJANGO_OPTIONS else action.help


def parse(parser: CommandParser, arguments: list[str]) -> dict[str, Any]:
    """Options may stand before, between or after the other arguments."""
    # Python 3.11's intermixed parsing forgets a "--".
    known = parser.parse_known_args if "--" in arguments else parser.parse_known_intermixed_args
    try:
        options, unknown = known(arguments)
        if unknown:
            raise CommandError(f"unrecognized arguments: {' '.join(unknown)}")
    except CommandError as error:
        cause = str(error).removeprefix("Error: ")
        raise CommandError(f"{cause}.{_guess(parser, arguments)} See `{parser.prog} --help`.") from error
    return vars(options)


def _guess(parser: CommandParser, arguments: list[str]) -> str:
    flags = [flag for action in parser._actions if action.help != SUPPRESS for flag in action.option_strings]
    for typed in (argument.partition("=")[0] for argument in arguments if argument.startswith("--")):
        is_known = any(flag.startswith(typed) for flag in flags)
        if not is_known and (close := difflib.get_close_matches(typed, flags, 1, cutoff=0.75)):
            return f" Did you mean {close[0]}?"
    return ""
