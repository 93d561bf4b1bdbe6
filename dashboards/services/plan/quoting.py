"""Writes a report's words on one line and without live markup, so that they cannot pose as the plan's own."""

from evaluations.readers.markdown.escapes import code_span, escape
from evaluations.text.printing import printable
from evaluations.writers.parts import one_line


def text(value: object) -> str:
    return escape(_line(value))


def code(value: object) -> str:
    return code_span(_line(value))


def copyable(value: object) -> str:
    """Return a path or a command, as code if it would otherwise gain backslashes that an agent might copy."""
    line = _line(value)
    return escape(line) if "`" in line or escape(line) == line else code_span(line)


def _line(value: object) -> str:
    return printable(one_line(value))[:600].rstrip()
