"""Reads `evalsite ...` out of text, as a shell and the real parsers would."""

import re
import shlex
from itertools import takewhile

from django.core.management import get_commands, load_command_class

from evaluations.management import usage


def parser_of(name):
    assert name in get_commands(), f"there is no command {name}"
    parser = load_command_class(get_commands()[name], name).create_parser("evalsite", name)
    parser.allow_abbrev = False  # Or a flag that was renamed to something longer would pass.
    return parser


def calls_in(text):
    """What follows each `evalsite` that starts a command, to the end of its line."""
    start = r"(?:^ *|run: |\$\(|/bin/|exec web )(?:\w+=\S* )*"
    return re.findall(rf"{start}evalsite ([a-z].*)", text, re.M)


def parse(call):
    words = shlex.shlex(call, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    name, *arguments = takewhile(lambda word: word not in (">", "|", ")", "&", "&&", ";"), words)
    return usage.parse(parser_of(name), arguments)
